"""Reads a time from words, part by part: "at eight and six every weekday until Friday"."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from lyra_voice.core.meaning import Unit
from lyra_voice.locale.en import clocks, days, repeats
from lyra_voice.locale.en.clocks import Part
from lyra_voice.locale.loading import tables_of
from lyra_voice.text.times import CLOCK, DAY, LEAD, Said
from lyra_voice.text.words import Keys, Phrases, at, skip

_WORDS = tables_of("en")["times"]
_LINKS = Phrases(_WORDS["links"])
_EXCEPT = Phrases(_WORDS["except"])
_NOR = Phrases([*_WORDS["nor"], *_WORDS["except"]])
_AGAIN = Phrases(_WORDS["again"])
_SINCE = Phrases(_WORDS["since"])
_UNTIL = Phrases(_WORDS["until_words"])
_ONWARDS = Phrases(_WORDS["onwards"])
_INCLUSIVE = Phrases(_WORDS["inclusive"])
_MOST_PARTS = 12

_Reader = Callable[[Keys, int], Part | None]
_PLAIN = (days.place_in_month, days.weekdays, clocks.named, days.date, clocks.clock, days.days_away)
_OPENING = (days.place_in_month, repeats.every, repeats.eve, *_PLAIN[1:], repeats.lead)


def _words_in(table: object) -> Iterator[str]:
    if isinstance(table, str):
        yield from table.split()
    elif isinstance(table, dict | list):
        for part in (*table, *table.values()) if isinstance(table, dict) else table:
            yield from _words_in(part)


_KNOWN = frozenset(_words_in([_WORDS, tables_of("en")["numbers"]]))


def times(
    keys: Keys, position: int, *, bare: bool = False, further: bool = False
) -> Iterator[tuple[int, Said]]:
    """Each reading that starts here, and its end. With `bare`, "seven" alone is a time.

    With `further`, so is what only adds to one: "until Friday", "and again at six".
    """
    said, start, is_open = Said({}), position, False
    if further and (only := _exception(keys, position)):  # the repeat was said before the errand
        yield only[0], Said({"left_out": only[1]})
    for _ in range(_MOST_PARTS):
        is_whole = "hour" in said.parts or not said.recurs
        goes_on = further and position == start and _AGAIN.skip(keys, start) > start
        if another := ("hour" in said.parts or goes_on) and _another_clock(keys, position):
            is_open = _AGAIN.skip(keys, position) == position  # a list has an "and" in it
            position, said = another[0], said.and_at(another[1])
        elif day := further and is_whole and _another_day(keys, position):
            position, said = day[0], said | Said({"also": [day[1]]})
        elif found := _next_part(keys, position, said, _readers(said, further)):
            position, said = found[0], said.then(found[1])
        else:
            return
        if "repeats" in said.parts and (left_out := _exception(keys, position)):
            position = left_out[0]
            kept = [day for day in said.parts["repeats"] if day not in left_out[1]]
            said = Said(said.parts | {"repeats": kept, "except": True})
        parts = said.parts
        # "Evening" and "am" are common words, and "seven" may be any number.
        vague = (
            parts.keys() - {"recurring"} == {"half"} and keys[start] not in _WORDS["before_half"]
        )
        if vague and position == start + 1 and not bare and at(keys, position) != _WORDS["of"]:
            return  # "parents' evening on Friday"
        is_a_number = parts.get("bare") and "half" not in parts and not said.recurs
        if "hour" not in parts and any(clock.get("bare") for clock in parts.get("also", ())):
            is_a_number = "half" not in parts["also"][-1]  # "...to buy eggs and six"
        is_a_list = not is_open or all("half" in c for c in (parts, *parts.get("also", ())))
        if (
            is_a_list
            and _ends_sensibly(said)
            and (further or parts.keys() - LEAD)
            and (bare or not (vague or is_a_number))
        ):
            yield position, said


def _ends_sensibly(said: Said) -> bool:
    """In "to read for twenty minutes every day", those minutes are the errand's."""
    parts = said.parts
    if "lasting" in parts and parts["lasting"][1] is Unit.MINUTE:
        return len(parts) == 1 or parts.get("unit") == Unit.MINUTE
    return "count" not in parts or len(parts) == 1 or said.recurs


def _readers(said: Said, further: bool) -> Sequence[_Reader]:
    if further or said.recurs:
        return (*_OPENING[:2], repeats.hours, _since, _until, repeats.lasting, *_OPENING[2:])
    if "hour" in said.parts:
        return (*_OPENING[:2], _starting, _until, repeats.lasting, *_OPENING[2:])
    return (*_OPENING, _starting)


def _next_part(keys: Keys, position: int, said: Said, readers: Sequence[_Reader]) -> Part | None:
    for _ in range(4):  # "for around about the"
        key = at(keys, position)
        if not (key in _KNOWN or key[:1].isdigit() or days.weekday_of(key) is not None):
            break  # most words, and every reader would say so at far greater cost
        found = (read(keys, position) for read in readers)
        if part := next((part for part in found if part and said.takes(part[1])), None):
            return part
        if (end := _LINKS.skip(keys, position)) == position:
            break
        position = end
    return None


