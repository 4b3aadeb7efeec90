"""From what was said of a repeat to its rule, and back."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from heapq import merge
from itertools import islice

from dateutil.relativedelta import relativedelta

from lyra_voice.skill import EVERY_DAY, Rule, Timer, Unit, When, schedule

FURTHEST_YEARS = 5
FURTHEST = timedelta(days=366 * FURTHEST_YEARS)
_SECOND, _DAY = timedelta(seconds=1), timedelta(days=1)

Series = tuple[Rule, time]


def as_meant(when: When, today: date) -> When:
    """With what goes without saying: "for three days" is daily, and "next week" has an end."""
    when = under_way(when, today)
    if when.unit is Unit.DAY and when.interval % 7 == 0 and when.weekday is not None:
        when = replace(when, unit=Unit.WEEK, interval=when.interval // 7)
    ends_on_a_day = when.until and schedule.names_a_day(when.until)
    is_for_days = ends_on_a_day or (when.lasting and when.lasting[1] is not Unit.MINUTE)
    is_for_a_week = when.weeks_ahead == 0 and not schedule.names_a_day(when)
    if (is_for_days or is_for_a_week) and not schedule.recurs(when):
        is_weeks = when.weekday is not None and when.lasting and when.lasting[1] is not Unit.DAY
        when = replace(when, unit=Unit.WEEK) if is_weeks else replace(when, repeats=EVERY_DAY)
    if when.weeks_ahead is not None and schedule.recurs(when):
        monday = today + timedelta(7 * when.weeks_ahead - today.weekday())
        ends = when.until or (None if when.lasting else _on(monday + 6 * _DAY))
        when = replace(when, since=_on(monday), until=ends, days_ahead=None, weeks_ahead=None)
    if when.unit is Unit.MONTH and when.weekday is not None and not (when.place or when.day):
        return replace(when, weekday=None)  # it asks which
    return when


def under_way(when: When, today: date) -> When:
    """Said in March, "the whole of March" has begun, and is not next year's."""
    since, until = when.since, when.until
    if since and until and since.month == until.month == today.month:
        first, last = schedule.day_of(since, today), schedule.day_of(until, today)
        return replace(when, since=None) if first and last and first > last else when
    return when


def pattern(when: When, today: date) -> Rule | None:
    """With neither beginning nor end. None if it is not known on which day."""
    unit = when.unit or Unit.WEEK
    weekdays = when.repeats if when.weekday is None else frozenset({when.weekday})
    if unit in (Unit.MINUTE, Unit.DAY):
        days = when.repeats if unit is Unit.MINUTE else EVERY_DAY
        return Rule(frozenset() if days == EVERY_DAY else days, unit, when.interval)
    day = schedule.day_of(replace(when, days_after=0), today) or _since(when, today)
    if unit is Unit.WEEK:
        if when.unit and weekdays == EVERY_DAY and when.interval == 1:
            weekdays = frozenset()
        weekdays = weekdays or frozenset([day.weekday()] if day else [])
        return Rule(weekdays, unit, when.interval) if weekdays else None
    if not day or (unit is Unit.YEAR and (when.day or when.place) and not when.month):
        return None
    month = day.month if unit is Unit.YEAR else None
    if when.place:
        return Rule(weekdays, unit, when.interval, when.place, month=month)
    return Rule(unit=unit, interval=when.interval, day=when.day or day.day, month=month)


def by_days(rule: Rule, when: When, clocks: Sequence[time], now: datetime) -> list[Series]:
    """One for each time of day. They share their first day, which intervals are counted from."""
    begins = _since(when, now.date())
    is_dated = when.days_ahead is not None or (when.month and rule.unit is not Unit.YEAR)
    if not begins and (is_dated or rule.unit is Unit.DAY or (when.repeats and not when.unit)):
        begins = schedule.day_of(replace(when, days_after=0), now.date())
    leads = [_led(when, clock, now.date()) for clock in clocks]
    each_time = replace(rule, interval=1)
    if begins:
        first = next(each_time.after(datetime.combine(begins, time()) - _SECOND, time()))
    else:
        first = min(
            next(each_time.after(now - lead, at))
            for (lead, _), at in zip(leads, clocks, strict=True)
        )
    is_needed = rule.interval > 1 or (begins and begins > now.date())
    rule = replace(rule, since=datetime.combine(first, time()) if is_needed else None)
    return [(_earlier_or_later(rule, days), at) for _, (days, at) in leads]


