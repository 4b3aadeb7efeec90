"""The weather, here or elsewhere."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

from lyra_voice.core.calls import Call, Outcome
from lyra_voice.core.forecast import Conditions, Forecast
from lyra_voice.core.meaning import Act, Request, When
from lyra_voice.core.vocabulary import vocabulary
from lyra_voice.skills.plan import Plan, World, saying

_WORDS = vocabulary("weather")
_SKY_OF_CODE = {code: sky for sky, codes in _WORDS["skies"].items() for code in codes}
_SNOW = (71, 73, 75, 77, 85, 86)
_FIRST_WET_CODE = 51
_WORTH_MENTIONING = 30  # percent
_HOURS_FROM_A_TIME = 3  # "this evening" arrives as a time, and a shower near it matters too
_EARLIEST_MEANT = 6  # "at five" is in the afternoon


def forecast(request: Request, world: World) -> Plan:
    if not (home := world.config.weather.place):
        return _unable("weather.not_set_up")
    patience = world.config.timeouts.weather + 5
    call = Call("weather", {"place": (request.place or home)[:200]}, patience)
    return Plan(call=call, then=partial(_tell, request))


def _tell(request: Request, outcome: Outcome, world: World) -> Plan:
    if outcome.failure:
        known = outcome.failure in ("unreachable", "slow", "busy")
        return _unable(f"weather.{outcome.failure if known else 'failed'}")
    found: Forecast | None = outcome.values["forecast"]
    if found is None:
        phrase = "weather.no_such_place" if request.place else "weather.no_such_home"
        return _unable(phrase, place=request.place or world.config.weather.place)

    now = (world.now.wall.astimezone(UTC) + found.utc_offset).replace(tzinfo=None)
    when = _when(request, now)
    day = _day(when, now.date())
    if day is None or day < now.date() or day not in found.days:
        return _unable("weather.out_of_range", days=len(found.days))
    start = _start(when, day, now)
    conditions = _conditions(found, day, start, now)
    words = _day_words(start.date() if start else day, now.date())
    if start:
        half = _WORDS["halves"][start.hour // 12]
        words = _WORDS["hour"].format(day=words, hour=start.hour % 12 or 12, half=half)
    present = found.current if day == now.date() and not start else None
    said = _describe(request.slots.get("about"), conditions, present, words, world)
    if request.place:
        said = (Act("weather.in", {"place": found.place}), *said)
    return Plan(say=said)


def _when(request: Request, now: datetime) -> When:
    if request.when or not request.seconds:
        return request.when or When()
    later = now + timedelta(seconds=min(max(request.seconds, 0), 366 * 86_400))
    whole_days = request.seconds % 86_400 == 0
    return When(None if whole_days else later.time(), days_ahead=(later.date() - now.date()).days)


def _day(when: When, today: date) -> date | None:
    if when.days_ahead is not None and when.weekday is None:
        return today + timedelta(when.days_ahead) if abs(when.days_ahead) < 366 else None
    wanted = (when.year, when.month, when.day, when.weekday)
    for day in (today + timedelta(ahead) for ahead in range(max(when.days_ahead or 0, 0), 32)):
        actual = (day.year, day.month, day.day, day.weekday())
        if all(part in (None, value) for part, value in zip(wanted, actual, strict=True)):
            return day
    return None


def _start(when: When, day: date, now: datetime) -> datetime | None:
    """The hour that was asked about; None for a whole day, or for a part of today that is past."""
    if when.time is None:
        return None
    hour, this_hour = when.time.hour, now.replace(minute=0, second=0, microsecond=0)
    hours = [hour]
    if when.either_half and hour < 12:
        hours = [hour + 12] if hour < _EARLIEST_MEANT else [hour, hour + 12]
    names_a_day = replace(when, time=None, either_half=False) != When()
    days = [day] if names_a_day else [day, day + timedelta(1)]
    starts = (datetime.combine(each, time(hour)) for each in days for hour in hours)
    return next((start for start in starts if start >= this_hour), None)


def _conditions(found: Forecast, day: date, start: datetime | None, now: datetime) -> Conditions:
    """A shower that has passed is no part of today's forecast."""
    whole = found.days[day]
    if start:
        first, end = start, start + timedelta(hours=_HOURS_FROM_A_TIME)
    elif day == now.date():
        first, end = now - timedelta(minutes=59), datetime.combine(day, time.max)
    else:
        return whole
    hours = [hour for at, hour in found.hours.items() if first <= at < end]
    if not hours:
        return whole
    return replace(
        hours[0] if start else whole,
        code=max(hour.code for hour in hours),  # the codes rise with severity
        wind=max(hour.wind for hour in hours),
        chance=max((hour.chance for hour in hours if hour.chance is not None), default=None),
    )


def _day_words(day: date, today: date) -> str:
    ahead = (day - today).days
    words = _WORDS["near_days"][ahead] if ahead < 2 else _WORDS["weekdays"][day.weekday()]
    if ahead >= 7:
        month = _WORDS["months"][day.month - 1]
        words = _WORDS["far_day"].format(weekday=words, month=month, day=day.day)
    return str(words)


def _describe(
    about: str | None, then: Conditions, present: Conditions | None, when: str, world: World
) -> tuple[Act, ...]:
    def act(phrase: str, of: Conditions = then) -> Act:
        unit = _WORDS["speed"][world.config.weather.units]
        sky = _SKY_OF_CODE.get(of.code, _WORDS["unknown_sky"])
        degrees = {"high": _degrees(of.high), "low": _number(of.low), "top": _number(of.high)}
        values = {"when": when, "sky": sky, "wind": of.wind, "unit": unit, "chance": of.chance}
        return Act(f"weather.{phrase}", values | degrees)

    snowy, wet = then.code in _SNOW, then.code >= _FIRST_WET_CODE
    likely = (then.chance or 0) >= _WORTH_MENTIONING
    freezing = then.high <= (32 if world.config.weather.units == "imperial" else 0)
    chance = (act("chance.snow" if snowy or (freezing and not wet) else "chance.rain"),) * likely
    span = "hour" if then.high == then.low else "day"
    match about:
        case "wind":
            return (*((act("wind.now", present),) if present else ()), act("wind"))
        case "temperature":
            now = (act("temperature.now", present),) if present else ()
            return (*now, act(f"temperature.{span}"))
        case "rain" | "snow" if wet:
            asked_for = snowy == (about == "snow")
            return (act("expect" if asked_for else f"instead_of_{about}"), *chance)
        case "rain" if likely:
            return (act("maybe_dry"), *chance)
        case "rain" | "snow":
            return (act(f"no_{about}"),)
    return (*((act("now", present),) if present else ()), act(span), *chance)


def _number(degrees: int) -> str:
    return str(_WORDS["minus"].format(size=-degrees) if degrees < 0 else degrees)


def _degrees(degrees: int) -> str:
    return str(_WORDS["degree" if abs(degrees) == 1 else "degrees"].format(number=_number(degrees)))


def _unable(phrase: str, **values: object) -> Plan:
    return replace(saying(phrase, **values), unable=True)


INTENTS = {"weather.forecast": forecast}
