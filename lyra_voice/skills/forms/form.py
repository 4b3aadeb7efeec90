"""What the page sends."""

import datetime
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Form:
    """In a change, a field that is None stays as it is."""

    do: Literal["add", "change", "delete", "pause", "resume", "extend", "undo"]
    kind: str = ""
    key: str = ""
    was: str = ""
    """The thing's words as the page showed them, since keys are used again."""
    text: str | None = None
    seconds: int | None = None
    time: datetime.time | None = None
    date: datetime.date | None = None
    weekdays: frozenset[Literal[0, 1, 2, 3, 4, 5, 6]] | None = None
