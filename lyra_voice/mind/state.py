"""All that the mind knows, in parts. A folder keeps its own part in its `state.py`.

Every field of a part holds an immutable value, so a shallow copy of the part is a copy.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from lyra_voice.config import Config
from lyra_voice.core.clock import NEVER, Moment
from lyra_voice.core.events import Voiceprint
from lyra_voice.core.meaning import Request
from lyra_voice.core.media import Media
from lyra_voice.core.messaging.house import House
from lyra_voice.core.stored.conversation import Exchange
from lyra_voice.core.stored.edits import Edits, is_a_list
from lyra_voice.core.stored.records import HOUSEHOLD, Record
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.locale.loading import load_locale
from lyra_voice.mind.dialogue.state import Dialogue
from lyra_voice.mind.judgement.affect import Affect
from lyra_voice.mind.judgement.state import Judgement
from lyra_voice.mind.notices.state import Notices
from lyra_voice.mind.timekeeping.state import Timekeeping
from lyra_voice.skill import Plan, Skills, World
from lyra_voice.skills import BUILT_IN
from lyra_voice.text.locale import Locale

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


@dataclass(slots=True)
class Attention:
    """Whether Lyra is listening, and for what."""

    utterances: int = 0
    """How many have begun and are not yet recognised."""
    attentive_until: float = NEVER
    summoned_until: float = NEVER
    cued_for: float = NEVER
    muted_until: float = NEVER
    mute_obeyed: Record | None = None
    overheard_at: float = NEVER
    wary_until: float = NEVER
    voice: Voiceprint | None = None
    """Of the sentence that is being decided on."""
    caller: Voiceprint | None = None
    """Of the sentence that began the exchange."""
    overheard: Voiceprint | None = None
    """Of the sentence that was left alone a moment ago."""


@dataclass(slots=True)
class Turn:
    """A request on its way from being heard to being done."""

    heard: Request | None = None
    """The sentence that is being decided on, just as it was understood."""
    intention: Intention | None = None
    work: Work | None = None
    last_done: Request | None = None
    """The request whose plan was last carried out in full."""

    @property
    def busy(self) -> bool:
        """A plan waits for the store or for a call."""
        return bool(self.intention or self.work)


@dataclass(slots=True)
class Floor:
    """What Lyra is saying."""

    reply: Reply | None = None
    paused: bool = False
    cancelled: tuple[Reply, ...] = ()
    """Replies that were told to stop, and whose closure is still to come."""
    last_reply: str = ""
    unsaid: str = ""


@dataclass(slots=True)
class State:
    config: Config
    now: Moment
    user: str = HOUSEHOLD
    medium: Medium = Medium.VOICE
    region: str | None = None
    """The time zone's country, as two capitals."""
    timers: tuple[Timer, ...] = ()
    records: Mapping[str, tuple[Record, ...]] = field(default_factory=dict)
    """With the timers, what the store holds."""
    last_id: int = 0
    skills: Skills = BUILT_IN

    attention: Attention = field(default_factory=Attention)
    turn: Turn = field(default_factory=Turn)
    floor: Floor = field(default_factory=Floor)
    dialogue: Dialogue = field(default_factory=Dialogue)
    timekeeping: Timekeeping = field(default_factory=Timekeeping)
    notices: Notices = field(default_factory=Notices)
    house: House = field(default_factory=House)
    affect: Affect = field(default_factory=Affect)
    judgement: Judgement = field(default_factory=Judgement)
    media: Media = field(default_factory=Media)

    def copy(self) -> "State":
        """One whose parts can be changed, for `step` to work on."""
        return replace(
            self,
            attention=replace(self.attention),
            turn=replace(self.turn),
            floor=replace(self.floor),
            dialogue=replace(self.dialogue),
            timekeeping=replace(self.timekeeping),
        )

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def apply(self, edits: Edits) -> None:
        self.timers = tuple(timer for timer in edits.on_timers(self.timers) if timer.id >= 0)
        self.records = edits.on_records(self.records)
        self.last_id = max([self.last_id, *(timer.id for timer in edits.save)])
        changed, clock = edits.timer_ids, self.timekeeping
        clock.deadlines = {key: due for key, due in clock.deadlines.items() if key not in changed}

    def apply_for_good(self, edits: Edits) -> None:
        """No "undo" of an earlier turn may bring back what these have changed."""
        self.dialogue.exchanges = tuple(
            self._after(turn, edits) for turn in self.dialogue.exchanges
        )
        self.apply(edits)

    def _after(self, turn: Exchange, edits: Edits) -> Exchange:
        """A list is still the one that was spoken of. Another record's key may be a new one's."""
        changed, lists = edits.record_keys, {(r.kind, r.key): r for r in edits.keep if is_a_list(r)}
        records = (
            lists.get((record.kind, record.key)) if (record.kind, record.key) in changed else record
            for record in turn.records
        )
        undo = turn.undo and turn.undo.beside(edits, self.records)
        # Or "undo" would pass over it, to the turn before.
        is_spoilt = bool(turn.undo and not undo and turn.undo.record_keys & changed)
        final = turn.final or is_spoilt
        return replace(turn, undo=undo, final=final, records=tuple(filter(None, records)))

    @property
    def muted(self) -> bool:
        return self.now.elapsed < self.attention.muted_until

    @property
    def in_exchange(self) -> bool:
        """What is said now may be for Lyra without its name."""
        is_sounding = bool(self.floor.reply or self.timekeeping.ring)
        return is_sounding or self.now.elapsed < self.attention.attentive_until

    @property
    def wary(self) -> bool:
        """There is talk in the room that is not meant for Lyra."""
        return self.now.elapsed < self.attention.wary_until

    @property
    def working_since(self) -> float | None:
        """When a call that has not yet spoken began."""
        return self.turn.work.began if self.turn.work and self.turn.work.reply is None else None

    @property
    def pending(self) -> tuple[Timer, ...]:
        """The timers, alarms and reminders that are still to ring, soonest first."""
        return tuple(sorted((t for t in self.timers if not t.rung), key=lambda t: t.due))

    @property
    def running_timers(self) -> tuple[Timer, ...]:
        return tuple(t for t in self.pending if t.kind is Kind.TIMER and t.paused_with is None)

    @property
    def missed_timers(self) -> tuple[Timer, ...]:
        ringing = (
            {timer.id for timer in self.timekeeping.ring.timers} if self.timekeeping.ring else set()
        )
        return tuple(timer for timer in self.timers if timer.rung and timer.id not in ringing)

    @property
    def _rang(self) -> tuple[Timer, ...]:
        """What was stopped a moment ago, unless the talk has turned to another since."""
        moved_on = any(
            turn.timers and turn.at >= self.timekeeping.stopped_at
            for turn in self.dialogue.exchanges
        )
        is_over = (
            moved_on
            or self.timekeeping.ring
            or self.now.elapsed - self.timekeeping.stopped_at > _RANG_SECONDS
        )
        return () if is_over else self.timekeeping.just_stopped

    @property
    def locale(self) -> Locale:
        return load_locale(self.config.locale.language)

    def world(self) -> World:
        lately = self.now.elapsed - self.timekeeping.stopped_at < _REPEAT_SECONDS
        return World(
            self.now,
            self.config,
            self.user,
            self.records,
            self.pending,
            next_timer_id=self.last_id + 1,
            ringing=self.timekeeping.ring.timers
            if self.timekeeping.ring
            else self.timekeeping.just_stopped
            if lately
            else (),
            speaking=self.floor.reply is not None and self.floor.reply.purpose is not Purpose.RING,
            working=self.turn.work is not None,
            last_reply=self.floor.last_reply,
            unsaid=self.floor.unsaid,
            question=self.dialogue.question,
            exchanges=self.dialogue.exchanges,
            conversation=self.dialogue.conversation,
            earlier=self.dialogue.earlier,
            skills=self.skills,
            rang=self._rang,
            media=self.media,
            elsewhere=self.house.timers,
            region=self.config.locale.region or self.region,
        )
