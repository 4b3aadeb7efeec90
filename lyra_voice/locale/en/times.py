"""Reads times and days from words: "quarter to eight", "every weekday", "the 3rd of May"."""

import re
from collections.abc import Iterator
from typing import Any

from lyra_voice.locale.en.lengths import length
from lyra_voice.locale.en.numbers import below_a_hundred, number, ordinal
from lyra_voice.locale.loading import tables_of
from lyra_voice.text.times import Said
from lyra_voice.text.words import Keys, Phrases, Read, at, skip

_WORDS = tables_of("en")["times"]
_NUMBERS = tables_of("en")["numbers"]
_NAMED = Phrases(_WORDS["named"])
_LINKS = Phrases(_WORDS["links"])
_ON_THE_HOUR = Phrases(_WORDS["on_the_hour"])
_EXCEPT = Phrases(_WORDS["except"])
_NOR = Phrases([*_WORDS["nor"], *_WORDS["except"]])
_FIGURES = re.compile(r"(\d{1,2})[:.]?([0-5]\d)")
_DAY = 86400
_MOST_PARTS = 6

_Part = tuple[int, dict[str, Any]]


def times(keys: Keys, position: int, *, bare: bool = False) -> Iterator[tuple[int, Said]]:
    """Each reading that starts here, and its end. With `bare`, "seven" alone is a time."""
    said: dict[str, Any] = {}
    start = position
    for _ in range(_MOST_PARTS):
        if (found := _next_part(keys, position, said)) is None:
            return
        position, part = found
        said = (Said(said) | Said(part)).parts
        if "repeats" in said and (left_out := _exception(keys, position)):
            position = left_out[0]
            days = [day for day in said["repeats"] if day not in left_out[1]]
            said = said | {"repeats": days, "except": True}
        # "Evening" and "am" are common words, and "seven" may be any number.
        vague = said.keys() == {"half"} and keys[start] not in _WORDS["before_half"]
        if bare or not (vague or (said.get("bare") and "half" not in said)):
            yield position, Said(said)


def _next_part(keys: Keys, position: int, said: dict[str, Any]) -> _Part | None:
    for _ in range(4):  # "for around about the"
        for read in (_weekdays, _named, _date, _clock, _days_away):
            found = read(keys, position)
            if found and all(
                said.get(name, value) == value or name in ("repeats", "half")
                for name, value in found[1].items()
            ):
                return found
        if (end := _LINKS.skip(keys, position)) == position:
            break
        position = end
    return None


def _exception(keys: Keys, position: int) -> tuple[int, list[int]] | None:
    """The days that "except on Fridays or at the weekend" leaves out."""
    start = _EXCEPT.skip(keys, position)
    days: list[int] = []
    if start > position:
        while found := _days(keys, start):
            position, days = found[0], days + found[1]
            start = _NOR.skip_all(keys, position)
    return (position, days) if days else None


def _days(keys: Keys, position: int) -> tuple[int, list[int]] | None:
    if (found := _next_part(keys, position, {})) is None:
        return None
    end, part = found
    if keys[end - 1] == _WORDS["weekend"]:
        return end, [5, 6]
    if part.keys() == {"weekday"}:
        return end, [part["weekday"]]
    return (end, part["repeats"]) if part.keys() == {"repeats"} else None


def _named(keys: Keys, position: int) -> _Part | None:
    end = _NAMED.skip(keys, position)
    return (end, dict(_WORDS["named"][" ".join(keys[position:end])])) if end > position else None


def weekday_of(key: str) -> int | None:
    names: list[str] = _WORDS["weekdays"]
    name = key.removesuffix("s").removesuffix("'")
    return names.index(name) if name in names else None


def _weekdays(keys: Keys, position: int) -> _Part | None:
    if (
        at(keys, position) == _WORDS["last"]
        and (past := weekday_of(at(keys, position + 1))) is not None
    ):
        return position + 2, {"weekday": past, "days_ahead": -7}
    start = end = skip(keys, position, *_WORDS["every"])
    days: list[int] = []
    while True:
        link = at(keys, end) if days and at(keys, end) in _WORDS["and"] + _WORDS["through"] else ""
        if (day := weekday_of(at(keys, end + bool(link)))) is None:
            break
        if link in _WORDS["through"]:
            days += [(days[-1] + n) % 7 for n in range(1, (day - days[-1]) % 7)]
        days, end = [*days, day], end + bool(link) + 1
    if not days:
        return None
    recurs = (
        start > position
        or len(days) > 1
        or keys[start].removesuffix("'s") not in _WORDS["weekdays"]
    )
    return end, {"repeats": days} if recurs else {"weekday": days[0]}


