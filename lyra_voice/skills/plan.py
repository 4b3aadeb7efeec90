"""What a skill is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from lyra_voice.core.calls import Call, Outcome
from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Tone
from lyra_voice.core.config import Config
from lyra_voice.core.meaning import Act, Request, Timer
from lyra_voice.core.records import HOUSEHOLD, Record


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
    config: Config
    records: Mapping[str, tuple[Record, ...]]
    """This user's, by kind, oldest first."""
    user: str = HOUSEHOLD
    topic: Request | None = None
    """The last request that was carried out in this conversation."""
    touched: tuple[Record, ...] = ()
    """The records that "it" would mean."""
    history: tuple[tuple[str, str], ...] = ()
    """This conversation's exchanges: what the person said, and what was really played."""

    def kept(self, kind: str) -> tuple[Record, ...]:
        return self.records.get(kind, ())


class Wanted(Enum):
    LENGTH = auto()
    CHOICE = auto()
    CONSENT = auto()
    WHEN = auto()
    TEXT = auto()
    ITEMS = auto()
    PLACE = auto()
    LABEL = auto()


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
    keep: tuple[Record, ...] = ()
    drop: tuple[Record, ...] = ()
    mentions: tuple[Record, ...] = ()
    """Records that it speaks of without changing them, for a later "it"."""
    call: Call | None = None
    then: "Callable[[Outcome, World], Plan] | None" = None
    """Plans the rest, once the call has ended or failed."""
    looks_up: bool = False
    """The call only searches Lyra's own memory."""
    costly: bool = False
    """A mistake would be hard to undo."""
    unable: bool = False
    """Its words only say that it cannot be done."""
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
