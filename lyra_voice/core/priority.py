"""How soon something must be dealt with."""

from enum import IntEnum


class Priority(IntEnum):
    """The most urgent sorts first."""

    CRITICAL = 0
    HIGH = 1
    MEDIUM = 2
    LOW = 3

    @property
    def word(self) -> str:
        return self.name.lower()
