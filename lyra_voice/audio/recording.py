"""The live reflex over a recording, as fast as it will go."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lyra_voice.audio.reflex import Reflex
from lyra_voice.core.sound import FRAME, FRAMES_PER_SECOND, SILENCE, Samples

_AUDIBLE_DROP = 10 ** (-3 / 20)


@dataclass(frozen=True)
class Outcome:
    gains: NDArray[np.float64]
    """What each frame decided."""
    clean: Samples
    """What recognition would get, in step with the microphone."""
    removed_db: float

    @property
    def ducks(self) -> list[float]:
        return duck_times(self.gains)


def duck_times(gains: NDArray[np.float64]) -> list[float]:
    """Seconds at which the gain fell by more than 3 dB: the end of the frame that decided it."""
    lowered = np.concatenate(([False], gains < _AUDIBLE_DROP))
    frames = np.flatnonzero(lowered[1:] & ~lowered[:-1]).tolist()
    return [(frame + 1) / FRAMES_PER_SECOND for frame in frames]


def listen(mic: Iterable[Samples], played: Iterable[Samples], reflex: Reflex) -> Outcome:
    """Takes frames. If `played` ends first, silence follows it."""
    references = iter(played)
    gains, frames, heard = [], [], 0.0
    for frame in mic:
        gains.append(reflex.react(frame, next(references, SILENCE)))
        frames.append(reflex.clean.copy())
        heard += float(frame @ frame)
    reflex.react(SILENCE, SILENCE)  # the clean signal is one frame late
    clean = np.concatenate([*frames, reflex.clean])[FRAME:]
    removed_db = 10 * np.log10((heard + 1e-9) / (float(clean @ clean) + 1e-9))
    return Outcome(np.array(gains), clean, float(removed_db))
