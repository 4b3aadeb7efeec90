"""What each slot of a template may hold."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from lyra_voice.core.meaning import Unit
from lyra_voice.text.locale import Locale
from lyra_voice.text.sums import Sums
from lyra_voice.text.times import LEAD, Said
from lyra_voice.text.words import Keys, Phrases, Read, at

_LONGEST_NAME = 4  # words
_LONGEST_OCCASION = 6
_LONGEST_ITEMS = 30
_BOUNDS = frozenset({"since", "until", "lasting"})
_PREFERRED = 0.005
_BORROWED = 1.05
_NAME_COST = 0.9  # of two readings, the one that knows the words for a name is the better

Reading = tuple[int, float, Any]
_Reader = Callable[[Keys, int], Iterable[Reading]]


def _value(read: Callable[[Keys, int], Read | None]) -> _Reader:
    def reader(keys: Keys, start: int) -> Iterator[Reading]:
        if found := read(keys, start):
            yield found.end, 0, found.value

    return reader


def _values(read: Callable[[Keys, int], Iterable[tuple[int, Any]]]) -> _Reader:
    return lambda keys, start: ((end, 0, value) for end, value in read(keys, start))


def _one_of(phrases: Phrases) -> _Reader:
    return lambda keys, start: ((end, 0, None) for end in phrases.ends(keys, start))


class SlotReaders:
    def __init__(self, locale: Locale) -> None:
        numerals, sums = locale.numerals, Sums(locale)
        self._numerals, self._numbers = numerals, locale["numbers"]
        self._between_days = locale["times"]["nor"]
        self._states = partial(locale.has_cue, "states")
        self._listed, self._phrases = locale.listed, locale.phrases
        self._possessives = tuple(locale.listed("possessives"))
        self._readers: dict[str, _Reader] = {
            **dict.fromkeys(("length", "less", "own_length"), _value(numerals.length)),
            "more": self._more,
            "number": _value(numerals.quantity),
            "figure": _value(numerals.quantity),
            "amount": _value(self._amount),
            "ordinal": _value(numerals.ordinal),
            **dict.fromkeys(("when", "old_when"), self._times),
            "further": partial(self._times, further=True),
            "bound": self._bound,
            "period": self._period,
            "lead": self._lead,
            "occasion": self._occasion,
            **dict.fromkeys(("clock", "old_clock"), _values(partial(numerals.times, bare=True))),
            **dict.fromkeys(("day", "old_day"), self._day),
            **dict.fromkeys(("hour", "old_hour"), self._hour),
            "sum": _values(sums.whole),
            "next_step": _values(sums.next_steps),
            **dict.fromkeys(("from", "to"), self._unit),
            "compound": self._compound,
            **dict.fromkeys(("label", "thing", "stuff", "old", "who"), self._name),
            "title": self._title,
            "place": self._place,
            "room": _one_of(locale.phrases("rooms")),
            "holiday": _one_of(locale.phrases("holidays")),
            **dict.fromkeys(("text", "fragment"), self._text),
            "fact": self._fact,
            "items": self._items,
            "any": self._any,
            "why": self._why,
            "word": self._word,
        }

    def __getitem__(self, slot: str) -> _Reader:
        """Another package's slot takes any words."""
        return self._readers.get(slot, self._text)

    def _more(self, keys: Keys, start: int) -> Iterator[Reading]:
        """As in "five more minutes"."""
        found = self._numerals.length(keys, start)
        if found and not set(self._numbers["more"]).isdisjoint(keys[start : found.end]):
            yield found.end, -_PREFERRED, found.value

    def _times(self, keys: Keys, start: int, *, further: bool = False) -> Iterator[Reading]:
        """In "put the oven on at five", the errand has the better claim to "on"."""
        cost = _BORROWED * (self._phrases("stray_links").skip(keys, start) > start)
        return (
            (end, cost, said) for end, said in self._numerals.times(keys, start, further=further)
        )

    def _day(self, keys: Keys, start: int) -> Iterator[Reading]:
        """A day with no time of day."""
        return (
            (end, 0, said)
            for end, said in self._numerals.times(keys, start)
            if said.parts.keys().isdisjoint(("hour", "usual_hour"))
        )

    def _hour(self, keys: Keys, start: int) -> Iterator[Reading]:
        """One time on the clock, which is more than a bare number."""
        for end, said in self._numerals.times(keys, start):
            if "hour" in said.parts and "also" not in said.parts:
                yield end, 0, said

    def _bound(self, keys: Keys, start: int) -> Iterator[Reading]:
        """Only the days between which something repeats: "until Friday"."""
        for end, said in self._numerals.times(keys, start, further=True):
            when = said.when()
            if when and said.parts.keys() <= _BOUNDS | {"half"} and said.parts.keys() & _BOUNDS:
                is_short = when.lasting and when.lasting[1] is Unit.MINUTE
                if not (is_short or (when.until and when.until.time)):
                    yield end, -_PREFERRED, said

    def _period(self, keys: Keys, start: int) -> Iterator[Reading]:
        """Several days: "until April", "the next two Fridays", "tomorrow or on Friday"."""
        for end, said in self._numerals.times(keys, start, further=True):
            parts = said.parts.keys()
            if parts & {*_BOUNDS, "count"} and parts <= {*_BOUNDS, "count", "half", "repeats"}:
                yield end, -_PREFERRED, said
        for end, _, first in self._day(keys, start):
            if at(keys, end) in self._between_days:
                for last, _, more in (*self._day(keys, end + 1), *self._period(keys, end + 1)):
                    if more.parts.keys().isdisjoint(_BOUNDS):
                        also = [more.parts, *more.parts.get("also", ())]
                        yield last, _PREFERRED, Said(first.parts | {"also": also})

    def _lead(self, keys: Keys, start: int) -> Iterator[Reading]:
        """Only how long before something: "the day before"."""
        readings = self._numerals.times(keys, start, further=True)
        return (
            (end, 0, said) for end, said in readings if said.parts and said.parts.keys() <= LEAD
        )

    def _amount(self, keys: Keys, start: int) -> Read | None:
        is_one = at(keys, start) in self._numbers["articles"]
        return self._numerals.quantity(keys, start) or (Read(1, start + 1) if is_one else None)

    def _unit(self, keys: Keys, start: int) -> Iterator[Reading]:
        for end in self._phrases("measures").ends(
            keys, self._phrases("before_measures").skip_all(keys, start)
        ):
            yield end, 0, None
            # "Miles per hour", "feet and inches".
            if at(keys, end) in self._listed("between_measures"):
                yield from (
                    (last, 0, None) for last in self._phrases("measures").ends(keys, end + 1)
                )

    def _compound(self, keys: Keys, start: int) -> Iterator[Reading]:
        """What follows the 5 in "5 feet 10 inches"."""
        for end, _, _ in self._unit(keys, start):
            if rest := self._numerals.quantity(
                keys, end + (at(keys, end) in self._listed("between_items"))
            ):
                yield rest.end, 0, None
                yield from self._unit(keys, rest.end)

    def _name(self, keys: Keys, start: int) -> Iterator[Reading]:
        """A few words that could name a thing."""
        end = start
        while end < min(start + _LONGEST_NAME, len(keys)):
            if (known := self._phrases("odd_names").skip(keys, end)) > end:
                end = known
            elif end > start and (link := self._phrases("within_names").skip(keys, end)) > end:
                if not any(self._word(keys[: link + 1], link)):
                    return
                end = link + 1
            elif (
                keys[end] in self._listed("not_names")
                or self._numerals.is_numeric(keys[end])
                or not keys[end].isalpha()
            ):
                if not keys[end].endswith(self._possessives) or keys[end] in self._listed(
                    "not_names"
                ):
                    return
                end += 1
            else:
                end += 1
            yield end, (end - start) * _NAME_COST, None

    def _title(self, keys: Keys, start: int) -> Iterator[Reading]:
        """A name that may hold figures and "and": "B and Q", "year 6"."""
        for end in range(start + 1, min(start + _LONGEST_NAME, len(keys)) + 1):
            if keys[end - 1] not in self._listed("not_names"):
                yield end, end - start, None
            elif end == start + 1 or keys[end - 1] not in self._listed("between_items"):
                return

    def _place(self, keys: Keys, start: int) -> Iterator[Reading]:
        for end, cost, _ in self._name(keys, start):
            if keys[end - 1] in self._listed("not_places") or any(
                self._numerals.times(keys, end - 1)
            ):
                return
            yield end, cost, None
            if at(keys, end) in self._listed("offsets") and at(keys, end + 1).isdecimal():
                yield end + 2, cost, None  # "UTC+2"
            yield from (
                (last, cost, None) for last in self._phrases("after_places").ends(keys, end)
            )

    def _text(self, keys: Keys, start: int) -> Iterator[Reading]:
        for end in range(start + 1, len(keys) + 1):
            hanging = self._listed("dangling") if end > start + 1 else self._listed("not_texts")
            if keys[end - 1] not in hanging:
                yield end, end - start, None

    def _fact(self, keys: Keys, start: int) -> Iterator[Reading]:
        """Words that state something: "the key is with Jo", but not "the milk"."""
        for end, cost, _ in self._text(keys, start):
            if self._states(" ".join(keys[start:end])):
                yield end, cost, None

    def _occasion(self, keys: Keys, start: int) -> Iterator[Reading]:
        """Something that has a time, named without it: "Anna's birthday"."""
        for end, cost, _ in self._text(keys[: start + _LONGEST_OCCASION], start):
            if self._numerals.is_numeric(keys[end - 1]) or keys[end - 1] in self._listed(
                "after_occasions"
            ):
                return
            yield end, cost + _PREFERRED, None

    def _items(self, keys: Keys, start: int) -> Iterator[Reading]:
        if at(keys, start) not in self._listed("not_items"):
            for end, cost, _ in self._text(keys[: start + _LONGEST_ITEMS], start):
                if self._phrases("never_in_items").occur_in(keys[max(start, end - 3) : end]):
                    return
                yield end, cost, None

    def _any(self, keys: Keys, start: int) -> Iterator[Reading]:
        return ((end, (end - start) * 1.1, None) for end in range(start, len(keys) + 1))

    def _why(self, keys: Keys, start: int) -> Iterator[Reading]:
        """A reason before an order. "We should" leads into one, and is no reason."""
        if at(keys, start) in self._listed("remark_starts"):
            for end, cost, _ in self._any(keys, start):
                if end > start + 2 and keys[end - 1] not in self._listed("before_verbs"):
                    yield end, cost, None

    def _word(self, keys: Keys, start: int) -> Iterator[Reading]:
        return (reading for reading in self._name(keys, start) if reading[0] == start + 1)
