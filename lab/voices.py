"""A person to talk to Lyra, and an ear to hear what it said."""

from functools import cache

import numpy as np

from lyra_voice.adapters.models import ensure_recogniser, ensure_voice
from lyra_voice.core.sound import FRAME, RATE
from lyra_voice.locale.loading import load_locale
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.synthesiser import Synthesiser

STORY = (
    "The old lighthouse stood on a rock beyond the harbour, and every evening its keeper climbed "
    "the winding stairs. He polished the great lens until it shone, and then he lit the lamp. "
    "Ships that passed in the night were glad of it, although they never knew his name."
)


@cache
def _person():
    english = load_locale("en")
    voice = ensure_voice(english["language"]["second_voice"])
    return Synthesiser(voice, RATE, locale=english, steady=True)


@cache
def spoken(text):
    return 0.5 * _person().synthesise(Order(text, 1.0)).samples


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def frames(*sounds):
    sound = np.concatenate(sounds)
    return np.pad(sound, (0, -len(sound) % FRAME)).reshape(-1, FRAME)


@cache
def _stock_whisper():
    from faster_whisper import WhisperModel

    return WhisperModel(str(ensure_recogniser("base")), compute_type="int8")


def transcript(sound):
    """By stock Whisper, with no prompt that could put words into its mouth."""
    loud = np.flatnonzero(np.abs(sound) > 0.01)
    assert len(loud), "the recording is silent"
    sound = sound[max(loud[0] - RATE // 4, 0) : loud[-1] + RATE // 4]
    segments, _ = _stock_whisper().transcribe(sound, language="en", temperature=0)
    return "".join(segment.text for segment in segments).lower()
