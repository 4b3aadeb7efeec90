"""A weather forecast, in the place's own time and the configured units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, tzinfo


@dataclass(frozen=True)
class Conditions:
    """Of a moment, an hour or a day."""

    codes: tuple[int, ...]
    """The WMO's weather code, for each hour."""
    high: int
    low: int
    wind: int
    chance: int | None
    """Of rain or snow, in percent. Not every region has it."""


@dataclass(frozen=True)
class Forecast:
    place: str
    zone: tzinfo
    current: Conditions
    hours: Sequence[tuple[datetime, Conditions]]
    """By the wall clock at which each starts, which repeats one when the clocks go back."""
    days: Mapping[date, Conditions]
