"""What a skill is given, and what it gives back."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING

from lyra_voice.config import Config
from lyra_voice.core.calls import Call, Outcome
from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Tone
from lyra_voice.core.errors import DialogueError
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.media import Media, Order
from lyra_voice.core.stored.conversation import Exchange, Summary
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.records import HOUSEHOLD, Record
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.locale.loading import load_locale
from lyra_voice.skill.traits import Trait
from lyra_voice.text.locale import Locale

if TYPE_CHECKING:
    from lyra_voice.skill.registry import Skills

INSTEAD_OF = "instead_of"
"""The slot that holds the id of the exchange that a correction replaces."""
CHOSEN = "chosen"
"""The slot that holds the ids of the timers that the person picked."""
_SURE = 0.75
_RECENT_SECONDS = 60.0
_TURNS_IN_MIND, _SECONDS_IN_MIND = 4, 120.0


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
    """The answer fills one field of `about`, and its skill is asked again."""

    wanted: Wanted
    about: Request
    among: tuple[Timer, ...] = ()
    """For a choice of timers, in the order in which they were offered."""
    choices: tuple[str, ...] = ()
    """For any other choice: the labels that "the second one" counts through."""
    words: str = ""
    """How it was put, for asking it again."""
    options: tuple[Request, ...] = ()
    """What each of the `choices` stands for, in place of `about` with that label."""


@dataclass(frozen=True)
class World:
    now: Moment
    config: Config
    user: str = HOUSEHOLD
    records: Mapping[str, tuple[Record, ...]] = field(default_factory=dict)
    """This user's, by kind, oldest first."""
    timers: tuple[Timer, ...] = ()
    """The timers, alarms and reminders that are still to ring, soonest first."""
    next_timer_id: int = 1
    ringing: tuple[Timer, ...] = ()
    """Or stopped a moment ago: a second "stop the timer" is for the same one."""
    speaking: bool = False
    working: bool = False
    """An earlier request waits for its call."""
    last_reply: str = ""
    unsaid: str = ""
    """The rest of the last reply, if it was stopped."""
    question: Question | None = None
    exchanges: tuple[Exchange, ...] = ()
    """The latest of this conversation, oldest first."""
    conversation: Summary | None = None
    earlier: tuple[Summary, ...] = ()
    """The conversations before it, oldest first."""
    rang: tuple[Timer, ...] = ()
    """Silent again, but so lately that "stop the timer" may still be meant for them."""
    elsewhere: Mapping[str, tuple[Timer, ...]] = field(default_factory=dict)
    """The other rooms' timers, by room. Those that have `rung` are ringing."""
    region: str | None = None
    """The household's country, such as "GB", if the settings or the time zone tell."""
    media: Media = field(default_factory=Media)
    skills: "Skills" = field(kw_only=True)

    @property
    def locale(self) -> Locale:
        return load_locale(self.config.locale.language)

    @property
    def phrases(self) -> Mapping[str, object]:
        """All that Lyra can say, by name."""
        return ChainMap(self.locale["phrases"], dict(self.skills.wording(self.locale.code).phrases))

    def kept(self, kind: str) -> tuple[Record, ...]:
        return self.records.get(kind, ())

    def pending(self, kind: Kind) -> list[Timer]:
        return [timer for timer in self.timers if timer.kind is kind]

    @property
    def last_turn(self) -> Exchange | None:
        """The last that was about something."""
        return next((turn for turn in reversed(self.exchanges) if turn.done), None)

    @property
    def recent_turn(self) -> Exchange | None:
        """The same, while a few words could still go on from it."""
        turn = self.last_turn
        return turn if turn and self.now.elapsed - turn.at <= _RECENT_SECONDS else None

    @property
    def topic(self) -> Request | None:
        """The last request that was carried out in this conversation."""
        return self.last_turn.done if self.last_turn else None

    @property
    def touched(self) -> tuple[Record, ...]:
        """The records that "it" would mean."""
        return next((turn.records for turn in self._lately if turn.records), ())

    @property
    def in_mind(self) -> list[Timer]:
        """The timers, alarms or reminders that "it" would mean."""
        ids = next((turn.timers for turn in self._lately if turn.timers), ())
        return [timer for timer in self.timers if timer.id in ids]

    @property
    def history(self) -> tuple[tuple[str, str], ...]:
        """This conversation's exchanges: what the person said, and what was really played.

        A repeat or a digest may hold a notice, whose words are a stranger's, so those are left out.
        """
        return tuple(
            (turn.heard, turn.played)
            for turn in self.exchanges
            if turn.played and not self.skills.has(turn.intent, Trait.OFF_RECORD)
        )

    def with_corrected(self, turn: Exchange) -> list[Exchange]:
        """The turn, then the one that it corrected, and so on back."""
        key = turn.done.slots.get(INSTEAD_OF) if turn.done else None
        before = next((t for t in self.exchanges if str(t.id) == key and t.undo), None)
        return [turn, *(self.with_corrected(before) if before else ())]

    def undo_of(self, turn: Exchange) -> Edits:
        """What takes a request back, with all its corrections."""
        undo = Edits()
        for step in self.with_corrected(turn):
            undo = undo.then(step.undo or Edits())
        return undo

    def after(self, edits: Edits) -> "World":
        timers = sorted(edits.on_timers(self.timers), key=lambda timer: timer.due)
        return replace(
            self,
            timers=tuple(timers),
            next_timer_id=max([self.next_timer_id, *(timer.id + 1 for timer in edits.save)]),
            records=edits.on_records(self.records),
        )

    @property
    def _lately(self) -> list[Exchange]:
        latest = reversed(self.exchanges[-_TURNS_IN_MIND:])
        return [turn for turn in latest if self.now.elapsed - turn.at < _SECONDS_IN_MIND]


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
    mentions_timers: tuple[Timer, ...] = ()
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
    undoes: int | None = None
    """The exchange whose changes it takes back."""
    erases: Erasure | None = None
    fault: DialogueError | None = None
    ends_ring: bool = False
    keeps_reply: bool = False
    """The reply in progress goes on; any other plan ends it."""
    tone: Tone | None = None
    orders: tuple[Order, ...] = ()
    """For the player."""

    @property
    def edits(self) -> Edits:
        return Edits(self.save, self.delete, self.keep, self.drop)

    def editing(self, edits: Edits) -> "Plan":
        return replace(self, save=edits.save, delete=edits.delete, keep=edits.keep, drop=edits.drop)


