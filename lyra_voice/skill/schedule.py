"""From what was said of a time to the moment that was meant."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import islice
from operator import itemgetter
from typing import Any

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from lyra_voice.core.clock import local_time
from lyra_voice.core.meaning import Act, Request, Unit, When
from lyra_voice.core.stored.calendar import EVENT
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.rules import Rule
from lyra_voice.skill.plan import Plan, World, mentions, refusing
from lyra_voice.text.locale import Locale

_A_SMALL_MOVE = 2  # hours. From 18:00, "no, tomorrow at nine" is no move to 21:00
_NAP = timedelta(hours=3)
SMALL_HOURS = 4
_MORNING, _NOON, _EVENING = time(7), time(12), time(18)
_ABOUT_NOW = timedelta(hours=1)
_SATURDAY, _WHOLE_WEEK = 5, 7
_LEAP_YEARS_APART = 8


def names_a_day(when: When) -> bool:
    parts = (when.days_ahead, when.weekday, when.day, when.month, when.months_ahead, when.place)
    return any(part is not None for part in parts) or recurs(when)


def recurs(when: When) -> bool:
    return bool(when.unit or (when.repeats and not when.place))


def day_of(when: When, today: date) -> date | None:
    """The first day from today that fits. None if no day was said, or there is no such day."""
    shift = timedelta(when.days_after)
    try:
        day = _day_named(when, today)
        return day and day + shift
    except (OverflowError, ValueError):
        return None


def _day_named(when: When, today: date) -> date | None:
    month = today + relativedelta(months=when.months_ahead or 0)
    if when.day is not None or when.place:
        is_fixed = bool(when.year) or when.months_ahead is not None
        first = month.replace(day=1, year=when.year or month.year) if is_fixed else today
        first = first.replace(month=when.month or 1) if when.year else first
        weekdays = when.repeats if when.weekday is None else frozenset({when.weekday})
        rule = Rule(weekdays if when.place else frozenset(), Unit.MONTH, 1, when.place, when.day)
        times = rule.after(datetime.combine(first, time()), _NOON)
        days = (at.date() for at in islice(times, 1 if is_fixed else 12 * _LEAP_YEARS_APART))
        return next(
            (d for d in days if when.month in (None, d.month) and when.day in (None, d.day)), None
        )
    if when.weekday is not None and when.weeks_ahead is not None:
        return today + timedelta(7 * when.weeks_ahead - today.weekday() + when.weekday)
    if when.days_ahead is None and when.weekday is None and when.months_ahead is None:
        return None
    day = month + timedelta(when.days_ahead or when.is_next)
    return day if when.weekday is None else day + timedelta((when.weekday - day.weekday()) % 7)


def named_day(said: str, world: World) -> Mapping[str, Any] | None:
    """The locale's entry for a day such as Easter, as it is kept in this country."""
    words = " ".join(world.locale.plain_words(said))
    days = world.locale.vocabulary("days")["days"]
    kept_here = (day for day in days if world.region in day.get("regions", [world.region]))
    return next((day for day in kept_here if re.search(rf"\b({day['words']})\b", words)), None)


def in_year(named: Mapping[str, Any], year: int) -> date:
    if "after_easter" in named:
        return easter(year) + timedelta(days=named["after_easter"])
    day = date(year, named["month"], named["day"])
    return day + timedelta(days=(named.get("weekday", day.weekday()) - day.weekday()) % 7)


def day_in(record: Record, today: date, locale: Locale) -> date | None:
    """An event's day, or the only one that a fact names. "Friday" counts from when it was told."""
    if record.kind == EVENT:
        return date.fromisoformat(record.fields["start"][:10])
    text = record.fields.get("text", "")
    keys, found, start = [word.key for word in locale.split(text)], [], 0
    while start < len(keys):
        read = locale.numerals.times(keys, start)
        start, said = max(read, default=(start + 1, None), key=itemgetter(0))
        if said and (named := said.when()) and names_a_day(named):
            found.append(named)
    if len(found) != 1 or (when := found[0]).interval > 1:
        return None
    if when.repeats and not when.place:
        return min(today + timedelta((day - today.weekday()) % 7) for day in when.repeats)
    if when.unit or locale.has_cue("yearly", text):
        return day_of(replace(when, year=None), today) if when.day or when.place else None
    if "at" in record.fields:
        return day_of(when, local_time(record.fields["at"]).date())
    return day_of(when, today) if when.month else None


