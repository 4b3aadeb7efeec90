"""How something repeats: the part of iCalendar's recurrence rules that people say aloud."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import cache
from typing import Any

from dateutil import rrule
from pydantic import TypeAdapter

from lyra_voice.core.meaning import Unit

EVERY_DAY = frozenset(range(7))
SHORTEST_MONTH = 28
_UNITS: dict[Unit, tuple[Any, timedelta]] = {
    Unit.MINUTE: (rrule.MINUTELY, timedelta(minutes=1)),
    Unit.DAY: (rrule.DAILY, timedelta(days=1)),
    Unit.WEEK: (rrule.WEEKLY, timedelta(days=7)),
    Unit.MONTH: (rrule.MONTHLY, timedelta(days=31)),
    Unit.YEAR: (rrule.YEARLY, timedelta(days=366)),
}


@dataclass(frozen=True)
class Rule:
    """All is by the clock on the wall. One that is daily is weekly, on all seven days."""

    weekdays: frozenset[int] = frozenset()
    """0 is Monday."""
    unit: Unit = Unit.WEEK
    interval: int = 1
    place: int | None = None
    """Which of the month's `weekdays`, or of all its days: 1 is the first, and -1 the last."""
    day: int | None = None
    """Of the month. In a month that is too short for it, the last."""
    month: int | None = None
    days_after: int = 0
    """It falls so long after the day that the rest describes, or before it."""
    since: datetime | None = None
    """Where its intervals are counted from."""
    until: datetime | None = None
    last: time | None = None
    """One that goes by minutes stops here each day, and begins again at the time of `since`."""

    @property
    def period(self) -> timedelta:
        """At its longest."""
        return _UNITS[self.unit][1] * self.interval

    @property
    def is_weekly(self) -> bool:
        return self.unit is Unit.WEEK and self.interval == 1

    def after(self, moment: datetime, clock: time) -> Iterator[datetime]:
        """`clock` is its time of day, unless it goes by minutes."""
        shift = timedelta(self.days_after)
        for unshifted in self._from(moment - shift, clock):
            if self.until and unshifted + shift > self.until:
                return
            if unshifted + shift > moment:
                yield unshifted + shift

    def moved(self, days: int) -> "Rule":
        """As plainly as it can be said."""
        shift, until = timedelta(days), self.until and self.until + timedelta(days)
        if not days or self.unit is Unit.DAY or self.is_weekly:
            weekdays = frozenset((day + days) % 7 for day in self.weekdays)
            return replace(
                self, weekdays=weekdays, since=self.since and self.since + shift, until=until
            )
        return replace(self, days_after=self.days_after + days, until=until)

    def as_json(self) -> str:
        return _codec().dump_json(self, exclude_defaults=True).decode()

    @staticmethod
    def from_json(text: str) -> "Rule":
        return _codec().validate_json(text)

    def _from(self, moment: datetime, clock: time) -> Iterator[datetime]:
        frequency, start = _UNITS[self.unit][0], self.since or moment
        weekdays = sorted(self.weekdays) or None
        if self.last:
            first = datetime.combine(max(start, moment).date(), start.time())
            for day in rrule.rrule(rrule.DAILY, first, byweekday=weekdays):
                end = datetime.combine(day, self.last)
                yield from rrule.rrule(frequency, day, self.interval, until=end)
        if self.unit not in (Unit.MONTH, Unit.YEAR):  # the library would count through them all
            start += self.period * max((moment - start) // self.period - 1, 0)
        is_late = self.day is not None and self.day > SHORTEST_MONTH
        days = self.day and range(min(self.day, SHORTEST_MONTH), self.day + 1)
        yield from rrule.rrule(
            frequency,
            start if self.unit is Unit.MINUTE else datetime.combine(start, clock),
            self.interval,
            wkst=rrule.MO,
            byweekday=weekdays or (sorted(EVERY_DAY) if self.place else None),
            bymonthday=days or None,
            bymonth=self.month,
            bysetpos=-1 if is_late else self.place,
        )


@cache
def _codec() -> TypeAdapter[Rule]:
    return TypeAdapter(Rule)