def is_a_guess(request: Request) -> bool:
    """Too unsure of its meaning to destroy anything unasked."""
    return not request.confirmed and request.confidence < _SURE * request.clarity


def own_sentence(request: Request) -> str:
    """Without the requests that are joined on to it."""
    later = request.then.sentence if request.then else ""
    return request.sentence.partition(later)[0] if later else request.sentence


def mentions(said: str | Iterable[str], kind: str, locale: Locale) -> bool:
    """Whether a sentence, or its words, has one of a list in `[vocabulary.dialogue]`."""
    words = locale.plain_words(said) if isinstance(said, str) else said
    return not set(words).isdisjoint(locale.vocabulary("dialogue")[kind])


def saying(phrase: str, **values: object) -> Plan:
    return Plan(say=(Act(phrase, values),))


def refusing(phrase: str, **values: object) -> Plan:
    return Plan(say=(Act(phrase, values),), unable=True)


def asking(wanted: Wanted, about: Request, phrase: str, **values: object) -> Plan:
    return Plan(say=(Act(phrase, values),), asks=Question(wanted, about))


def choice(about: Request, options: Mapping[str, Request], say: Act) -> Plan:
    question = Question(
        Wanted.CHOICE, about, choices=tuple(options), options=tuple(options.values())
    )
    return Plan(say=(say,), asks=question)


def together(plans: Iterable[Plan]) -> Plan:
    """The words and the changes of several, each about a thing of its own."""
    whole = Plan(unable=True)
    for plan in plans:
        whole = replace(
            whole.editing(whole.edits.then(plan.edits)),
            say=(*whole.say, *plan.say),
            mentions_timers=(*whole.mentions_timers, *plan.mentions_timers),
            unable=whole.unable and plan.unable,
        )
    return whole


def failing(fault: DialogueError) -> Plan:
    return Plan(say=(Act(fault.phrase),), unable=True, fault=fault)
