"""The time in another place, from the time zone database."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from importlib.resources import files
from threading import Event
from typing import Any
from zoneinfo import ZoneInfo

from lyra_voice.config import Config
from lyra_voice.core.calls import Service
from lyra_voice.text.vocabulary import plain_words, vocabulary

_WORDS = vocabulary("places")
_MOST_TOLD = 4
_MOST_WORDS = 8


@dataclass(frozen=True)
class _Place:
    name: str
    zones: Mapping[str, str]
    """By the city that stands for each."""


class _Atlas:
    def __init__(self) -> None:
        self._countries: dict[str, str] = {}
        self._places = {_key(place.name): place for place in self._from_database()}
        for zone, names in _WORDS["zones"].items():
            self._places |= {_key(name): _Place(name, {name: zone}) for name in _split(names)}
        for name, cities in _WORDS["several"].items():
            zones = {city: self._places[_key(city)].zones[city] for city in cities}
            self._places[_key(name)] = _Place(name, zones)
        for name, others in _WORDS["called"].items():
            self._places |= {_key(other): self._places[_key(name)] for other in _split(others)}
        trimmed = {_trimmed(key): place for key, place in self._places.items()}
        self._places = trimmed | self._places

    def __call__(self, arguments: Mapping[str, Any], _cancelled: Event) -> Mapping[str, Any]:
        """`times` has a (city, time) pair for each different time there, and none if unknown."""
        said, now = arguments["place"], arguments["now"]
        if offset := _offset(said):
            return {"place": said.upper(), "times": [(said, now.astimezone(offset))]}
        if not (place := self._named(_key(said)) or self._qualified(plain_words(said))):
            return {"place": said, "times": []}
        times: dict[timedelta | None, tuple[str, datetime]] = {}
        for city, zone in place.zones.items():
            there = now.astimezone(ZoneInfo(zone))
            times.setdefault(there.utcoffset(), (city, there))
        article = "the " if re.match(_WORDS["with_article"], place.name) else ""
        return {"place": article + place.name, "times": list(times.values())[:_MOST_TOLD]}

    def _named(self, key: str) -> _Place | None:
        keys = key, _trimmed(key), re.sub(_WORDS["directions"], "", _trimmed(key))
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
            return here == around
        return set(map(self._countries.get, here)) == set(map(self._countries.get, around))

    def _from_database(self) -> Iterator[_Place]:
        by_country: dict[str, dict[str, str]] = {}
        for code, _position, zone, *_ in _table("zone.tab"):
            city = zone.rpartition("/")[2].replace("_", " ")
            by_country.setdefault(code, {})[city] = zone
            self._countries[zone] = code
            yield _Place(city, {city: zone})
        for code, name in _table("iso3166.tab"):
            if code in by_country:
                yield _Place(name.partition(" (")[0].replace("&", "and"), by_country[code])


def open(_config: Config) -> Service:
    return _Atlas()


def _offset(said: str) -> timezone | None:
    if not (found := re.fullmatch(_WORDS["offset"], said)) or int(found["hours"]) > 14:
        return None
    ahead = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
    return timezone(-ahead if found["sign"].lower() in _WORDS["west"] else ahead)


def _table(name: str) -> list[list[str]]:
    lines = (files("tzdata") / "zoneinfo" / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]


def _key(name: str) -> str:
    return " ".join(plain_words(name))


def _trimmed(key: str) -> str:
    return re.sub(_WORDS["trimmings"], "", key)
