"""What each slot of a template may hold, and which field of a `Request` it fills."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from lyra_voice.language.grammar.templates import Filled
from lyra_voice.locale.data import english
from lyra_voice.text.lengths import length
from lyra_voice.text.numbers import Read, is_numeric, ordinal, quantity
from lyra_voice.text.sums import next_steps, sums
from lyra_voice.text.times import Said, times
from lyra_voice.text.words import Keys, Word, at, keys_of, listed, phrases, written

_LONGEST_NAME = 4  # words
_LONGEST_ITEMS = 30
_PREFERRED = 0.005
_NAME_COST = 0.9  # of two readings, the one that knows the words for a name is the better

_Reading = tuple[int, float, Any]
_Reader = Callable[[Keys, int], Iterable[_Reading]]


def _value(read: Callable[[Keys, int], Read | None]) -> _Reader:
    def reader(keys: Keys, start: int) -> Iterator[_Reading]:
        if found := read(keys, start):
            yield found.end, 0, found.value

    return reader


def _values(read: Callable[[Keys, int], Iterable[tuple[int, Any]]]) -> _Reader:
    return lambda keys, start: ((end, 0, value) for end, value in read(keys, start))


def _one_of(name: str) -> _Reader:
    return lambda keys, start: ((end, 0, None) for end in phrases(name).ends(keys, start))


def _more(keys: Keys, start: int) -> Iterator[_Reading]:
    """As in "five more minutes"."""
    found = length(keys, start)
    if found and not set(english()["numbers"]["more"]).isdisjoint(keys[start : found.end]):
        yield found.end, -_PREFERRED, found.value


def _day(keys: Keys, start: int) -> Iterator[_Reading]:
    """A day with no time of day."""
    return ((end, 0, said) for end, said in times(keys, start) if "hour" not in said.parts)


def _amount(keys: Keys, start: int) -> Read | None:
    is_one = at(keys, start) in english()["numbers"]["articles"]
    return quantity(keys, start) or (Read(1, start + 1) if is_one else None)


def _unit(keys: Keys, start: int) -> Iterator[_Reading]:
    for end in phrases("measures").ends(keys, phrases("before_measures").skip_all(keys, start)):
        yield end, 0, None
        # "Miles per hour", "feet and inches".
        if at(keys, end) in listed("between_measures"):
            yield from ((last, 0, None) for last in phrases("measures").ends(keys, end + 1))


def _compound(keys: Keys, start: int) -> Iterator[_Reading]:
    """What follows the 5 in "5 feet 10 inches"."""
    for end, _, _ in _unit(keys, start):
        if rest := quantity(keys, end + (at(keys, end) in listed("between_items"))):
            yield rest.end, 0, None
            yield from _unit(keys, rest.end)


def _name(keys: Keys, start: int) -> Iterator[_Reading]:
    """A few words that could name a thing."""
    end = start
    while end < min(start + _LONGEST_NAME, len(keys)):
        if (known := phrases("odd_names").skip(keys, end)) > end:
            end = known
        elif keys[end] in listed("not_names") or is_numeric(keys[end]) or not keys[end].isalpha():
            if not keys[end].endswith("'s") or keys[end] in listed("not_names"):
                return
            end += 1
        else:
            end += 1
        yield end, (end - start) * _NAME_COST, None


def _title(keys: Keys, start: int) -> Iterator[_Reading]:
    """A name that may hold figures and "and": "B and Q", "year 6"."""
    for end in range(start + 1, min(start + _LONGEST_NAME, len(keys)) + 1):
        if keys[end - 1] not in listed("not_names"):
            yield end, end - start, None
        elif end == start + 1 or keys[end - 1] not in listed("between_items"):
            return


def _place(keys: Keys, start: int) -> Iterator[_Reading]:
    for end, cost, _ in _name(keys, start):
        if keys[end - 1] in listed("not_places") or any(times(keys, end - 1)):
            return
        yield end, cost, None
        if at(keys, end) in listed("offsets") and at(keys, end + 1).isdecimal():
            yield end + 2, cost, None  # "UTC+2"
        yield from ((last, cost, None) for last in phrases("after_places").ends(keys, end))


def _text(keys: Keys, start: int) -> Iterator[_Reading]:
    for end in range(start + 1, len(keys) + 1):
        hanging = listed("dangling") if end > start + 1 else listed("not_texts")
        if keys[end - 1] not in hanging:
            yield end, end - start, None


def _items(keys: Keys, start: int) -> Iterator[_Reading]:
    if at(keys, start) not in listed("not_items"):
        for end, cost, _ in _text(keys[: start + _LONGEST_ITEMS], start):
            if phrases("never_in_items").occur_in(keys[max(start, end - 3) : end]):
                return
            yield end, cost, None


def _any(keys: Keys, start: int) -> Iterator[_Reading]:
    return ((end, (end - start) * 1.1, None) for end in range(start, len(keys) + 1))


def _word(keys: Keys, start: int) -> Iterator[_Reading]:
    return (reading for reading in _name(keys, start) if reading[0] == start + 1)


_READERS: dict[str, _Reader] = {
    **dict.fromkeys(("length", "less", "own_length"), _value(length)),
    "more": _more,
    "number": _value(quantity),
    "figure": _value(quantity),
    "amount": _value(_amount),
    "ordinal": _value(ordinal),
    "when": _values(times),
    **dict.fromkeys(("clock", "old_clock"), _values(partial(times, bare=True))),
    **dict.fromkeys(("day", "old_day"), _day),
    "sum": _values(sums),
    "next_step": _values(next_steps),
    **dict.fromkeys(("from", "to"), _unit),
    "compound": _compound,
    **dict.fromkeys(("label", "thing", "stuff", "old"), _name),
    "title": _title,
    "place": _place,
    "room": _one_of("rooms"),
    "holiday": _one_of("holidays"),
    **dict.fromkeys(("text", "fragment"), _text),
    "items": _items,
    "any": _any,
    "word": _word,
}


def reader(slot: str) -> _Reader:
    """Another package's slot takes any words."""
    return _READERS.get(slot, _text)


