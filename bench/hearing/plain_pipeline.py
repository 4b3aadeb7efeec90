"""faster-whisper base and the same voice, wired in the usual way."""

import time

import numpy as np
import webrtcvad
from faster_whisper import WhisperModel
from piper import PiperVoice

from lab.session import framed
from lyra_voice import Config
from lyra_voice.adapters.models import ensure_recogniser, ensure_voice
from lyra_voice.core.sound import FRAME_SECONDS, RATE, Samples, to_pcm
from lyra_voice.runtime.processes.model_workers import default_threads
from lyra_voice.runtime.tools.gap import AUDIBLE

_SILENCE = 0.7  # seconds


class PlainPipeline:
    """It is told the language and given its reply for nothing, which both count in its favour."""

    def __init__(self, threads: int = 0, language: str = "en") -> None:
        config, self._language = Config(), language
        folder = str(ensure_recogniser("base"))
        self._whisper = WhisperModel(
            folder, compute_type="int8", cpu_threads=threads or default_threads()
        )
        self._voice = PiperVoice.load(ensure_voice(config.speaking.voice))

    def transcribe(self, sound: Samples) -> str:
        segments, _ = self._whisper.transcribe(sound, language=self._language)
        return "".join(segment.text for segment in segments)

    def turn(self, sound: Samples, ends: float, reply: str) -> dict[str, float]:
        """The seconds that each stage adds after `ends`, the end of the speech in `sound`."""
        vad, start, last_voiced = webrtcvad.Vad(3), time.perf_counter(), 0.0
        for count, frame in enumerate(framed(sound), 1):
            now = count * FRAME_SECONDS
            time.sleep(max(start + now - time.perf_counter(), 0))
            last_voiced = now if vad.is_speech(to_pcm(frame), RATE) else last_voiced
            if now > ends and now - last_voiced >= _SILENCE:  # it never cuts anyone off
                break
        ended = time.perf_counter()
        self.transcribe(sound[: int(now * RATE)])
        recognised = time.perf_counter()
        chunk = next(iter(self._voice.synthesize(reply)))
        lead = np.argmax(np.abs(chunk.audio_float_array) > AUDIBLE) / chunk.sample_rate
        return {
            "waiting": ended - start - ends,
            "recognition": recognised - ended,
            "speech": time.perf_counter() - recognised + lead,
        }
