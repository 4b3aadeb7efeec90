"""What is kept across restarts, apart from timers and the history."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

HOUSEHOLD = "household"
LINK, REMOVALS = SHARING = ("house link", "house removals")
"""The kinds in which a room keeps track of what the house shares. They hold no words."""


@dataclass(frozen=True)
class Record:
    """Storing one replaces any with the same kind, key and user."""

    kind: str
    key: str
    fields: Mapping[str, Any]
    """Whatever JSON can hold."""
    user: str = HOUSEHOLD
    vector: bytes = b""
    """A sentence embedding, as float32, for finding it by meaning."""
