"""Whatever rings at a set moment: a timer, an alarm or a reminder."""

import math
from collections.abc import Set
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import StrEnum
from itertools import count

from lyra_voice.core.clock import Moment

OVERTAKEN = "missed ring"
"""The kind of record that holds a timer as it was before the clock leapt past it."""


class Kind(StrEnum):
    TIMER = "timer"
    ALARM = "alarm"
    REMINDER = "reminder"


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
    repeats: frozenset[int] = frozenset()
    """On these weekdays; 0 is Monday."""
    paused_with: float | None = None
    """The seconds that it has left, while it is paused; 0 if it follows the wall clock."""
    skips: frozenset[date] = frozenset()
    """Days on which one that repeats stays silent."""

    def set_for(self, at: datetime, now: Moment) -> "Timer":
        """A time that summer time skips rings an hour later, and one that it repeats rings once."""
        due = at.timestamp() - now.origin if self.paused_with is None else math.inf
        return replace(self, at=at, seconds=0, due=due)

    def skipping(self, days: Set[date], now: Moment) -> "Timer":
        assert self.at
        timer = replace(self, skips=self.skips | frozenset(days))
        if self.at.date() in days:
            return replace(timer.next_after(self.at, now), skips=timer.skips)
        return timer

    def next_after(self, after: datetime, now: Moment) -> "Timer":
        """The next occurrence of one that repeats."""
        assert self.at
        assert self.repeats
        skips = frozenset(day for day in self.skips if day >= after.date())
        days = (after.date() + timedelta(days=ahead) for ahead in count())
        times = (datetime.combine(day, self.at.time()) for day in days if day not in skips)
        later = (at for at in times if at.timestamp() > after.timestamp())
        at = next(at for at in later if at.weekday() in self.repeats)
        return replace(self, skips=skips).set_for(at, now)
