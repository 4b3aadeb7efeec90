"""All that the mind knows. Every field holds an immutable value, so a shallow copy is a copy."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from lyra_voice.config import Config
from lyra_voice.core.clock import Moment
from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.clock_trust import Trust
from lyra_voice.core.stored.conversation import Exchange, Standing, Summary
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.phrasings import Struggle
from lyra_voice.core.stored.records import HOUSEHOLD, Record
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.mind.judgement.affect import Affect
from lyra_voice.mind.judgement.state import Judgement
from lyra_voice.mind.notices.state import Notices
from lyra_voice.skills.plan import Plan, Question, World

NEVER = -math.inf
SUMMONS_SECONDS = 8.0
"""After the name alone, or a button: how long the request may take to come."""
_REPEAT_SECONDS, _RANG_SECONDS = 5.0, 120.0


class Medium(Enum):
    VOICE = auto()
    TYPED = auto()  # a question stays on the screen, and so does a ring
    CALLS = auto()  # another program calls for one turn at a time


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
    reply: int | None = None


@dataclass(frozen=True)
class Work:
    """A plan that waits for its call."""

    turn: int
    request: Request
    plan: Plan
    began: float
    reply: int | None = None
    """The reply that its sentences go into, once the first has come."""


@dataclass
class State:
    config: Config
    now: Moment
    user: str = HOUSEHOLD
    medium: Medium = Medium.VOICE
    region: str | None = None
    """The time zone's country, as two capitals."""
    affect: Affect = field(default_factory=Affect)
    judgement: Judgement = field(default_factory=Judgement)
    notices: Notices = field(default_factory=Notices)
    struggle: Struggle = field(default_factory=Struggle)
    records: Mapping[str, tuple[Record, ...]] = field(default_factory=dict)
    last_id: int = 0

    timers: tuple[Timer, ...] = ()
    ring: Ring | None = None
    origin: float = 0.0
    """`now.origin`, as it was when the timers were last set against the wall clock."""
    deadlines: Mapping[int, float] = field(default_factory=dict)
    """In UTC, for the timers that an earlier run set."""
    trust: Trust | None = None
    doubted_from: int = 0
    """Timers with later ids were set by a clock that was doubted."""
    just_stopped: tuple[Timer, ...] = ()
    stopped_at: float = NEVER
    reminded_until: float = 0.0
    """Missed reminders have had every further try that fell before this."""

    conversation: Summary | None = None
    conversation_name: str | None = None
    """Given by the program that calls."""
    earlier: tuple[Summary, ...] = ()
    exchanges: tuple[Exchange, ...] = ()
    last_turn_at: float = NEVER
    ending: Standing | None = None
    """How the conversation ends, once the reply has."""
    failures: int = 0
    """How many sentences in a row were not understood."""
    question: Question | None = None
    question_held_until: float = NEVER
    set_aside: Question | None = None
    set_aside_at: float = NEVER
    forgotten_through: int = 0
    """Replies with ids up to this may hold forgotten words."""

    intention: Intention | None = None
    work: Work | None = None
    heard: Request | None = None
    """The sentence that is being decided on, just as it was understood."""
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
    cued_for: float = NEVER
    muted_until: float = NEVER
    mute_obeyed: Request | None = None
    overheard_at: float = NEVER
    wary_until: float = NEVER

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def apply(self, edits: Edits) -> None:
        self.timers, self.records = edits.on_timers(self.timers), edits.on_records(self.records)
        self.last_id = max([self.last_id, *(timer.id for timer in edits.save)])
        changed = edits.timer_ids
        self.deadlines = {key: due for key, due in self.deadlines.items() if key not in changed}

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
    def pending(self) -> tuple[Timer, ...]:
        """The timers, alarms and reminders that are still to ring, soonest first."""
        return tuple(sorted((t for t in self.timers if not t.rung), key=lambda t: t.due))

    @property
    def running_timers(self) -> tuple[Timer, ...]:
        return tuple(t for t in self.pending if t.kind is Kind.TIMER and t.paused_with is None)

    @property
    def missed_timers(self) -> tuple[Timer, ...]:
        ringing = {timer.id for timer in self.ring.timers} if self.ring else set()
        return tuple(timer for timer in self.timers if timer.rung and timer.id not in ringing)

    @property
    def _rang(self) -> tuple[Timer, ...]:
        """What was stopped a moment ago, unless the talk has turned to another since."""
        moved_on = any(turn.timers and turn.at >= self.stopped_at for turn in self.exchanges)
        is_over = moved_on or self.ring or self.now.elapsed - self.stopped_at > _RANG_SECONDS
        return () if is_over else self.just_stopped

    def world(self) -> World:
        lately = self.now.elapsed - self.stopped_at < _REPEAT_SECONDS
        return World(
            self.now,
            self.config,
            self.user,
            self.records,
            self.pending,
            next_timer_id=self.last_id + 1,
            ringing=self.ring.timers if self.ring else self.just_stopped if lately else (),
            speaking=self.reply is not None and self.reply.purpose is not Purpose.RING,
            working=self.work is not None,
            last_reply=self.last_reply,
            unsaid=self.unsaid,
            question=self.question,
            exchanges=self.exchanges,
            conversation=self.conversation,
            earlier=self.earlier,
            rang=self._rang,
        )
