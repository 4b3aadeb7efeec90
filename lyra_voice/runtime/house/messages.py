"""What rooms send each other. Anyone on the broker may send anything, so all of it is checked."""

from typing import Annotated, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
)

from lyra_voice.core.limits import printable
from lyra_voice.core.stored.rules import EVERY_DAY, Rule
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.mind.house import Rank

_LONGEST_TEXT = 4000
_MOST_TIMERS = 500
_CENTURY = 100 * 366 * 86_400
MOST_IDS = 10**9

Parsed = TypeVar("Parsed")
Text = Annotated[str, Field(max_length=_LONGEST_TEXT), AfterValidator(printable)]
Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(printable)]
Number = Annotated[float, Field(gt=-1e12, lt=1e12)]
_DIGIT = "[0-9a-zA-Z+/]"
Fingerprint = Annotated[
    str, Field(pattern=f"^({_DIGIT}{{4}}){{0,44}}{_DIGIT}{{2}}(==|{_DIGIT}=|{_DIGIT}{{2}})$")
]


def is_sound(timer: Timer) -> bool:
    """A routine would be carried out, so it is never taken from another room."""
    rule = timer.rule or Rule()
    moments = [at for at in (timer.at, rule.since, rule.until) if at]
    return (
        timer.kind is not Kind.ROUTINE
        and 0 < timer.id < MOST_IDS
        and all(abs(n) < _CENTURY for n in (timer.seconds, timer.due, timer.paused_with or 0))
        and timer.label == (timer.label and printable(timer.label)[:_LONGEST_TEXT])
        and all(at.tzinfo is None and 1971 < at.year < 3000 for at in moments)
        and (timer.rule is None or timer.at is not None)
        and rule.weekdays <= EVERY_DAY
        and 0 < rule.interval < 100_000
        and abs(rule.days_after) < 400
        and (rule.place is None or 0 < abs(rule.place) <= (5 if rule.weekdays else 31))
        and (rule.day is None or 0 < rule.day <= 31)
        and (rule.month is None or 0 < rule.month <= 12)
    )


def _all_sound(timers: tuple[Timer, ...]) -> tuple[Timer, ...]:
    if not all(map(is_sound, timers)):
        raise ValueError("one is no timer")
    return timers


Timers = Annotated[tuple[Timer, ...], Field(max_length=_MOST_TIMERS), AfterValidator(_all_sound)]
"""Each is `due` in so many seconds from now, so that no two clocks need agree."""


class Message(BaseModel):
    """Fields that it does not know are ignored, so that rooms may run different versions."""

    model_config = ConfigDict(frozen=True)

    @property
    def payload(self) -> str:
        return self.model_dump_json()


class Presence(Message):
    room: Name
    hello: bool = False
    """It is new, and the others are to answer with theirs."""
    hears: bool = False
    spoken_to: Number | None = None
    """So many seconds ago. None if it takes no reminders."""
    timers: Timers = ()


class Claim(Message):
    """A room has heard a request. With `taken`, it answers unless another has said so first."""

    type: Literal["claim"] = "claim"
    id: Name
    sender: Name
    fingerprint: Fingerprint
    meaning: int
    """A checksum, too short to tell what it is of."""
    called: bool = False
    leans: bool
    rank: Rank
    clearness: Number
    taken: bool = False


class Bid(Message):
    """How a room stands to another's claim. Without a `rank`, it has no part in that sentence."""

    type: Literal["bid"] = "bid"
    claim: Name
    sender: Name
    rank: Rank | None = None
    clearness: Number = 0.0
    own_voice: bool = False


class Order(Message):
    """For a room's timers. Those that `follow` are to become its own."""

    type: Literal["order"] = "order"
    id: Name
    sender: Annotated[str, Field(pattern="^[0-9a-f]{8}$")]
    save: Timers = ()
    delete: tuple[int, ...] = ()
    follow: Timers = ()


class Receipt(Message):
    type: Literal["receipt"] = "receipt"
    order: Name
    done: bool


class Unwanted(Message):
    """Whatever holds all these words is to be forgotten."""

    type: Literal["unwanted"] = "unwanted"
    salt: Name
    digests: Annotated[frozenset[int], Field(min_length=1)]


class Thing(Message):
    """An item, a note or a fact. A list with no items is an item with no text."""

    kind: Literal["list", "note", "fact"]
    text: Text
    order: Number
    key: Text | None = None
    name: Text | None = None
    """With `key`, its list's."""
    at: Annotated[float, Field(ge=0, lt=1e11)] | None = None


class Removals(Message):
    """A bit for each id of a block, in hexadecimal."""

    gone: Annotated[str, Field(pattern=r"^[0-9a-f]{1,64}$")]
    forgotten: Annotated[str, Field(pattern=r"^[0-9a-f]{1,64}$")]


PRESENCE, THING, REMOVALS = TypeAdapter(Presence), TypeAdapter(Thing), TypeAdapter(Removals)
CONTEST: TypeAdapter[Claim | Bid] = TypeAdapter(Claim | Bid)
ERRAND: TypeAdapter[Order | Receipt | Unwanted] = TypeAdapter(Order | Receipt | Unwanted)


def parsed(shape: TypeAdapter[Parsed], payload: bytes) -> Parsed | None:
    try:
        return shape.validate_json(payload)
    except ValidationError:
        return None
