"""What was meant, and what is to be said, apart from any wording."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto


class Naming(Enum):
    """How a sentence used the assistant's name."""

    ABSENT = auto()
    MENTIONED = auto()  # "I asked Lyra yesterday"
    CALLED = auto()


class Form(Enum):
    """The shape of a sentence, which is known even where its intent is not."""

    EMPTY = auto()  # nothing but the name, or "um"
    BACKCHANNEL = auto()  # "mm-hm", "right"
    REQUEST = auto()  # opens like an order or a question
    REMARK = auto()


class Unit(StrEnum):
    """What a repeat is counted in."""

    MINUTE = "minute"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    YEAR = "year"


@dataclass(frozen=True)
class When:
    """A time or a day, with only what was said filled in. A skill sets it against the clock."""

    time: datetime.time | None = None
    either_half: bool = False
    """It was "seven", with no am or pm, so `time` may be twelve hours early."""
    after_noon: bool | None = None
    """It was "pm" or "in the morning", with no `time`."""
    days_ahead: int | None = None
    """0 is today, and -1 yesterday."""
    weekday: int | None = None
    """0 is Monday. "Last Monday" has -7 in `days_ahead` too."""
    day: int | None = None
    month: int | None = None
    year: int | None = None
    repeats: frozenset[int] = frozenset()
    """On these weekdays."""
    is_next: bool = False
    """It was "next Monday", which is not today."""
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    """By the calendar: 1 is next week, or next month."""
    place: int | None = None
    """Which such weekday of the month, or which of its days: 1 is the first, and -1 the last."""
    days_after: int = 0
    minutes_after: int = 0
    """It is so long after the rest, or before it: "two days before the 20th"."""
    at_this_time: bool = False
    """The time of day is now's."""
    also: tuple["When", ...] = ()
    """Further times of the day, or further days. One that names no day has this one's."""
    unit: Unit | None = None
    interval: int = 1
    """It repeats every so many of `unit`."""
    often: int = 1
    """So many times in each: "twice a day"."""
    last: "When | None" = None
    """The time at which it stops for the day: the five of "every hour from nine to five"."""
    since: "When | None" = None
    until: "When | None" = None
    lasting: tuple[int, Unit] | None = None
    count: int | None = None
    """Of rings in all."""


@dataclass(frozen=True)
class Request:
    """One sentence, understood."""

    intent: str | None = None
    seconds: int | None = None
    label: str | None = None
    number: float | None = None
    """A number with no unit, as in the answer "fifteen"."""
    when: When | None = None
    text: str | None = None
    """The free part, in the person's own words: an errand, a fact, a message, a question."""
    items: tuple[str, ...] = ()
    place: str | None = None
    slots: Mapping[str, str] = field(default_factory=dict)
    """Entities that only one skill knows."""
    sentence: str = ""
    """All that was said, as written, without the name."""
    then: "Request | None" = None
    """A second request, joined to this one by "and"."""
    rival: "Request | None" = None
    """The same with another number or time, which the recogniser found nearly as likely."""
    sentiment: float = 0.0
    """From -1 to 1."""
    directed: float | None = None
    """The probability, from the wording alone, that it was said to an assistant."""
    novelty: float | None = None
    """From 0 to 1: how surprising the wording is, once the language loop has been trained."""
    confidence: float = 1.0
    """That both the words and their meaning are right."""
    clarity: float = 1.0
    """The recogniser's part of `confidence`."""
    naming: Naming = Naming.ABSENT
    form: Form = Form.REMARK
    words: tuple[str, ...] = ()
    """Without the name and the politeness."""
    unfinished: bool = False
    too_long: bool = False
    """It has too many words or letters to be read for a request."""
    confirmed: bool = False
    """The person was asked whether they meant it, and said yes."""
    danger: float = 0.0
    """The probability, from the wording alone, that someone needs emergency help."""
    old_when: When | None = None
    """The time that a thing has now: the "tomorrow's" of "move tomorrow's alarm to seven"."""
    sparing: tuple["Request", ...] = ()
    """What is to be left alone: the jam of "clear the list except the jam"."""
    left_over: str = ""
    """Words that change what was asked for, and that nothing has read: "twice a day"."""
    to_another: float = 0.0
    """The probability that it addresses someone else: "sit down, love"."""
    follows: Mapping[str, float] = field(default_factory=dict)
    """The probability that it goes on from a request to each skill, or to "any"."""
    name_said: bool = False
    """What is typed to Lyra, or comes with a wake word, is a call without it."""


@dataclass(frozen=True)
class Act:
    """Something to say: the name of a phrase, and the values that fill it."""

    phrase: str
    values: Mapping[str, object] = field(default_factory=dict)
