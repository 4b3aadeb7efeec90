"""Whatever rings at a set moment: a timer, an alarm or a reminder."""

import math
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from enum import StrEnum

from lyra_voice.core.clock import Moment
from lyra_voice.core.meaning import Unit
from lyra_voice.core.stored.rules import Rule

OVERTAKEN = "missed ring"
"""The kind of record that holds a timer as it was before the clock leapt past it."""
ACKNOWLEDGED = "acknowledged"
"""The kind of record that holds a reminder's `text`, and `at` what time somebody answered it."""
_CLOCK_CHANGE = timedelta(hours=1)


class Kind(StrEnum):
    TIMER = "timer"
    ALARM = "alarm"
    REMINDER = "reminder"
    ROUTINE = "routine"
    """It does not ring: its label is a request, which is carried out."""

    @property
    def is_its_words(self) -> bool:
        """The others only have a name."""
        return self in (Kind.REMINDER, Kind.ROUTINE)


@dataclass(frozen=True)
class Timer:
    id: int
    label: str | None
    seconds: int
    """Its length, or 0 if it follows the wall clock."""
    due: float
    """On the steady clock (`Moment.elapsed`); the store keeps it as UTC."""
    rung: bool = False
    """It has gone off, and nobody has stopped it or been told."""
    kind: Kind = Kind.TIMER
    at: datetime | None = None
    """Local time with no offset, so that seven o'clock is still seven in summer time."""
    rule: Rule | None = None
    """By which it repeats."""
    paused_with: float | None = None
    """The seconds that it has left, while it is paused; 0 if it follows the wall clock."""
    skips: frozenset[date] = frozenset()
    """Days on which one that repeats stays silent."""

    def set_for(self, at: datetime, now: Moment) -> "Timer":
        """A time that summer time skips rings an hour later, and one that it repeats rings once."""
        due = at.timestamp() - now.origin if self.paused_with is None else math.inf
        return replace(self, at=at, seconds=0, due=due)

    def upcoming(self, after: datetime) -> Iterator[datetime]:
        """When one that repeats is to ring, if it is not paused."""
        assert self.at
        assert self.rule
        times = self.rule.after(after.replace(tzinfo=None) - _CLOCK_CHANGE, self.at.time())
        return (
            t for t in times if t.date() not in self.skips and t.timestamp() > after.timestamp()
        )

    def next_after(self, after: datetime, now: Moment) -> "Timer | None":
        """None once its rule has run out."""
        skips = frozenset(day for day in self.skips if day >= min(after.date(), now.local.date()))
        at = next(self.upcoming(after), None)
        return replace(self, skips=skips).set_for(at, now) if at else None

    def skipping(self, days: Set[date], now: Moment) -> "Timer | None":
        assert self.at
        timer = replace(self, skips=self.skips | frozenset(days))
        return timer.next_after(self.at, now) if self.at.date() in days else timer

    @property
    def weekdays(self) -> frozenset[int]:
        """On which it rings every week."""
        return self.rule.weekdays if self.rule and self.rule.is_weekly else frozenset()

    @property
    def clock(self) -> time | None:
        """Its time of day, if it has just one."""
        by_minutes = self.rule and self.rule.unit is Unit.MINUTE
        return self.at.time() if self.at and not by_minutes else None
