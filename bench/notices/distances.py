"""One sound, as microphones at several distances from it get it."""

from collections.abc import Sequence

import numpy as np

from lab.session import active_rms
from lyra_voice.core.sound import RATE, Samples

_AT_ONE_METRE_DB, _NOISE_DB = -26.0, -62.0
_CRITICAL_METRES = 1.5  # where the room's sound is as loud as the direct one
_DIRECT = RATE // 400
_FLOOR_DB_PER_METRE = 1.0  # doorways and furniture
_SOUND_SPEED = 343.0


def heard_from(
    speech: Samples, metres: float, response: Samples, random: np.random.Generator
) -> Samples:
    """The direct sound falls with the distance, and a measured response gives the room's."""
    tail = response[np.abs(response).argmax() :][:RATE].copy()
    tail[:_DIRECT] = 0
    tail *= 10 ** (-_FLOOR_DB_PER_METRE * metres / 20) / _CRITICAL_METRES / np.linalg.norm(tail)
    tail[0] = 1 / metres
    speech = speech * 10 ** (_AT_ONE_METRE_DB / 20) / active_rms(speech)
    length = len(speech) + RATE // 2
    size = 2 ** (length + RATE).bit_length()
    sound = np.fft.irfft(np.fft.rfft(speech, size) * np.fft.rfft(tail, size))
    sound = np.pad(sound, (round(metres / _SOUND_SPEED * RATE), 0))[:length]
    return (sound + noise(length, random)).astype(np.float32)


def noise(length: int, random: np.random.Generator) -> Samples:
    return (10 ** (_NOISE_DB / 20) * random.standard_normal(length)).astype(np.float32)


def places(random: np.random.Generator) -> Sequence[float]:
    """In metres: one in the speaker's room, and two further off, in any order."""
    near = random.uniform(0.7, 2.5)
    return random.permutation([near, near * random.uniform(1.5, 3), near * random.uniform(2, 4)])
