"""When the sun rises and sets, worked out here by astral."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta, tzinfo
from threading import Event
from typing import Any
from zoneinfo import ZoneInfo

from astral import Observer, geocoder, sun

from lyra_voice.adapters.zones import local_zone, zone_positions
from lyra_voice.config import Config
from lyra_voice.config.services import coordinates
from lyra_voice.core.calls import Service

_EVENTS = {"dawn": sun.dawn, "sunrise": sun.sunrise, "sunset": sun.sunset, "dusk": sun.dusk}

_Place = tuple[str, tuple[float, float], str]
"""Its name, its position and its zone."""


def open(config: Config) -> Service:
    cities: list[_Place] = [
        (zone.rpartition("/")[2].replace("_", " "), position, zone)
        for zone, position in zone_positions().items()
    ]
    cities += [
        (city.name, (city.latitude, city.longitude), city.timezone)
        for city in geocoder.all_locations(geocoder.database())
    ]

    def called(name: str) -> list[_Place]:
        return [city for city in cities if city[0].casefold() == name.strip().casefold()]

    def home(now: datetime) -> _Place | None:
        """The weather's place, if it is known here; else the city of the time zone."""
        if position := coordinates(config.weather.place):
            return "", position, ""
        named = called(config.weather.place.partition(",")[0])
        near = [city for city in named if ZoneInfo(city[2]).utcoffset(now) == now.utcoffset()]
        return next(iter(near or (city for city in cities if city[2] == local_zone())), None)

    def work_out(arguments: Mapping[str, Any], _cancelled: Event) -> Mapping[str, Any]:
        """`days` has each event's time for each day asked for, or None if it does not happen."""
        said = arguments["place"]
        place = next(iter(called(said)), None) if said else home(arguments["now"])
        if place is None:
            return {}
        zone: tzinfo | None = ZoneInfo(place[2]) if said else None
        days = [
            {
                name: _time_of(event, Observer(*place[1]), day, zone)
                for name, event in _EVENTS.items()
            }
            for day in arguments["days"]
        ]
        return {"place": place[0], "days": days}

    return work_out


def _time_of(event: Any, observer: Observer, day: date, zone: tzinfo | None) -> datetime | None:
    zone = zone or datetime.combine(day, time(12)).astimezone().tzinfo
    try:
        at: datetime = event(observer, day, tzinfo=zone)
    except ValueError:  # a polar day or night
        return None
    return at + timedelta(seconds=30)  # to the nearest minute
