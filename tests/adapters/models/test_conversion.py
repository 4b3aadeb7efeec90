"""The real Whisper base, as converted without PyTorch."""

import numpy as np
import soxr
from faster_whisper import WhisperModel
from piper import PiperVoice, SynthesisConfig

from lyra_voice.adapters.models import ensure_recogniser, ensure_voice


def test_converted_whisper_transcribes_a_piper_sentence():
    voice = PiperVoice.load(ensure_voice("en_US-ljspeech-medium"))
    without_chance = SynthesisConfig(noise_scale=0, noise_w_scale=0)
    (chunk,) = voice.synthesize("Please turn on the light in the kitchen.", without_chance)
    speech = soxr.resample(chunk.audio_float_array, chunk.sample_rate, 16_000)

    model = WhisperModel(str(ensure_recogniser("base")), compute_type="int8")
    segments, _ = model.transcribe(np.pad(speech, 4000), language="en", beam_size=1, temperature=0)

    heard = "".join(segment.text for segment in segments)
    assert heard.lower().strip(" .") == "please turn on the light in the kitchen"


def test_the_weights_are_int8_and_their_source_is_gone():
    folder = ensure_recogniser("base")
    assert (folder / "model.bin").stat().st_size < 85e6
    assert not (folder / "model.safetensors").exists()
    assert not folder.with_name(".base.partial").exists()
