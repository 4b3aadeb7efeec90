"""What judgement remembers between turns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Judgement:
    pass
