"""Units of measure, by the names that people give them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from lyra_voice.skill import Locale

US, IMPERIAL = "us", "imperial"


@dataclass(frozen=True)
class Unit:
    id: str
    locale: Locale
    system: str | None = None
    """`US` or `IMPERIAL`, where that was said or has to be."""

    @property
    def _entry(self) -> Mapping[str, Any]:
        entry: Mapping[str, Any] = self.locale.vocabulary("units")["units"][self.id]
        return entry

    @property
    def has_two_sizes(self) -> bool:
        return "imperial" in self._entry

    @property
    def is_temperature(self) -> bool:
        return self.id in ("degC", "degF", "kelvin")

    @property
    def for_pint(self) -> str:
        if self.system:
            return str(self._entry.get("imperial", self.id)) if self.system == IMPERIAL else self.id
        return str(self.locale.vocabulary("units")["sizes"].get(self.id, self.id))

    @property
    def is_regional(self) -> bool:
        """The household's region has its own size of it, which need not be said."""
        return not self.system and self.id in self.locale.vocabulary("units")["sizes"]

    @property
    def usual_target(self) -> "Unit":
        return Unit(self._entry["usual"], self.locale)

    @property
    def smaller(self) -> "tuple[Unit, int] | None":
        """The unit of its remainder, and how many of that make one."""
        smaller = self.locale.vocabulary("units")["smaller"].get(self.id)
        return (Unit(smaller[0], self.locale), smaller[1]) if smaller else None

    def beside(self, other: "Unit") -> "Unit":
        is_fluid = self.id == "ounce" and other.id in self.locale.vocabulary("units")["volumes"]
        return Unit("fluid_ounce", self.locale) if is_fluid else self

    def within(self, system: str) -> "Unit":
        if self.system or not (self.has_two_sizes or "us" in self._entry):
            return self
        return replace(self, system=system if self.has_two_sizes else US)

    def name(self, *, one: bool = False) -> str:
        names = self._entry
        vocabulary = self.locale.vocabulary("units")
        many = names.get("many") or vocabulary["plural"].format(one=names["one"])
        name = names["one"] if one else many
        if self.system:
            name = vocabulary["in_system"].format(
                system=vocabulary["systems"][self.system], unit=name
            )
        return str(name)


def _key(words: list[str], locale: Locale) -> tuple[str, ...]:
    return tuple(
        locale.singular(word) for word in words if word not in locale.vocabulary("units")["ignored"]
    )


@cache
def _by_name(locale: Locale) -> dict[tuple[str, ...], str]:
    return {
        _key(locale.plain_words(name), locale): unit
        for unit, names in locale.vocabulary("units")["units"].items()
        for name in (names["one"], Unit(unit, locale).name(), *names.get("also", ()))
    }


def is_blank(said: str, locale: Locale) -> bool:
    """As "degrees" is, with no scale."""
    return not _key(locale.plain_words(said), locale)


def is_money(said: str, locale: Locale) -> bool:
    return any(
        locale.singular(word) in locale.vocabulary("units")["money"]
        for word in locale.plain_words(said)
    )


def terms_in(said: str, locale: Locale) -> list[tuple[float | None, Unit]]:
    """The units of "stone four pounds", each with the number before it. Empty if one is unknown."""
    keys = [word.key for word in locale.split(said)]
    for start in range(1, len(keys)):
        if read := locale.numerals.quantity(keys, start):
            first = _units(keys[:start], locale)
            rest = terms_in(" ".join(keys[read.end :]), locale)
            if not first or not (rest or read.end == len(keys)):
                return []
            if rest:
                unit = rest.pop(0)[1]
            elif read.value < 1:
                unit = first[-1]  # "a cup and a half"
            elif smaller := first[-1].smaller:
                unit = smaller[0]  # "5 foot 10"
            else:
                return []
            return [*((None, each) for each in first), (read.value, unit), *rest]
    return [(None, unit) for unit in _units(keys, locale)]


def _units(keys: list[str], locale: Locale) -> list[Unit]:
    words, systems = locale.plain_words(" ".join(keys)), locale.vocabulary("units")["systems"]
    system = next(
        (US if systems[w] == systems[US] else IMPERIAL for w in words if w in systems), None
    )
    rest, units = _key([word for word in words if word not in systems], locale), []
    while rest:
        size = next((n for n in range(len(rest), 0, -1) if rest[:n] in _by_name(locale)), 0)
        if not size:
            return []
        unit, rest = Unit(_by_name(locale)[rest[:size]], locale), rest[size:]
        units.append(unit.within(system) if system else unit)
    return units
