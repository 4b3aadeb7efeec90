"""What the communication loop remembers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notices:
    pass