def _another_clock(keys: Keys, position: int) -> Part | None:
    start = _AGAIN.skip(keys, position)
    found = _next_part(keys, start, Said({}), (clocks.named, clocks.clock))
    if not found or found[1].keys() & DAY or "hour" not in found[1]:
        return None
    # "...and one at nine" is another request.
    is_a_pronoun = at(keys, start) == _WORDS["one"] and at(keys, start + 1) in _WORDS["after_one"]
    is_listed = start > position or _LINKS.skip(keys, start) == start
    return found if is_listed and not is_a_pronoun else None


def _another_day(keys: Keys, position: int) -> Part | None:
    if (start := _AGAIN.skip(keys, position)) == position:
        return None
    found = _next_part(
        keys, start, Said({}), (days.weekdays, clocks.named, days.date, repeats.lead)
    )
    is_a_day = found and (found[1].keys() & DAY or found[1] == {"days_after": 1})
    return found if found and is_a_day and "hour" not in found[1] else None


def _bound(keys: Keys, position: int) -> Part | None:
    """The day or the time at which something begins or ends."""
    said, found = Said({}), None
    while part := _next_part(keys, position, said, _PLAIN):
        if "repeats" in part[1] or "unit" in part[1]:
            break
        position, said = part[0], said.then(part[1])
        found = position, said.parts
    return found


def _starting(keys: Keys, position: int) -> Part | None:
    """A plain "from" says where something is moved from, unless an end follows."""
    found = _since(keys, position)
    is_plain = found and keys[position] == _WORDS["from"] and "until" not in found[1]
    return None if found and is_plain and not any(_ONWARDS.ends(keys, found[0] - 1)) else found


def _since(keys: Keys, position: int) -> Part | None:
    if (start := _SINCE.skip(keys, position)) == position:
        return None
    if (several := days.weekdays(keys, start)) and "repeats" in several[1]:
        return several  # "from Monday to Friday"
    if not (found := _bound(keys, start) or _first_of_month(keys, start)):
        return None
    end, part = _ONWARDS.skip(keys, found[0]), _apart("since", found[1])
    is_a_range = "since" in part and at(keys, end) in _WORDS["through"]
    if last := is_a_range and _bound(keys, end + 1):
        return _after_inclusive(keys, *last), part | _apart("until", last[1])
    return end, part


def _until(keys: Keys, position: int) -> Part | None:
    if (start := _UNTIL.skip(keys, position)) == position:
        return None
    if not (found := _bound(keys, start)):
        first = _first_of_month(keys, start)
        return first and (first[0], {"until": first[1] | {"days_after": -1}})
    end, bound = found
    # In "until Friday at eight", eight is when it rings.
    day = _bound(
        keys[: next((n for n in range(start, end) if keys[n] == _WORDS["at"]), end)], start
    )
    end, bound = day if day and day[1].keys() & DAY else found
    return _after_inclusive(keys, end, bound), {"until": bound}


def _first_of_month(keys: Keys, position: int) -> Part | None:
    start = skip(keys, position, _WORDS["in"], _WORDS["from"])
    month = _WORDS["months"].get(at(keys, start))
    return (start + 1, {"month": month, "day": 1}) if month else None


def _after_inclusive(keys: Keys, position: int, last: dict[str, Any]) -> int:
    """The last day counts in any case, so "including Sunday" adds nothing to "until Sunday"."""
    start = _INCLUSIVE.skip(keys, position)
    again = _next_part(keys, start, Said({}), _PLAIN)
    if again and again[1].items() <= last.items():
        end = _INCLUSIVE.skip(keys, again[0])
        return end if start > position or end > again[0] else position
    return position if again else start


def _apart(name: str, parts: dict[str, Any]) -> dict[str, Any]:
    """The day is a bound, and the time of day is the whole's."""
    day = {part: value for part, value in parts.items() if part not in CLOCK}
    return {part: parts[part] for part in parts.keys() & CLOCK} | ({name: day} if day else {})


def _exception(keys: Keys, position: int) -> tuple[int, list[int]] | None:
    """The days that "except on Fridays or at the weekend" leaves out."""
    start = _EXCEPT.skip(keys, position)
    left_out: list[int] = []
    if start > position:
        while found := _days(keys, start):
            position, left_out = found[0], left_out + found[1]
            start = _NOR.skip_all(keys, position)
    return (position, left_out) if left_out else None


def _days(keys: Keys, position: int) -> tuple[int, list[int]] | None:
    if (found := _next_part(keys, position, Said({}), _PLAIN)) is None:
        return None
    end, part = found
    if keys[end - 1] == _WORDS["weekend"]:
        return end, [5, 6]
    if part.keys() == {"weekday"}:
        return end, [part["weekday"]]
    return (end, part["repeats"]) if part.keys() == {"repeats"} else None
