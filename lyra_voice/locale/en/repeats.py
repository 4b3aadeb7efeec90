"""Reads how often, for how long and how far ahead: "every other week", "two days before"."""

from typing import Any

from lyra_voice.core.meaning import Unit
from lyra_voice.locale.en.clocks import Part, hour_and_minute, named
from lyra_voice.locale.en.days import date, span, weekdays
from lyra_voice.locale.en.numbers import below_a_hundred, ordinal
from lyra_voice.locale.loading import tables_of
from lyra_voice.text.words import Keys, Phrases, Read, at, skip

_WORDS = tables_of("en")["times"]
_NUMBERS = tables_of("en")["numbers"]
_EVERY = Phrases(_WORDS["intervals"])
_FOR = Phrases(_WORDS["lasting"])
_AND_NEXT = Phrases(_WORDS["and_the_next"])
_IN_A_ROW = Phrases(_WORDS["in_a_row"])
_WHOLE_MONTH = Phrases(_WORDS["whole_month"])
_LEADS = Phrases(_WORDS["leads"])
_ANCHORS = Phrases(_WORDS["anchors"])
_LINKS = Phrases(_WORDS["links"])
_EVERY_DAY = list(range(7))


def every(keys: Keys, position: int) -> Part | None:
    if (start := _EVERY.skip(keys, position)) == position:
        return _so_many_times(keys, position)
    times = _WORDS["intervals"][" ".join(keys[position:start])]
    if times == 1 and (dated := date(keys, start) or named(keys, start)) and "day" in dated[1]:
        is_a_count = span(keys, start + 1, count=1) or weekdays(keys, start + 1)
        if not is_a_count:  # "every Christmas Eve", but not "every 2nd week"
            return dated[0], {"unit": Unit.YEAR if "month" in dated[1] else Unit.MONTH} | dated[1]
    if nth := ordinal(keys, start):
        times, start = int(nth.value), nth.end
    if times > 1 and (days := weekdays(keys, start)):
        repeats = days[1].get("repeats") or [days[1]["weekday"]]
        return days[0], {"repeats": repeats, "unit": Unit.WEEK, "interval": times}
    if times > 1 and at(keys, start) == _WORDS["weekend"]:
        return start + 1, {"repeats": [5, 6], "unit": Unit.WEEK, "interval": times}
    if not times or not (found := span(keys, start, count=1)):
        return None
    end, count, unit = found
    half = (named(keys, end - 1) or (0, {}))[1].get("half")  # "every other night"
    part: dict[str, Any] = {"unit": unit, "interval": times * count}
    if unit is Unit.DAY and times * count == 1:
        part = {"repeats": _EVERY_DAY}
    return end, part | ({"half": half} if half else {})


def lasting(keys: Keys, position: int) -> Part | None:
    """As in "for the next seven days" and "five times"."""
    if (start := _AND_NEXT.skip(keys, position)) > position:  # "tonight and the next two nights"
        more = _coming(keys, start)
        if not (more and "lasting" in more[1]):
            return None
        count, unit = more[1]["lasting"]
        return more[0], more[1] | {"lasting": (count + 1, unit)}
    start = _WHOLE_MONTH.skip(keys, position)
    if (
        start > position
        and (month := _WORDS["months"].get(at(keys, start)))
        and not date(keys, start)
    ):
        first, last = {"month": month, "day": 1}, {"month": month, "place": -1}
        return start + 1, {"since": first, "until": last}
    start = _FOR.skip(keys, position)
    if found_coming := _coming(keys, start):
        return found_coming
    is_counted = start > position + 1  # "for the next week", but not "for quarter past"
    if found := start > position and span(keys, start, count=1 if is_counted else None):
        return found[0], {"lasting": found[1:]}
    times = _times(keys, start)
    return times and (times.end, {"count": int(times.value)})


