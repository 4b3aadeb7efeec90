"""Conversations: the turns that are still in mind, and what is kept of them afterwards."""

from dataclasses import dataclass
from enum import StrEnum

from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import Record


class Standing(StrEnum):
    ACTIVE = "active"
    TIMED_OUT = "inactive_timeout"
    ENDED_BY_USER = "inactive_user_terminated"
    ENDED_BY_LYRA = "inactive_system_terminated"
    ARCHIVED = "archived"


@dataclass(frozen=True)
class Topic:
    name: str
    """A skill, such as "timer"."""
    subject: str = ""
    """Which list, or what question."""


@dataclass(frozen=True)
class Summary:
    id: str
    began: float
    ended: float
    """The UTC timestamps of its first turn and its last."""
    standing: Standing = Standing.ACTIVE
    topics: tuple[Topic, ...] = ()


@dataclass(frozen=True)
class Exchange:
    """A sentence that was meant for Lyra, and what came of it."""

    id: int
    at: float
    """On the steady clock."""
    heard: str
    utc: float = 0.0
    intent: str | None = None
    done: Request | None = None
    """The whole request, if it was carried out."""
    undo: Edits | None = None
    final: bool = False
    """It did something that cannot be undone."""
    records: tuple[Record, ...] = ()
    timers: tuple[int, ...] = ()
    """What "it" would mean afterwards."""
    reply: int | None = None
    played: str = ""
    status: str = ""
    """How its reply ended."""
    logged: bool = False


@dataclass(frozen=True)
class Turn:
    """One entry in the log. When Lyra speaks unprompted, it has no conversation."""

    at: float
    """A UTC timestamp."""
    conversation: str | None
    heard: str
    said: str
    status: str
    intent: str | None = None
    topics: tuple[Topic, ...] = ()
