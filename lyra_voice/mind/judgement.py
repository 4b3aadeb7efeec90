"""What judgement remembers between turns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Judgement:
    adrenaline: float = 0.0
    cortisol: float = 0.0
