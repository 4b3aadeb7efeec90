"""All that the mind knows. Every field holds an immutable value, so a shallow copy is a copy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from lyra_voice.core.clock import Moment
from lyra_voice.core.config import Config
from lyra_voice.core.meaning import Request, Timer
from lyra_voice.core.records import HOUSEHOLD, Record
from lyra_voice.mind.affect import Affect
from lyra_voice.mind.communication.state import Notices
from lyra_voice.mind.judgement import Judgement
from lyra_voice.skills.plan import Plan, Question, World

NEVER = -math.inf
_REPEAT_SECONDS = 5.0


class Purpose(Enum):
    ANSWER = auto()
    APOLOGY = auto()
    ANNOUNCEMENT = auto()
    NOTICE = auto()
    RING = auto()


@dataclass(frozen=True)
class Reply:
    id: int
    text: str
    purpose: Purpose
    invites_follow_up: bool
    tells_of: tuple[int, ...] = ()
    """The missed timers that it mentions."""


@dataclass(frozen=True)
class Ring:
    timers: tuple[Timer, ...]
    began: float
    next_at: float
    rounds: int = 0


@dataclass(frozen=True)
class Intention:
    """A plan that was chosen, and waits for its changes to be stored."""

    turn: int
    request: Request
    plan: Plan


@dataclass(frozen=True)
class Work:
    """A plan that waits for its call."""

    turn: int
    request: Request
    plan: Plan
    began: float
    called: bool = False
    reply: int | None = None
    """The reply that its sentences go into, once the first has come."""


@dataclass(frozen=True)
class Exchange:
    heard: str
    played: str = ""
    reply: int | None = None


@dataclass
class State:
    config: Config
    now: Moment
    user: str = HOUSEHOLD
    affect: Affect = field(default_factory=Affect)
    judgement: Judgement = field(default_factory=Judgement)
    notices: Notices = field(default_factory=Notices)
    records: Mapping[str, tuple[Record, ...]] = field(default_factory=dict)
    last_id: int = 0

    timers: tuple[Timer, ...] = ()
    ring: Ring | None = None
    just_set: Timer | None = None
    just_stopped: tuple[Timer, ...] = ()
    stopped_at: float = NEVER

    question: Question | None = None
    intention: Intention | None = None
    work: Work | None = None
    heard: Request | None = None
    """The sentence that is being decided on, just as it was understood."""
    exchanges: tuple[Exchange, ...] = ()
    topic: Request | None = None
    touched: tuple[Record, ...] = ()
    recent_intents: tuple[str | None, ...] = ()
    last_reply: str = ""
    last_done: Request | None = None
    """The request whose plan was last carried out in full."""
    unsaid: str = ""

    reply: Reply | None = None
    paused: bool = False
    cancelled: tuple[Reply, ...] = ()
    """Replies that were told to stop, and whose closure is still to come."""

    utterances: int = 0
    """How many have begun and are not yet recognised."""
    attentive_until: float = NEVER
    summoned_until: float = NEVER
    muted_until: float = NEVER
    mute_obeyed: Request | None = None
    overheard_at: float = NEVER
    wary_until: float = NEVER

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    @property
    def muted(self) -> bool:
        return self.now.elapsed < self.muted_until

    @property
    def wary(self) -> bool:
        """There is talk in the room that is not meant for Lyra."""
        return self.now.elapsed < self.wary_until

    @property
    def working_since(self) -> float | None:
        """When a call that has not yet spoken began."""
        return self.work.began if self.work and self.work.reply is None else None

    @property
    def running_timers(self) -> tuple[Timer, ...]:
        return tuple(sorted((t for t in self.timers if not t.rung), key=lambda t: t.due))

    @property
    def missed_timers(self) -> tuple[Timer, ...]:
        ringing = {timer.id for timer in self.ring.timers} if self.ring else set()
        return tuple(timer for timer in self.timers if timer.rung and timer.id not in ringing)

    def world(self) -> World:
        lately = self.now.elapsed - self.stopped_at < _REPEAT_SECONDS
        return World(
            self.now,
            self.running_timers,
            next_timer_id=max((timer.id for timer in self.timers), default=0) + 1,
            ringing=self.ring.timers if self.ring else self.just_stopped if lately else (),
            just_set=self.just_set if self.just_set in self.timers else None,
            speaking=self.reply is not None and self.reply.purpose is not Purpose.RING,
            last_reply=self.last_reply,
            unsaid=self.unsaid,
            config=self.config,
            records=self.records,
            user=self.user,
            topic=self.topic,
            touched=self.touched,
            history=tuple((turn.heard, turn.played) for turn in self.exchanges if turn.played),
        )
