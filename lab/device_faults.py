"""What real devices do to an echo that a room alone does not."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lyra_voice.core.sound import FRAME, FRAMES_PER_SECOND, RATE, Samples

_RAMP = np.arange(1, FRAME + 1) / FRAME
_CONE = np.hanning(33) / 16  # only the bass moves it far
_CONTROL_LEVEL = 0.02


@dataclass(frozen=True)
class Faults:
    strain: float = 0.0
    """A cone at the end of its travel bends all else that it plays: distortion with memory."""
    limiter: float = 0.0
    """From 0 to 1, how much of any peak above -16 dB the amplifier takes back."""
    gain_control: float = 0.0
    """The microphone's gain goes as its level to this power. Below 0 it evens out; above, gates."""
    sway: float = 0.0
    """The size of a second path that comes and goes, as when someone walks past."""
    travel: float = 0.0
    """Samples by which the delay wanders, as when the device is carried."""
    knocks: float = 0.0
    """A minute: thumps, clicks and scrapes."""
    slips: float = 0.0
    """A minute: buffers that are lost or repeated."""

    @classmethod
    def drawn(cls, random: np.random.Generator, *, moving: bool) -> Self:
        def sometimes(chance: float, low: float, high: float) -> float:
            return float(random.uniform(low, high) * (random.random() < chance))

        return cls(
            strain=sometimes(0.8, 0.5, 5),
            limiter=sometimes(0.4, 0.3, 0.9),
            gain_control=sometimes(0.5, -0.5, 0.6),
            sway=sometimes(1, 0.2, 1) if moving else sometimes(0.7, 0.02, 0.2),
            travel=sometimes(0.7, 0.5, 10) if moving else 0,
            knocks=sometimes(1, 15, 70) if moving else sometimes(0.8, 5, 30),
            slips=sometimes(0.15, 1, 5),
        )


class Wander:
    """A smooth random course, about 1 in size, that turns about once a second."""

    def __init__(self, random: np.random.Generator) -> None:
        self._radians = 2 * np.pi * random.uniform(0.05, 0.7, 4) / FRAMES_PER_SECOND
        self._phases = random.uniform(0, 2 * np.pi, 4)

    def next(self) -> float:
        self._phases += self._radians
        return float(np.sin(self._phases).sum() / 2**0.5)


class CheapSpeaker:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._recent = np.zeros(len(_CONE) - 1 + FRAME)
        self._peak, self._gain = 0.0, 1.0

    def bend(self, played: Samples) -> np.ndarray:
        if limiter := self._faults.limiter:
            self._peak = max(float(np.abs(played).max()), 0.93 * self._peak)
            before, self._gain = self._gain, max(self._peak / 0.16, 1) ** -limiter
            played = played * (before + (self._gain - before) * _RAMP)
        if strain := self._faults.strain:
            self._recent = np.concatenate((self._recent[FRAME:], played))
            travel = strain * np.convolve(self._recent, _CONE, "valid")
            played = played / (1 + 0.5 * travel + travel**2)
        return played


class CheapMicrophone:
    def __init__(self, faults: Faults, random: np.random.Generator) -> None:
        self._faults, self._random = faults, random
        self._level, self._gain = _CONTROL_LEVEL, 1.0
        self._ringing = np.zeros(0)

    def record(self, sound: np.ndarray, echo_level: float) -> np.ndarray:
        random, faults = self._random, self._faults
        if faults.knocks and random.random() < faults.knocks / 60 / FRAMES_PER_SECOND:
            self._ringing = knock(random) * echo_level * 10 ** (random.uniform(-25, 10) / 20)
        if len(self._ringing):
            sound, self._ringing = sound + self._ringing[:FRAME], self._ringing[FRAME:]
        if faults.gain_control:
            level = float(np.sqrt(sound @ sound / FRAME))
            self._level += (0.4 if level > self._level else 0.05) * (level - self._level)
            wanted = (self._level / _CONTROL_LEVEL + 1e-3) ** faults.gain_control
            before, self._gain = self._gain, min(wanted, 3 if faults.gain_control < 0 else 1)
            sound = sound * (before + (self._gain - before) * _RAMP)
        return sound


def knock(random: np.random.Generator) -> Samples:
    """A thump, a click, a rattle or a scrape, in whole frames, whose loudest has a level of 1."""
    length = 50 * FRAME
    seconds, hertz = np.arange(length) / RATE, np.fft.rfftfreq(length, 1 / RATE)
    envelope = np.zeros(length)
    rise = 10 ** random.uniform(-3.5, -1.3 if random.random() < 0.3 else -2.7)
    decay = 10 ** random.uniform(-2.6, -1.2)
    starts = random.uniform(0, 0.01) + np.append(0, random.uniform(0, 0.25, random.poisson(1.2)))
    for start in starts:
        since = np.maximum(seconds - start, 0)
        ring = np.exp(-since / decay) + 0.06 * np.exp(-since / 0.07)
        envelope += random.uniform(0.2, 1) * (1 - np.exp(-since / rise)) * ring
    colour = 1 / (1 + (hertz / 10 ** random.uniform(1.9, 3.7)) ** random.uniform(0.8, 2))
    for mode in 10 ** random.uniform(1.9, 3.7, random.integers(5)):
        colour *= 1 + random.uniform(1, 8) / (1 + ((hertz - mode) / (20 + 0.04 * mode)) ** 2)
    sound = np.fft.irfft(np.fft.rfft(random.standard_normal(length)) * colour) * envelope
    return (sound / sound.reshape(-1, FRAME).std(axis=1).max()).astype(np.float32)
