"""A stretch of sound, and where its words lie."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lyra_voice.core.sound import Samples

PEAK = 0.9
_AUDIBLE = 0.01
_LEAD_SECONDS = 0.01
_PAUSE_SECONDS = 0.2


class Order(NamedTuple):
    """A sentence to synthesise."""

    sentence: str
    rate: float
    liveliness: float = 1.0


@dataclass(frozen=True)
class Clip:
    samples: Samples
    word_ends: tuple[int, ...] = ()
    """For each word of the sentence, as split at its spaces, the sample at which it is over."""
    growing: bool = False
    """It is only the beginning, and a longer one will follow."""


def audible_span(sound: Samples, rate: int) -> tuple[int, int]:
    """What to keep: leading silence would delay every answer, and trailing silence varies.

    The end may lie beyond the sound's. Both are 0 for silence.
    """
    audible = np.flatnonzero(np.abs(sound) > _AUDIBLE)
    if not len(audible):
        return 0, 0
    start = max(audible[0] - int(_LEAD_SECONDS * rate), 0)
    return int(start), int(audible[-1] + _PAUSE_SECONDS * rate)
