"""Reads a time of day from words: "quarter to eight", "half six", "noon"."""

import re
from typing import Any

from lyra_voice.locale.en.numbers import below_a_hundred
from lyra_voice.locale.loading import tables_of
from lyra_voice.text.words import Keys, Phrases, Read, at, skip

_WORDS = tables_of("en")["times"]
_NUMBERS = tables_of("en")["numbers"]
_NAMED = Phrases(_WORDS["named"])
_ON_THE_HOUR = Phrases(_WORDS["on_the_hour"])
_IN_A_ROW = Phrases(_WORDS["in_a_row"])
_FIGURES = re.compile(r"(\d{1,2})[:.]?([0-5]\d)")

Part = tuple[int, dict[str, Any]]
"""Where it ends, and some parts of a `Said`."""


def named(keys: Keys, position: int) -> Part | None:
    end = _NAMED.skip(keys, position)
    return (end, dict(_WORDS["named"][" ".join(keys[position:end])])) if end > position else None


def clock(keys: Keys, position: int) -> Part | None:
    found = _around_the_hour(keys, position) or hour_and_minute(keys, position)
    if found is None or at(keys, position - 1) in _WORDS["coming"]:
        return None
    end, part = found
    if not 0 <= part["hour"] <= 24 or at(keys, end) in _NUMBERS["units"]:
        return None
    if at(keys, end) in _WORDS["spans"] and any(_IN_A_ROW.ends(keys, end + 1)):
        return None
    after = _ON_THE_HOUR.skip(keys, end)
    if after > end or at(keys, position - 1) in _WORDS["before_time"]:
        part["bare"] = False
    return after, part


def _around_the_hour(keys: Keys, position: int) -> Part | None:
    """As in "ten past six", "a quarter to noon" and "half seven"."""
    start = skip(keys, position, *_NUMBERS["articles"])
    share = _WORDS["parts_of_an_hour"].get(at(keys, start))
    minutes = Read(share, start + 1) if share else below_a_hundred(keys, position)
    if not minutes or not 0 < minutes.value < 60:
        return None
    link = skip(keys, minutes.end, *_WORDS["minutes"])
    sign = _WORDS["around_the_hour"].get(at(keys, link))
    # "Seven to eight" is two times, as in "move it from seven to eight".
    if (sign is None and share != 30) or (sign == -1 and minutes.value % 5 and link == minutes.end):
        return None
    hour_at, minute = link + bool(sign), (sign or 1) * int(minutes.value)
    if (noon := named(keys, hour_at)) and "hour" in noon[1]:
        return noon[0], noon[1] | {"minute": minute}
    hour = below_a_hundred(keys, hour_at)
    return (hour.end, {"hour": int(hour.value), "minute": minute}) if hour else None


def hour_and_minute(keys: Keys, position: int) -> Part | None:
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
        if two_figures and minute.value < 60 and not _is_a_list(keys, hour, minute):
            return minute.end, part | {"minute": int(minute.value)}
    minute = below_a_hundred(keys, end + 1) if at(keys, end) in _WORDS["and"] else None
    if minute and minute.value < 60 and at(keys, minute.end) in _WORDS["minutes"]:
        return minute.end + 1, part | {"minute": int(minute.value)}  # "19 and 30 minutes"
    return end, part


def _is_a_list(keys: Keys, hour: Read, then: Read) -> bool:
    """Without its comma, "eight, twelve and four" begins like 8:12."""
    if not hour.value < then.value <= 12 or then.end > hour.end + 1:
        return False
    end = then.end
    while (more := below_a_hundred(keys, end)) and more.value <= 12:
        end = more.end
    last = below_a_hundred(keys, end + 1) if at(keys, end) in _WORDS["and"] else None
    return last is not None and last.value <= 12 and not below_a_hundred(keys, last.end)
