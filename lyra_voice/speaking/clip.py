"""A stretch of sound, and where its words lie."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lyra_voice.core.sound import Samples

_PEAK = 0.9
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


def trimmed(sound: Samples, rate: int) -> tuple[Samples, int]:
    """At full level, and how many samples were cut from its start.

    A voice's leading silence would delay every answer; its trailing one varies.
    """
    sound = sound * (_PEAK / max(np.abs(sound).max(), 1e-6))
    first, last = np.flatnonzero(np.abs(sound) > _AUDIBLE)[[0, -1]]
    start = max(first - int(_LEAD_SECONDS * rate), 0)
    end = last + int(_PAUSE_SECONDS * rate)
    return np.pad(sound, (0, max(end - len(sound), 0)))[start:end], int(start)