def _date(keys: Keys, position: int) -> _Part | None:
    months = _WORDS["months"]
    if month := months.get(at(keys, position)):
        day_at = skip(keys, position + 1, _WORDS["the"])
        day = ordinal(keys, day_at) or below_a_hundred(keys, day_at)
        end = day.end if day else position
    elif day := ordinal(keys, position) or below_a_hundred(keys, position):
        month_at = skip(keys, day.end, _WORDS["of"])
        month = months.get(at(keys, month_at))
        end = month_at + 1 if month else day.end
        alone = ordinal(keys, position) and at(keys, position - 1) == _WORDS["the"]
        if not month and not (alone and at(keys, end) in ("", *_WORDS["after_day"])):
            return None
    if not day or not 1 <= day.value <= 31:  # a skill says that February has no 30th
        return None
    part = {"day": int(day.value)} | ({"month": month} if month else {})
    if month and (year := _year(keys, end)):
        return year.end, part | {"year": int(year.value)}
    return end, part


def _year(keys: Keys, position: int) -> Read | None:
    year = number(keys, position)
    if year and year.value in (19, 20) and (rest := below_a_hundred(keys, year.end)):
        year = Read(year.value * 100 + rest.value, rest.end)
    return year if year and 1900 <= year.value <= 2200 else None


def _days_away(keys: Keys, position: int) -> _Part | None:
    start = skip(keys, position, _WORDS["in"])
    span = length(keys, start)
    if not span or span.value % _DAY or not 0 < span.value <= 36600 * _DAY:
        return None
    days = int(span.value // _DAY)
    for phrase, (sign, offset) in _WORDS["counted_from"].items():
        if " ".join(keys[span.end : span.end + len(phrase.split())]) == phrase:
            return span.end + len(phrase.split()), {"days_ahead": sign * days + offset}
    day_at = skip(keys, span.end, *_WORDS["weeks_on"])
    if days % 7 == 0 and (weekday := weekday_of(at(keys, day_at))) is not None:
        return day_at + 1, {"days_ahead": days, "weekday": weekday}  # "a week on Friday"
    return (span.end, {"days_ahead": days}) if start > position else None


def _clock(keys: Keys, position: int) -> _Part | None:
    found = _around_the_hour(keys, position) or _hour_and_minute(keys, position)
    if found is None:
        return None
    end, part = found
    if not 0 <= part["hour"] <= 24 or at(keys, end) in _NUMBERS["units"]:
        return None
    after = _ON_THE_HOUR.skip(keys, end)
    if after > end or at(keys, position - 1) in _WORDS["before_time"]:
        part["bare"] = False
    return after, part


def _around_the_hour(keys: Keys, position: int) -> _Part | None:
    """As in "ten past six", "a quarter to noon" and "half seven"."""
    start = skip(keys, position, *_NUMBERS["articles"])
    named = _WORDS["parts_of_an_hour"].get(at(keys, start))
    minutes = Read(named, start + 1) if named else below_a_hundred(keys, position)
    if not minutes or not 0 < minutes.value < 60:
        return None
    link = skip(keys, minutes.end, *_WORDS["minutes"])
    sign = _WORDS["around_the_hour"].get(at(keys, link))
    # "Seven to eight" is two times, as in "move it from seven to eight".
    if (sign is None and named != 30) or (sign == -1 and minutes.value % 5 and link == minutes.end):
        return None
    hour_at, minute = link + bool(sign), (sign or 1) * int(minutes.value)
    if (noon := _named(keys, hour_at)) and "hour" in noon[1]:
        return noon[0], noon[1] | {"minute": minute}
    hour = below_a_hundred(keys, hour_at)
    return (hour.end, {"hour": int(hour.value), "minute": minute}) if hour else None


def _hour_and_minute(keys: Keys, position: int) -> _Part | None:
    key = at(keys, position)
    if figures := _FIGURES.fullmatch(key):
        part = {"hour": int(figures[1]), "minute": int(figures[2]), "bare": ":" not in key}
        return position + 1, part | ({"half": "am"} if key[0] == "0" else {})
    if (hour := below_a_hundred(keys, position)) is None:
        return None
    part, end = {"hour": int(hour.value), "bare": True}, hour.end
    minute_at = skip(keys, end, *_WORDS["before_minutes"])
    if at(keys, end) == _WORDS["hundred"]:
        return end + 1, part | ({"half": "am"} if hour.value < 12 else {})
    if minute := below_a_hundred(keys, minute_at):
        two_figures = minute.value >= 10 or minute_at > end or len(keys[minute_at]) == 2
        if two_figures and minute.value < 60:
            return minute.end, part | {"minute": int(minute.value)}
    return end, part
