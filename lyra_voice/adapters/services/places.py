"""The time in another place, from the time zone database."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from threading import Event
from typing import Any
from zoneinfo import ZoneInfo

from lyra_voice.adapters.zones import country_names, zone_countries
from lyra_voice.config import Config
from lyra_voice.core.calls import Service
from lyra_voice.locale.loading import load_locale
from lyra_voice.text.locale import Locale

_MOST_TOLD = 4
_MOST_WORDS = 8


@dataclass(frozen=True)
class _Place:
    name: str
    zones: Mapping[str, str]
    """By the city that stands for each."""


class _Atlas:
    def __init__(self, locale: Locale) -> None:
        self._locale, self._words = locale, locale.vocabulary("places")
        self._countries = zone_countries()
        self._places = {self._key(place.name): place for place in self._from_database()}
        for zone, names in self._words["zones"].items():
            self._places |= {self._key(name): _Place(name, {name: zone}) for name in _split(names)}
        for name, cities in self._words["several"].items():
            zones = {city: self._places[self._key(city)].zones[city] for city in cities}
            self._places[self._key(name)] = _Place(name, zones)
        for name, others in self._words["called"].items():
            self._places |= {
                self._key(other): self._places[self._key(name)] for other in _split(others)
            }
        for english, names in self._words["translated"].items():
            (name, *others), known = _split(names), self._places[self._key(english)]
            zones = {self._translated(city): zone for city, zone in known.zones.items()}
            self._places |= dict.fromkeys(
                map(self._key, (english, name, *others)), _Place(name, zones)
            )
        trimmed = {self._trimmed(key): place for key, place in self._places.items()}
        self._places = trimmed | self._places

    def __call__(self, arguments: Mapping[str, Any], _cancelled: Event) -> Mapping[str, Any]:
        """`times` has a (city, time) pair for each different time there, and none if unknown."""
        said, now = arguments["place"], arguments["now"]
        if offset := self._offset(said):
            return {"place": said.upper(), "times": [(said, now.astimezone(offset))]}
        if not (
            place := self._named(self._key(said)) or self._qualified(self._locale.plain_words(said))
        ):
            return {"place": said, "times": []}
        times: dict[timedelta | None, tuple[str, datetime]] = {}
        for city, zone in place.zones.items():
            there = now.astimezone(ZoneInfo(zone))
            times.setdefault(there.utcoffset(), (city, there))
        article = "the " if re.match(self._words["with_article"], place.name) else ""
        return {"place": article + place.name, "times": list(times.values())[:_MOST_TOLD]}

    def _translated(self, english: str) -> str:
        return _split(self._words["translated"].get(english, english))[0]

    def _named(self, key: str) -> _Place | None:
        keys = key, self._trimmed(key), re.sub(self._words["directions"], "", self._trimmed(key))
        return next((self._places[key] for key in keys if key in self._places), None)

    def _qualified(self, words: list[str]) -> _Place | None:
        """For "Paris, France", and for "Paris, Texas", where only the second part is true."""
        for cut in range(1, len(words) if len(words) <= _MOST_WORDS else 0):
            if region := self._named(" ".join(words[cut:])):
                city = self._named(" ".join(words[:cut]))
                return city if city and self._lies_in(city, region) else region
        return None

    def _lies_in(self, city: _Place, region: _Place) -> bool:
        here, around = set(city.zones.values()), set(region.zones.values())
        if len(around) == 1:
            return here == around or region.name in self._words["across"].get(city.name, ())
        return set(map(self._countries.get, here)) == set(map(self._countries.get, around))

    def _from_database(self) -> Iterator[_Place]:
        by_country: dict[str, dict[str, str]] = {}
        for zone, code in self._countries.items():
            city = zone.rpartition("/")[2].replace("_", " ")
            by_country.setdefault(code, {})[city] = zone
            yield _Place(city, {city: zone})
        for code, name in country_names().items():
            if code in by_country:
                yield _Place(name.partition(" (")[0].replace("&", "and"), by_country[code])

    def _offset(self, said: str) -> timezone | None:
        if not (found := re.fullmatch(self._words["offset"], said)) or int(found["hours"]) > 14:
            return None
        ahead = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return timezone(-ahead if found["sign"].lower() in self._words["west"] else ahead)

    def _key(self, name: str) -> str:
        return " ".join(self._locale.plain_words(name))

    def _trimmed(self, key: str) -> str:
        return re.sub(self._words["trimmings"], "", key)


def open(config: Config) -> Service:
    return _Atlas(load_locale(config.locale.language))


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]
