"""A weather forecast, in the place's own time and the configured units."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta


@dataclass(frozen=True)
class Conditions:
    """Of a moment, an hour or a day."""

    code: int
    """The WMO's weather code."""
    high: int
    low: int
    wind: int
    chance: int | None
    """Of rain or snow, in percent. Not every region has it."""


@dataclass(frozen=True)
class Forecast:
    place: str
    utc_offset: timedelta
    current: Conditions
    hours: Mapping[datetime, Conditions]
    days: Mapping[date, Conditions]
