"""The days that a change to an alarm or a reminder is for: "tomorrow", "until Monday"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from heapq import merge
from itertools import islice

from lyra_voice.skill import (
    EVERY_DAY,
    Kind,
    Locale,
    Request,
    Timer,
    Unit,
    When,
    World,
    mentions,
    own_sentence,
    schedule,
)
from lyra_voice.skills.timers.choosing import matching
from lyra_voice.skills.timers.naming import rings_on
from lyra_voice.skills.timers.repeating import under_way

LONGEST = timedelta(days=366)
_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
_LENGTHS = {
    Unit.MINUTE: timedelta(minutes=1),
    Unit.DAY: _DAY,
    Unit.WEEK: _WEEK,
    Unit.MONTH: 30 * _DAY,
    Unit.YEAR: 365 * _DAY,
}
_MOST_RINGS = 1000


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    weekdays: frozenset[int] = frozenset(range(7))
    dates: frozenset[date] | None = None
    """If it is only these days."""
    is_counted: bool = False
    """It is so many rings, and ends with the last of them, not with that day."""

    def days_of(self, timer: Timer, world: World) -> frozenset[date]:
        """On which it is still to ring, if it were neither skipped nor paused."""
        start = max(self.start - timedelta(seconds=1), world.now.local)
        if not timer.rule:
            days = [at.date()] if start < (at := rings_on(timer, world)) < self.end else []
            return frozenset(filter(self._has, days))
        unskipped, days = replace(timer, skips=frozenset()), []
        while (ring := next(unskipped.upcoming(start), None)) and ring < self.end:
            days.append(ring.date())
            start = datetime.combine(ring, time(23, 59, 59))
        return frozenset(filter(self._has, days))

    def _has(self, day: date) -> bool:
        return day.weekday() in self.weekdays and (self.dates is None or day in self.dates)


def period_of(request: Request, kind: Kind, world: World) -> Period | None:
    now, words, when = world.now.local, set(request.words), request.when or When()
    if request.seconds and request.seconds >= _DAY.total_seconds():
        return Period(now, now + timedelta(seconds=min(request.seconds, 2 * LONGEST.days * 86_400)))
    if request.number and mentions(words, "next", world.locale):
        return _next_rings(request, int(request.number), kind, world)
    if when.since or when.until or when.lasting or when.count:
        return _bounded(when, own_sentence(request), world)
    if when.also and not when.time:
        return _listed([when, *when.also], now)
    if when.repeats and when.weeks_ahead is not None:
        week = _days(now.date() - now.weekday() * _DAY + when.weeks_ahead * _WEEK, 7)
        return replace(week, weekdays=when.repeats)
    if (
        when.repeats
        and "days" not in request.slots
        and world.locale.has_cue("coming_days", request.sentence)
    ):
        return Period(now, now + _WEEK, when.repeats)
    is_a_week = when.weeks_ahead is not None or mentions(words, "week", world.locale)
    if is_a_week and when.weekday is None and when.day is None:
        weeks_on = when.weeks_ahead or mentions(words, "next", world.locale)
        period = _days(now.date() - now.weekday() * _DAY + weeks_on * _WEEK, 7)
    elif schedule.recurs(when) or (day := schedule.day_of(when, now.date())) is None:
        return None
    elif mentions(words, "weekend", world.locale):
        period = _days(now.date() + (5 - now.weekday()) * _DAY, 2)
    elif when.days_ahead in (0, 1) and when.weekday is not None:  # "tomorrow and Friday"
        first = now.date() + when.days_ahead * _DAY
        return Period(now, _days(day).end, frozenset({first.weekday(), when.weekday}))
    elif kind is Kind.ALARM and when.days_ahead == 1 and now.hour < schedule.SMALL_HOURS:
        period = _days(now.date())  # "tomorrow" begins after sleep
    else:
        period = _days(day)
        is_over = not any(period.days_of(timer, world) for timer in world.pending(kind))
        if when.weekday == now.weekday() and (is_over or mentions(words, "until", world.locale)):
            period = _days(day + _WEEK)
    return period if not mentions(words, "until", world.locale) else Period(now, period.start)


def _next_rings(request: Request, count: int, kind: Kind, world: World) -> Period | None:
    now, named = world.now.local, Request(label=request.label, text=request.text)
    timers = [t for t in matching(named, world.pending(kind), world) if t.paused_with is None]
    each = (t.upcoming(now) if t.rule else [rings_on(t, world)] for t in timers)
    rings = list(islice(merge(*each), min(max(count, 1), _MOST_RINGS)))
    return Period(now, rings[-1] + timedelta(seconds=1), is_counted=True) if rings else None


def _bounded(when: When, sentence: str, world: World) -> Period | None:
    """What is off "until Thursday" rings on Thursday. "From Monday to Thursday" takes it in."""
    now = world.now.local
    is_a_range, when = bool(when.since), under_way(when, now.date())
    first = when.since and schedule.day_of(when.since, now.date())
    start, weekdays = _days(first).start if first else now, when.repeats or EVERY_DAY
    if when.count:
        days = (start.date() + n * _DAY for n in range(not first, LONGEST.days))
        *_, last = islice((day for day in days if day.weekday() in weekdays), when.count)
        return Period(start, _days(last).end, weekdays)
    if when.lasting:
        count, unit = when.lasting
        return Period(start, start + min(count * _LENGTHS[unit], 2 * LONGEST), weekdays)
    if not (until := when.until):
        return None
    if until.time:
        end = schedule.next_moment(until, now.astimezone())
        return Period(start, end.replace(tzinfo=None), weekdays, is_counted=True) if end else None
    if until.weeks_ahead and until.weekday is None:
        until = replace(until, weekday=0)
    named, today = replace(until, days_after=0), now.date()
    if until.days_ahead is None:  # it is the next such day after the first
        named, today = replace(named, is_next=True), start.date()
    if not (day := schedule.day_of(named, today)):
        return None
    is_in = not until.days_after and (is_a_range or world.locale.has_cue("inclusive", sentence))
    return Period(start, _days(day).end if is_in else _days(day).start, weekdays)


def _listed(days: Sequence[When], now: datetime) -> Period | None:
    today = now.date()
    dates = {schedule.day_of(day, today) for day in days if not day.repeats}
    dates |= {today + (n - today.weekday()) % 7 * _DAY for day in days for n in day.repeats}
    known = frozenset(filter(None, dates))
    return Period(now, _days(max(known)).end, dates=known) if known == dates else None


def of_a_move(request: Request, world: World) -> Period | None:
    """None if it is for good, or for one day."""
    now, new, old = world.now.local, request.when or When(), request.old_when or When()
    if new.until and not new.since and (last := schedule.day_of(new.until, now.date())):
        return Period(now, _days(last).end, new.repeats or EVERY_DAY)
    if new.until or new.lasting or new.count:
        return _bounded(new, own_sentence(request), world)
    if new.also and not any(each.time for each in new.also):
        return _listed([new, *new.also], now)
    if new.days_ahead in (0, 1) and new.weekday is not None:  # the "and" went unread
        return _listed([When(days_ahead=new.days_ahead), When(weekday=new.weekday)], now)
    for when in (new, old):
        if when.weeks_ahead is not None and when.weekday is None:
            week = _days(now.date() - now.weekday() * _DAY + when.weeks_ahead * _WEEK, 7)
            return replace(week, weekdays=new.repeats or old.repeats or week.weekdays)
    is_dated = old.repeats and world.locale.has_cue("days_own", request.sentence)
    return Period(now, now + _WEEK, old.repeats) if is_dated else None


def with_weekend(request: Request, locale: Locale) -> Request:
    """The weekend alarm is named for its days, where this weekend's is for two dates."""
    if not locale.has_cue("weekend_alarm", request.sentence):
        return request
    named = without_its_day(request.old_when or request.when) or When()
    return replace(
        request,
        words=tuple(
            word for word in request.words if word not in locale.vocabulary("dialogue")["weekend"]
        ),
        when=request.when if request.old_when else None,
        old_when=replace(named, repeats=frozenset({5, 6})),
    )


def without_its_day(when: When | None) -> When | None:
    if when is None:
        return None
    is_dated = when.weeks_ahead is not None or when.also
    repeats = frozenset() if is_dated else when.repeats
    return When(when.time, when.either_half, when.after_noon, repeats=repeats)


def _days(first: date, count: int = 1) -> Period:
    start = datetime.combine(first, time())
    return Period(start, start + count * _DAY)
