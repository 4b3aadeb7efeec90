"""Units of measure, by the names that people give them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from lyra_voice.text.vocabulary import plain_words, singular, vocabulary

_WORDS = vocabulary("units")
_UNITS: Mapping[str, Mapping[str, Any]] = _WORDS["units"]
US, IMPERIAL = _WORDS["systems"]["us"], _WORDS["systems"]["imperial"]


@dataclass(frozen=True)
class Unit:
    id: str
    system: str | None = None
    """`US` or `IMPERIAL`, where that was said or has to be."""

    @property
    def has_two_sizes(self) -> bool:
        return "imperial" in _UNITS[self.id]

    @property
    def is_temperature(self) -> bool:
        return self.id in ("degC", "degF", "kelvin")

    @property
    def for_pint(self) -> str:
        return str(_UNITS[self.id]["imperial"]) if self.system == IMPERIAL else self.id

    @property
    def usual_target(self) -> "Unit":
        return Unit(_UNITS[self.id]["usual"])

    @property
    def smaller(self) -> "tuple[Unit, int] | None":
        """The unit of its remainder, and how many of that make one."""
        smaller = _WORDS["smaller"].get(self.id)
        return (Unit(smaller[0]), smaller[1]) if smaller else None

    def beside(self, other: "Unit") -> "Unit":
        is_fluid = self.id == "ounce" and other.id in _WORDS["volumes"]
        return Unit("fluid_ounce") if is_fluid else self

    def within(self, system: str) -> "Unit":
        if self.system or not (self.has_two_sizes or "us" in _UNITS[self.id]):
            return self
        return replace(self, system=system if self.has_two_sizes else US)

    def name(self, *, one: bool = False) -> str:
        names = _UNITS[self.id]
        name = names["one"] if one else names.get("many", f"{names['one']}s")
        return f"{self.system} {name}" if self.system else str(name)


def _key(words: list[str]) -> tuple[str, ...]:
    return tuple(singular(word) for word in words if word not in _WORDS["ignored"])


def _names() -> Iterator[tuple[tuple[str, ...], str]]:
    for unit, names in _UNITS.items():
        for name in (names["one"], Unit(unit).name(), *names.get("also", ())):
            yield _key(plain_words(name)), unit


_BY_NAME = dict(_names())
_LONGEST_NAME = max(map(len, _BY_NAME))


def is_blank(said: str) -> bool:
    """As "degrees" is, with no scale."""
    return not _key(plain_words(said))


def is_money(said: str) -> bool:
    return any(singular(word) in _WORDS["money"] for word in plain_words(said))


def terms_in(said: str) -> list[tuple[float | None, Unit]]:
    """The units of "stone 4 pounds", each with the number before it. Empty if one is unknown."""
    terms: list[tuple[float | None, Unit]] = []
    pieces = re.split(r"(\d+(?:\.\d+)?)", said)
    for number, piece in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        words, system = plain_words(piece), None
        for word in set(words) & _WORDS["systems"].keys():
            system = _WORDS["systems"][word]
            words.remove(word)
        rest = _key(words)
        if number and not rest and terms and (smaller := terms[-1][1].smaller):
            terms.append((float(number), smaller[0]))  # "5 foot 10"
        while rest:
            size = next((n for n in range(_LONGEST_NAME, 0, -1) if rest[:n] in _BY_NAME), 0)
            if not size:
                return []
            unit, rest = Unit(_BY_NAME[rest[:size]]), rest[size:]
            terms.append(
                (float(number) if number else None, unit.within(system) if system else unit)
            )
    return terms
