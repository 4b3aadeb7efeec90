"""Forecasts from Open-Meteo, cached."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta, timezone
from threading import Event, Lock
from typing import Any
from zoneinfo import ZoneInfo

from lyra_voice.adapters.http.client import Deadline, Query, fetch_json
from lyra_voice.config import Config
from lyra_voice.config.services import coordinates
from lyra_voice.core.calls import Service, ServiceError
from lyra_voice.core.clock import RealClock
from lyra_voice.core.errors import named
from lyra_voice.core.forecast import Conditions, Forecast

_FRESH_SECONDS = 900  # how often Open-Meteo's current conditions change
_PLACES_KEPT = 16
_DAYS = 16
_NAMESAKES = 10
_HOURLY = ("weather_code", "temperature_2m", "wind_speed_10m", "precipitation_probability")
_DAILY = (
    "weather_code",
    "temperature_2m_max",
    "temperature_2m_min",
    "wind_speed_10m_max",
    "precipitation_probability_max",
)

_Place = tuple[str, float, float]


def open(config: Config) -> Service:
    return _OpenMeteo(config)


class _OpenMeteo:
    def __init__(self, config: Config) -> None:
        self._settings, self._seconds = config.weather, config.timeouts.weather
        self._clock = RealClock()
        self._known: dict[str, tuple[_Place, float, Forecast]] = {}
        self._lock = Lock()

    def __call__(self, arguments: Mapping[str, Any], cancelled: Event) -> Mapping[str, Any]:
        name, deadline = arguments["place"], Deadline(self._seconds, cancelled)
        with self._lock:
            place, fetched, forecast = self._known.get(name.lower(), (None, 0.0, None))
            if forecast is None or self._clock().elapsed - fetched > _FRESH_SECONDS:
                try:
                    if (place := place or self._find(name, deadline)) is None:
                        return {"forecast": None}
                    forecast = self._fetch(place, deadline)
                except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
                    raise ServiceError(
                        "nonsense", f"its answer is malformed: {named(error)}"
                    ) from None
                self._known[name.lower()] = place, self._clock().elapsed, forecast
                if len(self._known) > _PLACES_KEPT:
                    del self._known[next(iter(self._known))]
        return {"forecast": forecast}

    def _find(self, name: str, deadline: Deadline) -> _Place | None:
        if point := coordinates(name):
            return name, *point
        url = _endpoint(self._settings.geocoding_url, "/v1/search")
        for spelling in _spellings(name):
            answer = fetch_json(Query(url, {"name": spelling, "count": _NAMESAKES}), deadline)
            results = answer.get("results", [])
            if name == self._settings.place:  # home is where this machine's clock is right
                namesakes = [found for found in results if found["name"] == results[0]["name"]]
                results = [*filter(self._keeps_our_time, namesakes), *results]
            for found in results:
                region = found.get("admin1" if found.get("country_code") == "US" else "country")
                label = ", ".join(dict.fromkeys(filter(None, (found["name"], region))))
                return label[:100], float(found["latitude"]), float(found["longitude"])
        return None

    def _keeps_our_time(self, found: Mapping[str, Any]) -> bool:
        zone, now = _zone(found), self._clock().wall
        return zone is not None and all(
            moment.astimezone(zone).utcoffset() == moment.astimezone().utcoffset()
            for moment in (now + timedelta(days) for days in (0, 120, 240))
        )

    def _fetch(self, place: _Place, deadline: Deadline) -> Forecast:
        name, latitude, longitude = place
        parameters: dict[str, str | float] = {
            "latitude": round(latitude, 2),  # about a kilometre: the town, and not the house
            "longitude": round(longitude, 2),
            "timezone": "auto",
            "forecast_days": _DAYS,
            "temperature_unit": "fahrenheit" if self._settings.units == "imperial" else "celsius",
            "wind_speed_unit": "kmh" if self._settings.units == "metric" else "mph",
            "current": ",".join(_HOURLY[:3]),
            "hourly": ",".join(_HOURLY),
            "daily": ",".join(_DAILY),
        }
        url = _endpoint(self._settings.forecast_url, "/v1/forecast")
        answer = fetch_json(Query(url, parameters), deadline)
        # Every time in the answer has today's offset, even after the clocks change.
        offset = timezone(timedelta(seconds=answer["utc_offset_seconds"]))
        zone = _zone(answer) or offset
        # A chance is that of the hour before its time.
        chances = answer["hourly"][_HOURLY[-1]]
        hourly = answer["hourly"] | {_HOURLY[-1]: [*chances[1:], None]}
        return Forecast(
            name,
            zone,
            _moment(*(answer["current"][variable] for variable in _HOURLY[:3])),
            [
                (time.replace(tzinfo=offset).astimezone(zone).replace(tzinfo=None), hour)
                for time, hour in _rows(hourly, _HOURLY, _moment)
            ],
            {time.date(): day for time, day in _rows(answer["daily"], _DAILY, _span)},
        )


def _zone(place: Mapping[str, Any]) -> ZoneInfo | None:
    try:
        return ZoneInfo(place["timezone"])
    except (KeyError, ValueError, OSError):  # it may be newer than this machine's list
        return None


def _endpoint(base: str, path: str) -> str:
    return base.removesuffix(path).removesuffix("/v1") + path


def _spellings(name: str) -> Iterator[str]:
    """A region is only recognised after a comma, which nobody says aloud."""
    yield name
    words = name.split()
    if "," not in name:
        for cut in range(len(words) - 1, 0, -1)[:2]:
            yield f"{' '.join(words[:cut])}, {' '.join(words[cut:])}"


def _rows(
    table: Mapping[str, list[Any]], variables: tuple[str, ...], make: Callable[..., Conditions]
) -> Iterator[tuple[datetime, Conditions]]:
    for time, *values in zip(table["time"], *(table[name] for name in variables), strict=True):
        if None not in values[:-1]:  # the furthest hours can be empty
            yield datetime.fromisoformat(time), make(*values)


def _moment(code: int, temperature: float, wind: float, chance: float | None = None) -> Conditions:
    return _span(code, temperature, temperature, wind, chance)


def _span(code: int, high: float, low: float, wind: float, chance: float | None) -> Conditions:
    percent = None if chance is None else round(chance)
    return Conditions((int(code),), round(high), round(low), round(wind), percent)