def fields(filled: Iterable[Filled], words: Sequence[Word]) -> dict[str, Any]:
    """Slots such as {any} and {thing} only have to match."""
    found: dict[str, Any] = {"slots": {}}
    said = old = Said({})
    for slot, start, end, value in filled:
        span = words[start:end]
        match slot:
            case "length" | "more" | "less":
                found["seconds"] = int(-value if slot == "less" else value)
            case "own_length":
                found["slots"]["length"] = str(int(value))
            case "number" | "amount" | "ordinal":
                found["number"] = float(value)
            case "when" | "clock" | "day":
                said |= value
                found["when"] = said.when()
            case "old_clock" | "old_day":
                old |= value
                found["old_when"] = old.when()
            case "old":
                found["slots"][slot] = written(span)
            case "title":
                found["label"] = written(span)
            case "sum" | "next_step":
                found["slots"]["expression"] = value
            case "from" | "to" | "compound":
                found["slots"][slot.replace("compound", "from")] = " ".join(keys_of(span))
            case "label" | "holiday":
                label = " ".join(keys_of(span))
                found["label"] = english()["same_labels"].get(label, label)
            case "text" | "stuff":
                found["text"] = written(span)
            case "place" | "room":
                found["place"] = written(span)
            case "items":
                found["items"] = tuple(split_items(span))
            case _ if slot not in _READERS:
                found["slots"][slot] = written(span)
    return found


def split_items(words: Sequence[Word]) -> Iterator[str]:
    """At commas and "and", but not within "fish and chips" or "ring Jo and Sam"."""
    keys, start = keys_of(words), 0
    for n in range(1, len(words) + 1):
        joins = at(keys, n) in listed("between_items")
        if joins and not words[n].after_a_pause:
            one_chore = keys[start] in listed("chores") and at(keys, n + 1) not in listed("chores")
            joins = not one_chore and phrases("pairs").skip(keys, n - 1) < n
        if n == len(words) or joins or words[n].after_a_pause:
            first = phrases("before_items").skip_all(keys, start)
            if item := written(words[first:n]):
                yield item
            start = min(n + joins, len(words) - 1) if n < len(words) else n
