"""Lyra's sounds, made of struck notes whose higher partials die first."""

from functools import cache

import numpy as np

from lyra_voice.core.commands import Tone
from lyra_voice.speaking.clip import Clip

_NOTE_SPACING = 0.14
_ATTACK = 0.004
_PARTIALS = ((1, 1.0), (2, 0.3), (3, 0.1))
# The notes in hertz, the seconds for the last one to die away, and the peak.
_TONES = {
    Tone.CHIME: ((659.3, 880.0), 0.3, 0.3),
    Tone.CUE: ((523.3,), 0.25, 0.1),
    Tone.RING: ((784.0, 987.8, 1174.7, 987.8, 1174.7), 0.6, 0.9),
}


@cache
def tone(which: Tone, rate: int) -> Clip:
    notes, decay, peak = _TONES[which]
    seconds = np.arange(int(rate * (_NOTE_SPACING * (len(notes) - 1) + decay))) / rate
    sound = np.zeros(len(seconds))
    for index, hertz in enumerate(notes):
        age = np.maximum(seconds - index * _NOTE_SPACING, 0)
        for multiple, strength in _PARTIALS:
            envelope = np.minimum(age / _ATTACK, 1) * np.exp(-7 * multiple * age / decay)
            sound += strength * envelope * np.sin(2 * np.pi * hertz * multiple * age)
    return Clip((sound * peak / np.abs(sound).max()).astype(np.float32))
