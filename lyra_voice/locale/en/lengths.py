"""Reads lengths of time from words: "an hour and a half", "2.5 minutes"."""

import re

from lyra_voice.locale.en.numbers import and_a_fraction, is_numeric, quantity
from lyra_voice.locale.loading import tables_of
from lyra_voice.text.words import Keys, Read, at, skip

_SIXTIETHS = re.compile(r"(\d{1,4}):([0-5]\d)")
_WORDS = tables_of("en")["numbers"]
_UNITS: dict[str, int] = _WORDS["units"]


def length(keys: Keys, position: int) -> Read | None:
    """In seconds. Its terms are in ever smaller units: "1 hour, 5 minutes and 3 seconds"."""
    if list(keys[position : position + 3]) in _WORDS["ordinal_phrases"]:
        return None
    is_a_pronoun = at(keys, position - 1) == _WORDS["also_a_pronoun"] and position > 1
    is_a_pronoun = is_a_pronoun and keys[position - 2] in _WORDS["before_pronoun"]
    if is_numeric(at(keys, position - 1)) and is_numeric(at(keys, position)) and not is_a_pronoun:
        return None  # "one twenty seconds" is not twenty seconds
    total, end, last_unit = 0.0, position, float("inf")
    while amount := _amount(keys, position):
        unit_at = skip(keys, amount.end, *_WORDS["before_unit"])
        unit = _UNITS.get(at(keys, unit_at))
        if unit is None:
            # "1 hour 30" and "2 minutes and 15" leave the next smaller unit unsaid.
            is_last = at(keys, amount.end) in ("", *_WORDS["after_length"])
            if is_last and last_unit in (60, 3600) and 1 < amount.value < 60:
                total, end = total + amount.value * last_unit / 60, amount.end
            break
        if unit >= last_unit:
            break
        total, end, last_unit = total + amount.value * unit, unit_at + 1, unit
        fraction = and_a_fraction(keys, end)
        if fraction and not _names_a_unit(keys, fraction.end):
            total, end = total + fraction.value * unit, fraction.end
        position = skip(keys, end, _WORDS["and"])
    return Read(round(total), end) if last_unit != float("inf") else None


def _names_a_unit(keys: Keys, position: int) -> bool:
    return at(keys, skip(keys, skip(keys, position, _WORDS["of"]), *_WORDS["articles"])) in _UNITS


def _amount(keys: Keys, position: int) -> Read | None:
    """What may stand before a unit: "5", "five and a half", "an", "a couple of"."""
    key = at(keys, position)
    is_extra = at(keys, position + 1) in _WORDS["before_unit"] and at(keys, position + 2) in _UNITS
    if key in _WORDS["articles"] and is_extra:  # "an extra minute"
        return Read(1, position + 1)
    if at(keys, position + 1) in _UNITS:
        if key in _WORDS["articles"]:
            return Read(1, position + 1)
        if key in _WORDS["homophones"]:
            return Read(_WORDS["homophones"][key], position + 1)
        if clock := _SIXTIETHS.fullmatch(key):
            return Read(int(clock[1]) + int(clock[2]) / 60, position + 1)
    position = skip(keys, position, *_WORDS["articles"])
    if at(keys, position) in _WORDS["rough"]:
        return Read(_WORDS["rough"][keys[position]], skip(keys, position + 1, _WORDS["of"]))
    return quantity(keys, position - (key in _WORDS["articles"]))
