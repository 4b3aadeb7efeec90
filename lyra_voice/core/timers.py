"""Whatever rings at a set moment: a timer, an alarm or a reminder."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

from lyra_voice.core.clock import Moment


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
    """The seconds that it has left, while it is paused."""

    def set_for(self, at: datetime, now: Moment) -> "Timer":
        """A time that summer time skips rings an hour later, and one that it repeats rings once."""
        return replace(self, at=at, seconds=0, due=at.timestamp() - now.origin)

    def next_after(self, after: datetime, now: Moment) -> "Timer":
        """The next occurrence of one that repeats."""
        assert self.at
        days = (after.date() + timedelta(days=ahead) for ahead in range(9))
        times = (datetime.combine(day, self.at.time()) for day in days)
        later = (at for at in times if at.timestamp() > after.timestamp())
        return self.set_for(next(at for at in later if at.weekday() in self.repeats), now)
