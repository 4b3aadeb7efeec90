"""The days that a change to an alarm or a reminder is for: "tomorrow", "until Monday"."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from lyra_voice.skill import Kind, Locale, Request, Timer, Unit, When, World, mentions, schedule
from lyra_voice.skills.timers.naming import rings_on

LONGEST = timedelta(days=366)
_DAY, _WEEK = timedelta(days=1), timedelta(days=7)


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    weekdays: frozenset[int] = frozenset(range(7))

    def days_of(self, timer: Timer, world: World) -> frozenset[date]:
        """On which it is still to ring, if it were neither skipped nor paused."""
        start = max(self.start - timedelta(seconds=1), world.now.local)
        if not timer.rule:
            days = [at.date()] if start < (at := rings_on(timer, world)) < self.end else []
            return frozenset(day for day in days if day.weekday() in self.weekdays)
        unskipped, days = replace(timer, skips=frozenset()), []
        while (ring := next(unskipped.upcoming(start), None)) and ring < self.end:
            days.append(ring.date())
            start = datetime.combine(ring, time(23, 59, 59))
        return frozenset(day for day in days if day.weekday() in self.weekdays)


def period_of(request: Request, kind: Kind, world: World) -> Period | None:
    now, words, when = world.now.local, set(request.words), request.when or When()
    if request.seconds and request.seconds >= _DAY.total_seconds():
        return Period(now, now + timedelta(seconds=min(request.seconds, 2 * LONGEST.days * 86_400)))
    if when.since and (first := schedule.day_of(when.since, now.date())):
        last = when.until and schedule.day_of(when.until, first)
        return _days(first, (last - first).days + 1) if last else None
    if when.repeats and when.weeks_ahead is not None:
        week = _days(now.date() - now.weekday() * _DAY + when.weeks_ahead * _WEEK, 7)
        return replace(week, weekdays=when.repeats)
    if (
        when.repeats
        and "days" not in request.slots
        and world.locale.has_cue("coming_days", request.sentence)
    ):
        return Period(now, now + _WEEK, when.repeats)
    if mentions(words, "week", world.locale) and when.weekday is None and when.day is None:
        weeks_on = mentions(words, "next", world.locale)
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


def of_a_move(request: Request, world: World) -> Period | None:
    """None if it is for good, or for one day."""
    now, new, old = world.now.local, request.when or When(), request.old_when or When()
    if new.until and (last := schedule.day_of(new.until, now.date())):
        return Period(now, _days(last).end)
    if new.lasting and (days := {Unit.DAY: 1, Unit.WEEK: 7}.get(new.lasting[1])):
        return Period(now, now + min(new.lasting[0] * days * _DAY, LONGEST))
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
    repeats = frozenset() if when.weeks_ahead is not None else when.repeats
    return When(when.time, when.either_half, when.after_noon, repeats=repeats)


def _days(first: date, count: int = 1) -> Period:
    start = datetime.combine(first, time())
    return Period(start, start + count * _DAY)
