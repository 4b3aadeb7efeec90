"""Stretches of real recordings in which only a loudspeaker sounds, or only a person.

Most are from Microsoft's AEC Challenge. Its long double-talk clips open with the loudspeaker alone,
then have the person alone, and only then both.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lab.room import Split, index, read
from lyra_voice.core.sound import FRAME, RATE, Samples

# Devices that nothing is tuned or fitted on.
_HELD_OUT = ("0sku1j", "1n_e5c", "9mkqhv", "bxsd4o", "hp5g1a", "s7c6fm", "zykcky")
_SECONDS_ALONE = {"real_iphone": 24, "real_linear": 17, "mimicscribe": 5}  # read off their levels
_LONG_CLIP = 30 * RATE


@dataclass(frozen=True)
class Recording:
    name: str
    mic: Samples
    played: Samples

    @property
    def moving(self) -> bool:
        return "movement" in self.name

    @property
    def minutes(self) -> float:
        return len(self.mic) / RATE / 60

    def part(self, start: int, end: int) -> "Recording":
        end -= (end - start) % FRAME
        return Recording(self.name, self.mic[start:end], self.played[start:end])


def loudspeakers_alone(data: Path, split: Split) -> list[Recording]:
    found = []
    for whole in _pairs(data, split):
        if "farend_singletalk" in whole.name:
            found.append(whole)
        elif "unlabelled" in whole.name:
            (seconds,) = (s for name, s in _SECONDS_ALONE.items() if whole.name.startswith(name))
            found.append(whole.part(0, seconds * RATE))
        elif len(whole.mic) > _LONG_CLIP:
            found.append(whole.part(0, _interlude(whole.played)[0]))
    return found


def people_alone(data: Path, split: Split) -> list[Samples]:
    """Voices as the microphones of laptops really give them."""
    found = []
    for whole in _pairs(data, split):
        if "nearend_singletalk" in whole.name:
            found.append(whole.mic)
        elif "doubletalk" in whole.name and len(whole.mic) > _LONG_CLIP:
            start, end = _interlude(whole.played)
            found.append(whole.mic[start + 5 * RATE : end])
    return found


def _pairs(data: Path, split: Split) -> list[Recording]:
    pairs = []
    for name in sorted({row["pair"] for row in index(data / "echo")}):
        if name.startswith(_HELD_OUT) == (split == "report"):
            mic, played = (read(data / "echo" / f"{name}_{end}.flac") for end in ("mic", "ref"))
            pairs.append(Recording(name, mic, played).part(0, min(len(mic), len(played))))
    return pairs


def _interlude(played: Samples) -> tuple[int, int]:
    """The longest silence."""
    sounding = np.flatnonzero(np.abs(played) > 1e-4)
    before = np.diff(sounding).argmax()
    return int(sounding[before]), int(sounding[before + 1])