def by_minutes(rule: Rule, when: When, first: datetime | None, now: datetime) -> Series | None:
    """`first` is the next moment at the time that was said, if one was."""
    day = _since(when, now.date()) or schedule.day_of(when, now.date())
    if first and when.last:
        last = next((at for at in schedule.readings(when.last) if at > first.time()), None)
        if last is None:
            return None
        since = datetime.combine(day or now.date(), first.time())
        if day and not (when.since or when.until or when.lasting):
            return replace(rule, since=since, until=datetime.combine(day, last)), last
        return replace(rule, since=since, last=last), last
    if not first:
        return replace(rule, since=now.replace(microsecond=0) + rule.period), time()
    since = datetime.combine(day, first.time()) if day else first
    has_just_been = not day and timedelta() < now - (since - _DAY) < min(rule.period, _DAY / 2)
    return replace(rule, since=since - _DAY if has_just_been else since), time()


def ended(all_series: Sequence[Series], when: When, now: datetime) -> list[Series] | None:
    """Each goes on until its last ring. One that would have none is left out."""
    if (first := next(_rings(all_series, now), None)) is None:
        return []
    if when.count:
        end = deque(islice(_rings(all_series, now), when.count), 1)[0]
    elif when.lasting:
        count, unit = when.lasting
        try:
            end = first + relativedelta(**{f"{unit}s": count}) - _SECOND  # type: ignore[arg-type]
        except (OverflowError, ValueError):
            return None
    elif when.until:
        if (until := _until(when.until, first, now)) is None:
            return None
        end = until
    elif (
        all_series[0][0].unit is Unit.MINUTE
        and not (when.last or when.since or when.repeats)
        and (day := schedule.day_of(when, now.date()))
    ):
        end = datetime.combine(day, time.max)  # "every hour today"
    else:
        return list(all_series)
    if end - now > FURTHEST * 4:
        return None
    return [cut for series in all_series if (cut := _cut(series, end, now))]


def when_of(timer: Timer, at: datetime) -> When:
    """What would have set it."""
    if not (rule := timer.rule):
        return replace(_on(at), time=at.time().replace(second=0, microsecond=0))
    since, until = (_on(day) if day else None for day in (rule.since, rule.until))
    when = When(at.time(), repeats=rule.weekdays, since=since, until=until)
    if rule.is_weekly:
        return when
    when = replace(when, unit=rule.unit, interval=rule.interval, days_after=rule.days_after)
    if rule.unit is Unit.MINUTE and rule.since:
        if until and rule.until and rule.until.time() != time.max:
            until = replace(until, time=rule.until.time())
        if rule.last:
            return replace(when, time=rule.since.time(), last=When(rule.last), until=until)
        return replace(when, time=None, since=None, until=until)
    if rule.unit is Unit.WEEK and rule.since:
        when = replace(when, since=_on(rule.since - rule.since.weekday() * _DAY))
    return replace(when, place=rule.place, day=rule.day, month=rule.month)


def _on(day: date) -> When:
    return When(day=day.day, month=day.month, year=day.year)


def _since(when: When, today: date) -> date | None:
    since = when.since
    if since and since.weeks_ahead and since.weekday is None:
        since = replace(since, weekday=0)
    elif since and since.months_ahead and not (since.day or since.place):
        since = replace(since, day=1)
    return schedule.day_of(since, today) if since else None


def _led(when: When, clock: time, today: date) -> tuple[timedelta, tuple[int, time]]:
    """How long after `clock` it rings: in all, and as days and a time of day."""
    lead = timedelta(days=when.days_after, minutes=when.minutes_after)
    at = datetime.combine(today, clock) + lead
    return lead, ((at.date() - today).days, at.time())


def _earlier_or_later(rule: Rule, days: int) -> Rule:
    if rule.day and not rule.since and 1 <= rule.day + days <= max(rule.day, 28):
        return replace(rule, day=rule.day + days)
    return rule.moved(days)


def _rings(all_series: Sequence[Series], now: datetime) -> Iterator[datetime]:
    return iter(merge(*(rule.after(now, clock) for rule, clock in all_series)))


def _until(until: When, first: datetime, now: datetime) -> datetime | None:
    """The day that it names is the last on which it rings."""
    if until.time:
        end = schedule.next_moment(until, max(first - _SECOND, now).astimezone())
        return end and end.replace(tzinfo=None)
    if not schedule.names_a_day(until):
        return None
    day = schedule.day_of(
        replace(until, is_next=True) if until.days_ahead is None else until, now.date()
    )
    if day and day < first.date() and until.weekday is not None:
        day += 7 * _DAY
    return datetime.combine(day, time.max) if day else None


def _cut(series: Series, end: datetime, now: datetime) -> Series | None:
    rule, clock = series
    rule = replace(rule, until=end)
    if not (
        last := deque(rule.after(max(now, end - max(rule.period, 7 * _DAY) - _DAY * 7), clock), 1)
    ):
        return None
    is_timed = rule.unit is Unit.MINUTE and end.time() != time.max
    return replace(rule, until=last[0] if is_timed else datetime.combine(last[0], time.max)), clock
