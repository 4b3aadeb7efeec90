"""Reads days from words: "Mondays and Fridays", "the 3rd of May", "in two months"."""

from typing import Any

from lyra_voice.core.meaning import Unit
from lyra_voice.locale.en.clocks import Part
from lyra_voice.locale.en.lengths import length
from lyra_voice.locale.en.numbers import below_a_hundred, number, ordinal
from lyra_voice.locale.loading import tables_of
from lyra_voice.text.words import Keys, Phrases, Read, at, skip

_WORDS = tables_of("en")["times"]
_NUMBERS = tables_of("en")["numbers"]
_WHICH_MONTH = Phrases(_WORDS["which_month"])
_KINDS_OF_DAY = Phrases(_WORDS["kinds_of_day"])
_END_OF = Phrases(_WORDS["end_of"])
_COUNTED_FROM = Phrases(_WORDS["counted_from"])
_MEASURES = frozenset({*_NUMBERS["units"], *_WORDS["spans"], *(f"{s}'s" for s in _WORDS["spans"])})
_LONGEST_SPAN = 6  # words, up to its first unit
_MINUTE = 60
_MOST = 36_600  # of any unit

Span = tuple[int, int, Unit]
"""Where it ends, how many, and of what."""


def weekday_of(key: str) -> int | None:
    names: list[str] = _WORDS["weekdays"]
    name = key.removesuffix("s").removesuffix("'")
    return names.index(name) if name in names else None


def weekdays(keys: Keys, position: int) -> Part | None:
    if (
        at(keys, position) == _WORDS["last"]
        and (past := weekday_of(at(keys, position + 1))) is not None
    ):
        return position + 2, {"weekday": past, "days_ahead": -7}
    start = end = skip(keys, position, *_WORDS["every"])
    days: list[int] = []
    while True:
        link = at(keys, end) if days and at(keys, end) in _WORDS["and"] + _WORDS["through"] else ""
        end_of_link = skip(keys, end + 1, _WORDS["on"]) if link else end
        if (day := weekday_of(at(keys, end_of_link))) is None:
            break
        if (
            link in _WORDS["through"]
            and at(keys, start - 1) in _WORDS["every"]
            and link == _WORDS["until"]
        ):
            break  # "every Monday until Friday" has an end, and no range
        if link in _WORDS["through"]:
            days += [(days[-1] + n) % 7 for n in range(1, (day - days[-1]) % 7)]
        days, end = [*days, day], end_of_link + 1
    if not days:
        return None
    recurs = (
        start > position
        or len(days) > 1
        or keys[start].removesuffix("'s") not in _WORDS["weekdays"]
    )
    if at(keys, position - 1) == _WORDS["next"] and not recurs:
        return end, {"weekday": days[0], "is_next": True}
    if not recurs and at(keys, end) == _WORDS["week"]:
        return end + 1, {"weekday": days[0], "days_ahead": 7}  # "Friday week"
    return end, {"repeats": days} if recurs else {"weekday": days[0]}


def date(keys: Keys, position: int) -> Part | None:
    if month := _WORDS["months"].get(at(keys, position)):
        day_at = skip(keys, position + 1, _WORDS["the"])
        day = ordinal(keys, day_at) or below_a_hundred(keys, day_at)
        found: Part | None = (day.end, {"month": month}) if day else None
    elif day := ordinal(keys, position) or below_a_hundred(keys, position):
        is_ordinal = ordinal(keys, position) is not None
        found = _month(keys, skip(keys, day.end, _WORDS["day"]) if is_ordinal else day.end)
        if found and "month" not in found[1] and not is_ordinal:
            found = None
        is_a_date = keys[position][0].isdigit() or at(keys, day.end) in ("", *_WORDS["after_day"])
        before = at(keys, position - 1)
        is_listed = before in _WORDS["and"] and position > 1 and ordinal(keys, position - 2)
        if not found and is_ordinal and is_a_date and (before in _WORDS["before_day"] or is_listed):
            found = day.end, {}
    if not (day and found) or not 1 <= day.value <= 31:  # a skill says that February has no 30th
        return None
    end, part = found[0], found[1] | {"day": int(day.value)}
    if "month" in part and (year := _year(keys, end)):
        return year.end, part | {"year": int(year.value)}
    return end, part


