"""What a skill is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Tone
from lyra_voice.core.meaning import Act, Request, Timer


@dataclass(frozen=True)
class World:
    now: Moment
    timers: tuple[Timer, ...]
    """Those that still run, soonest first."""
    next_timer_id: int
    ringing: tuple[Timer, ...]
    """Or stopped a moment ago: a second "stop the timer" is for the same one."""
    just_set: Timer | None
    speaking: bool
    last_reply: str
    unsaid: str
    """The rest of the last reply, if it was stopped."""


class Wanted(Enum):
    LENGTH = auto()
    CHOICE = auto()
    CONSENT = auto()


@dataclass(frozen=True)
class Question:
    wanted: Wanted
    about: Request


@dataclass(frozen=True)
class Plan:
    """Its words are said only once its changes are stored."""

    say: tuple[Act, ...] = ()
    save: tuple[Timer, ...] = ()
    delete: tuple[int, ...] = ()
    asks: Question | None = None
    ends_ring: bool = False
    keeps_reply: bool = False
    """The reply in progress goes on; any other plan ends it."""
    tone: Tone | None = None


Skill = Callable[[Request, World], Plan]


def saying(phrase: str, **values: object) -> Plan:
    return Plan(say=(Act(phrase, values),))


def asking(wanted: Wanted, about: Request, phrase: str, **values: object) -> Plan:
    return Plan(say=(Act(phrase, values),), asks=Question(wanted, about))
