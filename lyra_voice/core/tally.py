"""How often a guess paid off."""

from dataclasses import dataclass


@dataclass
class Tally:
    hits: int = 0
    misses: int = 0
