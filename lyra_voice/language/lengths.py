"""Reads numbers and lengths of time from words: "an hour and a half", "2.5 minutes"."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from lyra_voice.language.data import english

_DIGITS = re.compile(r"-?\d{1,12}(\.\d{1,12})?|\.\d{1,12}")
_FRACTION = re.compile(r"\b(?:(\d{1,4}) +(?:and +)?)?(\d)[/\N{FRACTION SLASH}]([2-9])\b")
_SIXTIETHS = re.compile(r"\b(\d{1,4}):([0-5]\d)(?=[ -]*(?:min|h))")
_NUMERIC_KINDS = ("names", "fractions", "multipliers")
_WORDS = english()["numbers"]


class Length(NamedTuple):
    seconds: int
    start: int
    end: int


class _Read(NamedTuple):
    value: float
    end: int


def find_length(words: Sequence[str]) -> Length | None:
    """The first length of time, and which words it spans."""
    for start in range(len(words)):
        if list(words[start : start + 3]) in _WORDS["ordinal_phrases"]:
            continue
        if read := _length(words, start):
            negative = start > 0 and words[start - 1] in _WORDS["minus"]
            return Length(
                round(-read.value if negative else read.value), start - negative, read.end
            )
    return None


def whole_number(words: Sequence[str]) -> float | None:
    """The number, if the words are that and nothing else."""
    read = _number(words, 0)
    return read.value if read and read.end == len(words) else None


def is_numeric(word: str) -> bool:
    return word[-1].isdigit() or any(word in _WORDS[kind] for kind in _NUMERIC_KINDS)


def with_decimals(text: str) -> str:
    """Rewrites "1 1/2", "¾" and "2:30 minutes" with a decimal point."""
    text = re.sub(
        "[\N{VULGAR FRACTION ONE QUARTER}-\N{VULGAR FRACTION THREE QUARTERS}]", r" \g<0>", text
    )
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    text = _FRACTION.sub(lambda m: f"{int(m[1] or 0) + int(m[2]) / int(m[3]):f}", text)
    return _SIXTIETHS.sub(lambda m: f"{int(m[1]) + int(m[2]) / 60:f}", text)


def _word(words: Sequence[str], position: int) -> str:
    return words[position] if position < len(words) else ""


def _skip(words: Sequence[str], position: int, *optional: str) -> int:
    return position + (_word(words, position) in optional)


def _length(words: Sequence[str], position: int) -> _Read | None:
    """Terms in ever smaller units: "1 hour, 5 minutes and 3 seconds"."""
    total, end, last_unit = 0.0, position, float("inf")
    while amount := _amount(words, position):
        unit = _WORDS["units"].get(_word(words, amount.end))
        if unit is None:
            # "1 hour 30" and "2 minutes and 15" leave the next smaller unit unsaid.
            is_last = _word(words, amount.end) in ("", *_WORDS["after_length"])
            if is_last and last_unit in (60, 3600) and 1 < amount.value < 60:
                total, end = total + amount.value * last_unit / 60, amount.end
            break
        if unit >= last_unit:
            break
        total, end, last_unit = total + amount.value * unit, amount.end + 1, unit
        fraction = _and_a_fraction(words, end)
        if fraction and not _names_a_unit(words, fraction.end):
            total, end = total + fraction.value * unit, fraction.end
        position = _skip(words, end, _WORDS["and"])
    return _Read(total, end) if last_unit != float("inf") else None


def _names_a_unit(words: Sequence[str], position: int) -> bool:
    position = _skip(words, _skip(words, position, _WORDS["of"]), *_WORDS["articles"])
    return _word(words, position) in _WORDS["units"]


def _amount(words: Sequence[str], position: int) -> _Read | None:
    """What may stand before a unit: "5", "five and a half", "an", "three quarters of an"."""
    word, following = _word(words, position), _word(words, position + 1)
    if following in _WORDS["units"]:
        if word in _WORDS["articles"]:
            return _Read(1, position + 1)
        if word in _WORDS["homophones"]:
            return _Read(_WORDS["homophones"][word], position + 1)
    if fraction := _fraction(words, position):
        end = _skip(words, _skip(words, fraction.end, _WORDS["of"]), *_WORDS["articles"])
        return _Read(fraction.value, end)
    if number := _number(words, position):
        fraction = _and_a_fraction(words, number.end) or _Read(0, number.end)
        return _Read(number.value + fraction.value, _skip(words, fraction.end, _WORDS["of"]))
    return None


def _and_a_fraction(words: Sequence[str], position: int) -> _Read | None:
    return _fraction(words, position + 1) if _word(words, position) == _WORDS["and"] else None


def _fraction(words: Sequence[str], position: int) -> _Read | None:
    count = _number(words, position) or _Read(1, _skip(words, position, *_WORDS["articles"]))
    part = _WORDS["fractions"].get(_word(words, count.end))
    return _Read(count.value * part, count.end + 1) if part else None


def _number(words: Sequence[str], position: int) -> _Read | None:
    if _DIGITS.fullmatch(_word(words, position)):
        return _Read(float(words[position]), position + 1)
    names, multipliers = _WORDS["names"], _WORDS["multipliers"]
    if _word(words, position) in _WORDS["articles"] and _word(words, position + 1) in multipliers:
        read: _Read | None = _Read(1, position + 1)
    else:
        read = _below_a_hundred(words, position)
    if read is None:
        return None
    value, end = read
    if _word(words, end) in multipliers:
        value, end = value * multipliers[words[end]], end + 1
        if rest := _number(words, _skip(words, end, _WORDS["and"])):
            value, end = value + rest.value, rest.end
    if _word(words, end) == _WORDS["point"]:
        place = 0.1
        while names.get(_word(words, end + 1), 10) < 10:
            value, end, place = value + names[words[end + 1]] * place, end + 1, place / 10
        end += place < 0.1
    return _Read(value, end)


def _below_a_hundred(words: Sequence[str], position: int) -> _Read | None:
    value = _WORDS["names"].get(_word(words, position))
    if value is None:
        return None
    ones = _WORDS["names"].get(_word(words, position + 1), 0)
    if value >= 20 and 0 < ones < 10:
        return _Read(value + ones, position + 2)
    return _Read(value, position + 1)
