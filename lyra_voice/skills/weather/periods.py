"""Which stretch of time a question about the weather means."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from lyra_voice.skill import Locale, Request, When

_HOURS_FROM_A_TIME = 2  # a shower soon after it matters too
_EARLIEST_MEANT = 6  # "at five" is in the afternoon
_FURTHEST_DAYS = 366
_SATURDAY = 5


@dataclass(frozen=True)
class Period:
    """In the place's own time, and never in the past."""

    start: datetime
    end: datetime
    words: str
    whole_day: bool = False


def periods(request: Request, now: datetime, locale: Locale) -> tuple[Period, ...]:
    """None for a day that is past or far off, and two for a weekend."""
    when, said = _when(request, now), set(locale.plain_words(request.sentence))
    today, this_hour = now.date(), now.replace(minute=0, second=0, microsecond=0)
    if when.weekday == _SATURDAY and locale.vocabulary("weather")["weekend"] in said:
        saturday = today + timedelta(_SATURDAY - today.weekday())
        return tuple(
            _whole(day, this_hour, locale)
            for day in (saturday, saturday + timedelta(1))
            if day >= today
        )
    if (day := _day(when, today)) is None:
        return ()
    names_a_day = replace(when, time=None, either_half=False, after_noon=None) != When()
    for each in [day] if names_a_day else [day, day + timedelta(1)]:
        for period in _parts(when, said, each, today, locale):
            if period.end > now:
                return (replace(period, start=max(period.start, this_hour)),)
    return (_whole(day, this_hour, locale),)


def _when(request: Request, now: datetime) -> When:
    if request.when or not request.seconds:
        return request.when or When()
    later = now + timedelta(seconds=min(max(request.seconds, 0), _FURTHEST_DAYS * 86_400))
    whole_days = request.seconds % 86_400 == 0
    return When(None if whole_days else later.time(), days_ahead=(later.date() - now.date()).days)


def _day(when: When, today: date) -> date | None:
    if not 0 <= (first := when.days_ahead or 0) <= _FURTHEST_DAYS:
        return None
    wanted = (when.year, when.month, when.day, when.weekday)
    for day in (today + timedelta(first + ahead) for ahead in range(31)):
        actual = (day.year, day.month, day.day, day.weekday())
        if all(part in (None, value) for part, value in zip(wanted, actual, strict=True)):
            return day
    return None


def _parts(when: When, said: set[str], day: date, today: date, locale: Locale) -> list[Period]:
    """What an hour, or a part of the day, could mean on this day; the likeliest first."""

    def period(first: int, last: int, words: str) -> Period:
        midnight = datetime.combine(day, time())
        return Period(midnight + timedelta(hours=first), midnight + timedelta(hours=last), words)

    name = _name(day, today, locale)
    if when.time is not None:
        hours = [hour := when.time.hour]
        if when.either_half and hour < 12:
            hours = [hour + 12] if hour < _EARLIEST_MEANT else [hour, hour + 12]
        return [period(hour, hour + _HOURS_FROM_A_TIME, _at(name, hour, locale)) for hour in hours]
    if when.after_noon is None:
        return []
    fitting = [
        part
        for part in locale.vocabulary("weather")["parts"]
        if (part["hours"][0] >= 12) == when.after_noon
    ]
    part = next((part for part in fitting if said.intersection(part["cues"])), fitting[-1])
    first, last = part["hours"]
    return [period(first, last, part["today"] if day == today else f"{name} {part['name']}")]


def _whole(day: date, this_hour: datetime, locale: Locale) -> Period:
    midnight = datetime.combine(day, time())
    name = _name(day, this_hour.date(), locale)
    return Period(max(midnight, this_hour), midnight + timedelta(1), name, whole_day=True)


def _name(day: date, today: date, locale: Locale) -> str:
    ahead = (day - today).days
    vocabulary = locale.vocabulary("weather")
    words = vocabulary["near_days"][ahead] if ahead < 2 else vocabulary["weekdays"][day.weekday()]
    if ahead >= 7:
        month = vocabulary["months"][day.month - 1]
        words = vocabulary["far_day"].format(weekday=words, month=month, day=day.day)
    return str(words)


def _at(day: str, hour: int, locale: Locale) -> str:
    vocabulary = locale.vocabulary("weather")
    half = vocabulary["halves"][hour // 12]
    return str(
        vocabulary["hour"].format(day=day, hour=hour % 12 or 12, hour_of_day=hour, half=half)
    )
