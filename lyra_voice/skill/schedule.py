"""From what was said of a time to the moment that was meant."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from lyra_voice.core.meaning import Act, Request, When
from lyra_voice.skill.plan import Plan, World, mentions, refusing
from lyra_voice.text.locale import Locale

_NAP = timedelta(hours=3)
SMALL_HOURS = 4
_MORNING, _NOON, _EVENING = time(7), time(12), time(18)
_ABOUT_NOW = timedelta(hours=1)
_SATURDAY = 5
_LEAP_YEARS_APART = 8


def names_a_day(when: When) -> bool:
    parts = (when.days_ahead, when.weekday, when.day, when.month)
    return any(part is not None for part in parts) or bool(when.repeats)


def day_of(when: When, today: date) -> date | None:
    """The first day from today that fits. None if no day was said, or there is no such day."""
    if when.day is not None:
        months = (
            divmod(today.year * 12 + today.month - 1 + n, 12) for n in range(12 * _LEAP_YEARS_APART)
        )
        for year, month in [(when.year, (when.month or 1) - 1)] if when.year else months:
            try:
                day = date(year, month + 1, when.day)
            except ValueError:
                continue
            if when.month in (None, day.month) and (day >= today or when.year):
                return day
        return None
    if when.days_ahead is None and when.weekday is None:
        return None
    try:
        day = today + timedelta(days=when.days_ahead or 0)
        return day if when.weekday is None else day + timedelta((when.weekday - day.weekday()) % 7)
    except OverflowError:
        return None


def moment_of(when: When, now: datetime, *, day_begins: int, waking: bool) -> datetime | None:
    """The next time that fits, or None if it has passed.

    With no am or pm, hours before `day_begins` are taken for the afternoon unless they are near.
    """
    assert when.time
    day = day_of(when, now.date())
    if waking and when.days_ahead == 1 and now.hour < SMALL_HOURS:
        days = [now.date(), now.date() + timedelta(1)]  # "tomorrow" begins after sleep
    elif day:
        days = [day, day + timedelta(7)] if when.weekday is not None else [day]
    else:
        days = [now.date() + timedelta(ahead) for ahead in range(9)]
    moments = sorted(
        at
        for day in days
        for clock in _readings(when)
        if (at := datetime.combine(day, clock)) > now
        and (not when.repeats or at.weekday() in when.repeats)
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
    moments = (datetime.combine(day, at).astimezone() for day in days for at in _readings(when))
    return next((moment for moment in moments if moment > now), None)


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
    when = new if names_a_day(new) else old
    clock = new if new.time else old
    said_half = old.time.hour >= 12 if old.time and not old.either_half else old.after_noon
    after_noon = said_half if new.after_noon is None else new.after_noon
    settles = clock.either_half or (new.time is None and new.after_noon is not None)
    if clock.time and after_noon is not None and settles:
        hour = clock.time.hour % 12 + (12 if after_noon else 0)
        return replace(when, time=clock.time.replace(hour=hour), either_half=False, after_noon=None)
    after_noon = None if clock.time else after_noon
    return replace(when, time=clock.time, either_half=clock.either_half, after_noon=after_noon)


def _readings(when: When) -> list[time]:
    assert when.time
    if not when.either_half:
        return [when.time]
    return [when.time.replace(hour=when.time.hour % 12 + half) for half in (0, 12)]


def occasion_at(at: datetime, world: World) -> Act:
    ahead = (at.date() - world.now.local.date()).days
    phrase = {0: "at.today", 1: "at.tomorrow"}.get(ahead, "at.weekday" if ahead < 7 else "at.date")
    return Act("at.far_date" if ahead > 330 else phrase, {"at": at})
