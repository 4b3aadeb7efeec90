"""Reads numbers from words: "2.5", "a hundred and six", "one and a half", "the twenty first".

Written by hand: of 20 amounts as people say them, text2num 3.1 read 11 and this reads 20. It has no
fractions, nor figures among words ("2 thousand"), and it rewrites text where the grammar needs to
know at which word a number ends.
"""

import re

from lyra_voice.locale.loading import tables_of
from lyra_voice.text.words import Keys, Read, at, skip

_DIGITS = re.compile(r"\d{1,15}(\.\d{1,15})?|\.\d{1,15}")
_ORDINAL = re.compile(r"(\d{1,2})[a-z]{2}")
_WORDS = tables_of("en")["numbers"]
_NAMES: dict[str, int] = _WORDS["names"]
_MULTIPLIERS: dict[str, int] = _WORDS["multipliers"]


def is_numeric(key: str) -> bool:
    return key[-1:].isdigit() or key in _NAMES or key in _MULTIPLIERS or key in _WORDS["fractions"]


def quantity(keys: Keys, position: int) -> Read | None:
    """A number that may have a sign or a fraction: "minus 4", "1 1/2", "three quarters of an"."""
    sign = -1 if at(keys, position) in _WORDS["minus"] else 1
    position += sign < 0
    if part := _fraction(keys, position):
        value, end = part.value, skip(keys, skip(keys, part.end, _WORDS["of"]), *_WORDS["articles"])
    elif whole := number(keys, position):
        part = and_a_fraction(keys, whole.end) or _in_figures(keys, whole.end)
        if part is None:
            return Read(sign * whole.value, whole.end)
        size = _MULTIPLIERS.get(keys[whole.end - 1], 1)  # "a million and a half"
        value, end = whole.value + part.value * (1 if size == 100 else size), part.end
    else:
        return None
    while size := _MULTIPLIERS.get(at(keys, end), 0):  # "two and a half million"
        value, end = value * size, end + 1
    return Read(sign * value, end)


def and_a_fraction(keys: Keys, position: int) -> Read | None:
    return _fraction(keys, position + 1) if at(keys, position) == _WORDS["and"] else None


def number(keys: Keys, position: int) -> Read | None:
    total, end, last = 0.0, position, float("inf")
    while group := _below_a_thousand(keys, position):
        size = _MULTIPLIERS.get(at(keys, group.end), 1)
        if size >= last or (total and group.value * size >= last):
            break
        total, end, last = total + group.value * size, group.end + (size > 1), size
        position = skip(keys, end, _WORDS["and"])
        if size == 1 or _fraction_word(keys, position):
            break
    return Read(total, end) if last != float("inf") else None


def below_a_hundred(keys: Keys, position: int) -> Read | None:
    """A whole number, as on a clock or a calendar."""
    key = at(keys, position)
    if key.isdecimal() and len(key) <= 2:
        return Read(int(key), position + 1)
    if (value := _NAMES.get(key)) is None:
        return None
    ones = _NAMES.get(at(keys, position + 1), 0)
    if value >= 20 and 0 < ones < 10:
        return Read(value + ones, position + 2)
    return Read(value, position + 1)


def ordinal(keys: Keys, position: int) -> Read | None:
    key, names = at(keys, position), _WORDS["ordinals"]
    if figures := _ORDINAL.fullmatch(key):
        return Read(int(figures[1]), position + 1)
    if _NAMES.get(key, 0) >= 20 and names.get(at(keys, position + 1), 10) < 10:
        return Read(_NAMES[key] + names[keys[position + 1]], position + 2)
    return Read(names[key], position + 1) if key in names else None


def _below_a_thousand(keys: Keys, position: int) -> Read | None:
    key = at(keys, position)
    if _DIGITS.fullmatch(key):
        read: Read | None = Read(float(key), position + 1)
    elif key in _WORDS["articles"] and at(keys, position + 1) in _MULTIPLIERS:
        read = Read(1, position + 1)
    elif key in _MULTIPLIERS and not is_numeric(at(keys, position - 1)):
        read = Read(1, position)
    elif key == _WORDS["point"] and at(keys, position + 1) in _NAMES:
        read = Read(0, position)
    else:
        read = below_a_hundred(keys, position)
    if read is None:
        return None
    value, end = read
    if _MULTIPLIERS.get(at(keys, end)) == 100:
        value, end = value * 100, end + 1
        if rest := below_a_hundred(keys, skip(keys, end, _WORDS["and"])):
            value, end = value + rest.value, rest.end
    if at(keys, end) == _WORDS["point"]:
        digits = ""
        while (digit := below_a_hundred(keys, end + 1)) and len(digits) < 15:
            digits, end = digits + str(digit.value), digit.end - 1
        value, end = value + float(f"0.{digits}"), end + bool(digits)
    return Read(value, end) if end > position or key in _MULTIPLIERS else None


def _fraction_word(keys: Keys, position: int) -> bool:
    return at(keys, position + 1) in _WORDS["fractions"]


def _fraction(keys: Keys, position: int) -> Read | None:
    if figures := _in_figures(keys, position):
        return figures
    count = below_a_hundred(keys, position) or Read(1, skip(keys, position, *_WORDS["articles"]))
    key = at(keys, count.end)
    # "Third" alone is a place in a row.
    if key not in _WORDS["fractions"] or (count.end == position and key in _WORDS["ordinals"]):
        return None
    if key in _WORDS["ordinals"] and count.value >= 20:
        return None  # "the twenty sixth"
    return Read(count.value / _WORDS["fractions"][key], count.end + 1)


def _in_figures(keys: Keys, position: int) -> Read | None:
    above, line, below = (at(keys, position + n) for n in range(3))
    if line == "/" and re.fullmatch(r"\d/[1-9]\d?", f"{above}/{below}"):
        return Read(int(above) / int(below), position + 3)
    return None