def moment_of(when: When, now: datetime, *, day_begins: int, waking: bool) -> datetime | None:
    """The next time that fits, or None if it has passed.

    With no am or pm, hours before `day_begins` are taken for the afternoon unless they are near.
    """
    assert when.time
    if shift := timedelta(minutes=when.minutes_after):
        at = moment_of(replace(when, minutes_after=0), now, day_begins=day_begins, waking=waking)
        if at and at + shift <= now and not names_a_day(when) and not when.either_half:
            at += timedelta(1)
        return at + shift if at and at + shift > now else None
    day = day_of(when, now.date())
    if waking and when.days_ahead == 1 and now.hour < SMALL_HOURS:
        days = [now.date(), now.date() + timedelta(1)]  # "tomorrow" begins after sleep
    elif day:
        days = [day, day + timedelta(7)] if when.weekday is not None and not when.place else [day]
    else:
        days = [now.date() + timedelta(ahead) for ahead in range(9)]
    moments = sorted(
        at
        for day in days
        for clock in readings(when)
        if (at := datetime.combine(day, clock)) > now
        and (not when.repeats or when.days_after or at.weekday() in when.repeats)
    )
    if not moments or not when.either_half:
        return next(iter(moments), None)
    soonest = moments[0]
    if when.days_ahead == 0 and not when.repeats and soonest.hour >= day_begins:
        return soonest
    if names_a_day(when):
        usual = (at for at in moments if day_begins <= at.hour < day_begins + 12)
    elif soonest - now <= _NAP and not (waking and soonest.hour > 18):
        return soonest
    else:
        usual = (
            at for at in moments if day_begins <= at.hour < day_begins + (12 if waking else 24)
        )
    return next(usual, soonest)


def next_moment(when: When, now: datetime) -> datetime | None:
    """The soonest that fits, with its own offset, as the clocks may change in the night."""
    day, today = day_of(when, now.date()), now.date()
    if day is None and when.day is not None:
        return None
    days = [day] if day else [today, today + timedelta(1)]
    if day and when.weekday is not None:
        days.append(day + timedelta(7))
    shift = timedelta(minutes=when.minutes_after)
    moments = (datetime.combine(d, at).astimezone() + shift for d in days for at in readings(when))
    return next((moment for moment in moments if moment > now), None)


def is_put_off(request: Request, locale: Locale) -> bool:
    """Its length is how long until it begins: "in ten minutes"."""
    words, marker = request.words, locale["routines"]["before_a_delay"]
    return any(locale.length_after(marker, words, n) for n in range(len(words)))


def end_of_pause(request: Request, now: datetime, locale: Locale) -> datetime | Plan:
    """The end of "until ten", "this afternoon" or "today". Or else the refusal."""
    when, words = request.when, set(request.words)
    assert when
    if when.repeats or (when.time and not mentions(words, "until", locale)):
        return refusing("time.only_from_now")
    begins, ends = _part_of_the_day(when, words, locale)
    if mentions(words, "until", locale):
        end = next_moment(replace(when, time=when.time or begins or _MORNING), now)
        return end or refusing("time.passed")
    first = last = day_of(when, now.date()) or now.date()
    if mentions(words, "weekend", locale):
        first = now.date() + timedelta(_SATURDAY - now.weekday())
        last = first + timedelta(1)
    elif begins == _EVENING and first == now.date() and now.hour < SMALL_HOURS:
        first = last = first - timedelta(1)  # "tonight" lasts past midnight
    if datetime.combine(first, begins or time()).astimezone() - now > _ABOUT_NOW:
        return refusing("time.only_from_now")
    end = datetime.combine(last if ends else last + timedelta(1), ends or _MORNING).astimezone()
    return end if end > now else refusing("time.passed")


def _part_of_the_day(
    when: When, words: set[str], locale: Locale
) -> tuple[time | None, time | None]:
    """When it begins and ends, where that is not with the day itself."""
    if not when.after_noon:
        return None, None if when.after_noon is None else _NOON
    return (_NOON, _EVENING) if mentions(words, "afternoon", locale) else (_EVENING, None)