def _coming(keys: Keys, position: int) -> Part | None:
    """So many days, after "the next" or before "in a row": "three Saturdays", "five nights"."""
    if not (count := _how_many(keys, position)):
        return None
    named_end, days = weekdays(keys, count.end) or named(keys, count.end) or (count.end + 1, {})
    end = _IN_A_ROW.skip(keys, named_end)
    if end == named_end and at(keys, position - 1) not in _WORDS["coming"]:
        return None
    if "repeats" in days and "unit" not in days:
        is_weeks = len(days["repeats"]) == 1 or keys[named_end - 1].startswith(_WORDS["weekend"])
        number = int(count.value)
        return end, days | ({"lasting": (number, Unit.WEEK)} if is_weeks else {"count": number})
    if not (found := span(keys, position)):
        return None
    return _IN_A_ROW.skip(keys, found[0]), {"lasting": found[1:]} | (
        {"half": days["half"]} if "half" in days else {}
    )


def _how_many(keys: Keys, position: int) -> Read | None:
    if rough := _NUMBERS["rough"].get(at(keys, position)):
        return Read(rough, skip(keys, position + 1, _NUMBERS["of"]))
    read = below_a_hundred(keys, position)
    return read if read and read.value else None


def lead(keys: Keys, position: int) -> Part | None:
    is_the = at(keys, position - 1) == _WORDS["the"]
    if not (found := span(keys, position, count=1 if is_the else None)):
        return None
    start, count, unit = found
    if (end := _LEADS.skip(keys, start)) == start or unit is Unit.YEAR:
        return None
    count *= _WORDS["leads"][" ".join(keys[start:end])]
    end = _ANCHORS.skip(keys, end) if at(keys, end + 1) in ("", *_WORDS["after_anchor"]) else end
    if unit is Unit.MINUTE:
        return end, {"minutes_after": count}
    half = (named(keys, start - 1) or (0, {}))[1].get("half")  # "the night before"
    days = count * {Unit.DAY: 1, Unit.WEEK: 7, Unit.MONTH: 30}[unit]
    return end, {"days_after": days} | ({"lead_half": half} if half else {})


def eve(keys: Keys, position: int) -> Part | None:
    """ "The night before", whose "night" is no time of day by itself."""
    found = lead(keys, position) if at(keys, position + 1) in _WORDS["leads"] else None
    return found if found and "lead_half" in found[1] else None


def hours(keys: Keys, position: int) -> Part | None:
    """As in "from nine to five" and "between 8 am and noon"."""
    joints = _WORDS["ranges"].get(at(keys, position), ())
    if (
        not (first := joints and _plain_clock(keys, position + 1))
        or at(keys, first[0]) not in joints
    ):
        return None
    last = _plain_clock(keys, first[0] + 1)
    return last and (last[0], first[1] | {"last": last[1]})


def _plain_clock(keys: Keys, position: int) -> Part | None:
    """Here "ten to four" is two times."""
    found = hour_and_minute(keys, position) or named(keys, position)
    if not found or not 0 <= found[1].get("hour", -1) <= 24:
        return None
    end, part = skip(keys, found[0], _WORDS["on_the_hour"][0]), found[1] | {"bare": False}
    half = named(keys, _LINKS.skip(keys, end))
    return (half[0], part | half[1]) if half and half[1].keys() == {"half"} else (end, part)


def _so_many_times(keys: Keys, position: int) -> Part | None:
    """As in "twice a day" and "once a fortnight"."""
    if not (times := _times(keys, position)):
        return None
    start = skip(keys, times.end, *_WORDS["per"])
    if start > times.end and (found := span(keys, start, count=1)):
        end, count, unit = found
        part: dict[str, Any] = {"unit": unit, "interval": count}
        part = {"repeats": _EVERY_DAY} if (unit, count) == (Unit.DAY, 1) else part
    elif (word := named(keys, times.end)) and word[1].keys() & {"unit", "repeats", "days_ahead"}:
        end, part = word  # "twice daily", "three times tomorrow"
    else:
        return None
    return end, part | {"often": int(times.value)}


def _times(keys: Keys, position: int) -> Read | None:
    if count := _WORDS["how_many_times"].get(at(keys, position)):
        return Read(count, position + 1)
    read = below_a_hundred(keys, position)
    is_counted = read and read.value and at(keys, read.end) == _WORDS["times"]
    return Read(read.value, read.end + 1) if read and is_counted else None
