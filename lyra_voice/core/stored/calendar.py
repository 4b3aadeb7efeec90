"""What a calendar holds."""

from dataclasses import dataclass

EVENT = "event"
"""The kind of record whose fields are an `Entry`'s. One of a series has `repeats` too."""


@dataclass(frozen=True)
class Entry:
    """An event or, with only a title, a thing on a list."""

    title: str
    start: str = ""
    """Local time in ISO 8601, or only the date if it takes all day."""
    end: str = ""
    """The same. It is the first moment, or day, that is no part of it."""