def amended(old: When | None, new: When) -> When:
    """Whatever the new one leaves unsaid stays as it was."""
    if old is None:
        return new
    when = _with_day(old, new)
    for name in ("since", "last"):
        when = replace(when, **{name: getattr(new, name) or getattr(when, name)})
    if (ends := new if new.until or new.lasting or new.count else old) is new or recurs(when):
        when = replace(when, until=ends.until, lasting=ends.lasting, count=ends.count)
    if old.time and new.time and 1 + len(old.also) < old.often > 1 + len(new.also) and not old.unit:
        more = When(new.time, new.either_half)  # the next of "three times a day"
        return replace(old, also=(*old.also, more, *new.also))
    clock = new if new.time else old
    lead = new.minutes_after or (0 if new.time and old.time else old.minutes_after)
    more_days = (new if names_a_day(new) else old).also
    also = (*(each for each in clock.also if each.time), *(d for d in more_days if not d.time))
    when = replace(when, also=also, minutes_after=lead)
    when = replace(when, at_this_time=not clock.time and (old.at_this_time or new.at_this_time))
    said_half = old.time.hour >= 12 if old.time and not old.either_half else old.after_noon
    if old.time and not old.either_half and new.time and new.either_half:
        near = _nearest(readings(new), old.time)  # from eleven, "one" is 1 PM
        is_afresh = names_a_day(new) and abs(near.hour - old.time.hour) > _A_SMALL_MOVE
        said_half = None if is_afresh else near.hour >= 12
    after_noon = said_half if new.after_noon is None else new.after_noon
    settles = clock.either_half or (new.time is None and new.after_noon is not None)
    if clock.time and after_noon is not None and settles:
        hour = clock.time.hour % 12 + (12 if after_noon else 0)
        return replace(when, time=clock.time.replace(hour=hour), either_half=False, after_noon=None)
    after_noon = None if clock.time else after_noon
    return replace(when, time=clock.time, either_half=clock.either_half, after_noon=after_noon)


def _nearest(clocks: list[time], to: time) -> time:
    def distance(clock: time) -> tuple[int, bool]:
        hours = abs(clock.hour - to.hour)
        return min(hours, 24 - hours), (clock.hour >= 12) != (to.hour >= 12)

    by_day = [clock for clock in clocks if clock.hour >= min(to.hour, SMALL_HOURS) or to.hour > 21]
    return min(by_day, key=distance)


def _with_day(old: When, new: When) -> When:
    """How often and on which day may be said apart: "every other week"... "Tuesday"."""
    if not names_a_day(new):
        return replace(old, days_after=new.days_after or old.days_after)
    has_a_day = names_a_day(replace(old, unit=None))
    if not names_a_day(replace(new, unit=None)):
        days = frozenset() if len(old.repeats) == _WHOLE_WEEK else old.repeats
        old = replace(old, days_after=new.days_after or old.days_after)
        return replace(old, unit=new.unit, interval=new.interval, often=new.often, repeats=days)
    lead = new.days_after or (0 if has_a_day else old.days_after)
    if old.unit and not new.unit and not (has_a_day and new.repeats):
        new = replace(new, unit=old.unit, interval=old.interval, often=old.often, since=old.since)
    return replace(new, days_after=lead)


def readings(when: When) -> list[time]:
    assert when.time
    if not when.either_half:
        return [when.time]
    return [when.time.replace(hour=when.time.hour % 12 + half) for half in (0, 12)]


def occasion_at(at: datetime, world: World) -> Act:
    return Act(f"at.{_how_far(at, world)}", {"at": at})


def day_at(at: date, world: World) -> Act:
    """Such as "tomorrow" or "on Friday"."""
    return Act(f"on.{_how_far(at, world)}", {"at": at})


def _how_far(at: date, world: World) -> str:
    ahead = at.toordinal() - world.now.local.toordinal()
    near = {0: "today", 1: "tomorrow"}.get(ahead, "weekday" if 0 < ahead < 7 else "date")
    return "far_date" if ahead > 330 else near
