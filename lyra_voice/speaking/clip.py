"""A stretch of sound, and where its words lie."""

from dataclasses import dataclass
from typing import NamedTuple

from lyra_voice.core.sound import Samples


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
