"""Piper, one sentence at a time, with the place of each word in the sound."""

import contextlib
import json
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray

from lyra_voice.core.errors import LyraError
from lyra_voice.speaking.clip import Clip, Order, trimmed
from lyra_voice.speaking.text import speakable


class Synthesiser:
    def __init__(self, model: Path, rate: int, threads: int = 1, *, steady: bool = False) -> None:
        """A `steady` voice leaves out Piper's random variation, so it always says the same."""
        import onnxruntime
        from piper import PiperConfig, PiperVoice

        self._rate = rate
        self._variation = 0.0 if steady else 1.0
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = False  # it would keep the longest sentence's memory
        try:
            config = json.loads(Path(f"{model}.json").read_text(encoding="utf-8"))
            session = onnxruntime.InferenceSession(
                _with_durations(model), options, ["CPUExecutionProvider"]
            )
            session._model_bytes = None  # a 60 MB copy, kept only for changing provider
            self._voice = PiperVoice(session=session, config=PiperConfig.from_dict(config))
        except Exception as error:
            raise LyraError(
                f"The voice {model} cannot be loaded ({type(error).__name__}). "
                "Run `lyra models fetch`, or correct speaking.voice."
            ) from error

    def synthesise(self, order: Order) -> Clip:
        from piper import SynthesisConfig

        voice = self._voice
        words = speakable(order.sentence.split())
        phonemes = self._phonemes(" ".join(words))
        if not any(map(str.isalpha, phonemes)):
            return Clip(np.zeros(0, np.float32), (0,) * len(words))
        settings = SynthesisConfig(
            length_scale=voice.config.length_scale / order.rate,
            noise_scale=voice.config.noise_scale * self._variation * order.liveliness,
            noise_w_scale=voice.config.noise_w_scale * self._variation * order.liveliness,
        )
        sound, durations = voice.phoneme_ids_to_audio(
            voice.phonemes_to_ids(phonemes), settings, include_alignments=True
        )
        sound = soxr.resample(sound, voice.config.sample_rate, self._rate)
        samples, cut = trimmed(sound, self._rate)
        ends = self._word_ends(words, phonemes, durations) * len(sound) - cut
        return Clip(samples, tuple(np.clip(ends, 0, len(samples)).astype(int).tolist()))

    def _phonemes(self, text: str) -> list[str]:
        known = self._voice.config.phoneme_id_map
        spaced = [phoneme for part in self._voice.phonemize(text) for phoneme in (*part, " ")]
        return [phoneme for phoneme in spaced[:-1] if phoneme in known]

    def _word_ends(
        self, words: list[str], phonemes: list[str], durations: NDArray[np.int64] | None
    ) -> NDArray[np.float64]:
        """As shares of the whole sound.

        espeak-ng joins some words ("in the") and splits others ("25"), so its spaces cannot be
        counted. Each word claims as many of the sentence's sounds as it has when said alone.
        """
        if durations is None or len(durations) != 2 * len(phonemes) + 3:
            durations = np.ones(2 * len(phonemes) + 3, np.int64)
        # The ids are a start mark, then each phoneme, each followed by padding, then an end mark.
        phoneme_ends = np.cumsum(durations)[3::2] / durations.sum()
        sound_ends = np.append(0, phoneme_ends[[phoneme.isalpha() for phoneme in phonemes]])
        claims = np.cumsum([sum(map(str.isalpha, self._phonemes(word))) for word in words])
        last_sounds = np.rint(claims * (len(sound_ends) - 1) / max(claims[-1], 1)).astype(int)
        return np.asarray(sound_ends[last_sounds])


def _with_durations(model: Path) -> bytes:
    """The model, with each phoneme's duration as a second output where it has one."""
    import onnx
    from piper.patch_voice_with_alignment import add_alignment_output

    graph = onnx.load(model)
    with contextlib.suppress(ValueError):
        add_alignment_output(graph)
    return bytes(graph.SerializeToString())