def place_in_month(keys: Keys, position: int) -> Part | None:
    """As in "the last Friday of the month", "every first Monday" and "the end of June"."""
    if (end := _END_OF.skip(keys, position)) > position:
        month = _month(keys, end)
        return month and (month[0], month[1] | {"place": -1})
    start = skip(keys, position, *_WORDS["every"])
    nth = Read(-1, start + 1) if at(keys, start) in _WORDS["lasts"] else ordinal(keys, start)
    if not nth or nth.value > 4:
        return None
    part: dict[str, Any] = {"place": int(nth.value)}
    if at(keys, nth.end) in _WORDS["and"]:  # "the first and third Monday"
        other = place_in_month(keys, skip(keys, nth.end + 1, _WORDS["the"]))
        return other and (
            other[0],
            other[1] | part | {"also": [other[1], *other[1].get("also", ())]},
        )
    if (weekday := weekday_of(at(keys, nth.end))) is not None:
        end, part["weekday"] = nth.end + 1, weekday
    elif (end := _KINDS_OF_DAY.skip(keys, nth.end)) > nth.end:
        part |= _WORDS["kinds_of_day"][" ".join(keys[nth.end : end])]
    else:
        return None
    month = _month(keys, end)
    if start > position and (month or abs(nth.value) == 1):  # "every second Friday" is fortnightly
        end, which = month or (end, {})
        return end, part | which | {"unit": Unit.YEAR if "month" in which else Unit.MONTH}
    if month and part.keys() > {"place"} and month[1] == {"any_month": True}:
        return month[0], part | {"unit": Unit.MONTH}
    return month and (month[0], part | month[1])


def days_away(keys: Keys, position: int) -> Part | None:
    start = skip(keys, position, _WORDS["in"])
    if not (found := span(keys, start)) or found[2] is Unit.MINUTE:
        return None
    end, count, unit = found
    after = _COUNTED_FROM.skip(keys, end)
    sign, offset = _WORDS["counted_from"].get(" ".join(keys[end:after]), (1, 0))
    is_counted = after > end or start > position
    if unit in (Unit.MONTH, Unit.YEAR):
        months = sign * count * (12 if unit is Unit.YEAR else 1)
        return (after, {"months_ahead": months}) if is_counted else None
    days = count * (7 if unit is Unit.WEEK else 1)
    day_at = skip(keys, end, *_WORDS["weeks_on"])
    if days % 7 == 0 and (weekday := weekday_of(at(keys, day_at))) is not None:
        return day_at + 1, {"days_ahead": days, "weekday": weekday}  # "a week on Friday"
    return (after, {"days_ahead": sign * days + offset}) if is_counted else None


def span(keys: Keys, position: int, *, count: int | None = None) -> Span | None:
    """Days and more go by the calendar, so "24 hours" is not "a day". `count` may go unsaid."""
    if _MEASURES.isdisjoint(keys[position : position + _LONGEST_SPAN]):
        return None
    start = skip(keys, position, *_NUMBERS["articles"])
    if at(keys, start) in _NUMBERS["rough"]:
        count, start = _NUMBERS["rough"][keys[start]], skip(keys, start + 1, _NUMBERS["of"])
    elif (read := number(keys, position)) and read.value % 1 == 0:
        count, start = int(read.value), skip(keys, read.end, *_NUMBERS["more"])
    elif start > position:
        count = 1
    exact = length(keys, position)
    if count and start == position:  # "the next hour and a half"
        exact = length([_NUMBERS["articles"][0], *keys[position:]], 0)
        exact = exact and Read(exact.value, position + exact.end - 1)
    unit, size = _WORDS["spans"].get(at(keys, start).removesuffix("'s"), (None, 0))
    if (
        at(keys, start + 1) in _WORDS["around_the_hour"]
        and at(keys, start) in _WORDS["parts_of_an_hour"]
    ):
        unit = None  # "a quarter to six"
    if unit and count and count <= _MOST and not (exact and exact.end > start + 1):
        return start + 1, count * size, Unit(unit)
    if not exact or exact.value % _MINUTE or not 0 < exact.value <= _MOST * 86_400:
        return None
    if exact.value % 86_400 == 0 and _NUMBERS["units"].get(keys[exact.end - 1], 0) >= 86_400:
        return exact.end, int(exact.value) // 86_400, Unit.DAY
    return exact.end, int(exact.value) // _MINUTE, Unit.MINUTE


def _month(keys: Keys, position: int) -> Part | None:
    start = skip(keys, position, _WORDS["of"], _WORDS["in"])
    if month := _WORDS["months"].get(at(keys, start)):
        return (start + 1, {"month": month})
    end = _WHICH_MONTH.skip(keys, start)
    return (end, dict(_WORDS["which_month"][" ".join(keys[start:end])])) if end > start else None


def _year(keys: Keys, position: int) -> Read | None:
    year = number(keys, position)
    if year and year.value in (19, 20) and (rest := below_a_hundred(keys, year.end)):
        year = Read(year.value * 100 + rest.value, rest.end)
    return year if year and 1900 <= year.value <= 2200 else None
