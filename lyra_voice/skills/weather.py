"""The weather, here or elsewhere."""

from datetime import UTC
from functools import partial

from lyra_voice.core.calls import Call, Outcome
from lyra_voice.core.forecast import Conditions, Forecast
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.vocabulary import vocabulary
from lyra_voice.skills.forecast_periods import Period, periods
from lyra_voice.skills.plan import Plan, World, refusing

_WORDS = vocabulary("weather")
_SKY_OF_CODE = {code: sky for sky, codes in _WORDS["skies"].items() for code in codes}
_SNOW = (71, 73, 75, 77, 85, 86)
_FIRST_WET_CODE = 51
_WORTH_MENTIONING = 30  # percent
_STEADY = 1  # degrees


def forecast(request: Request, world: World) -> Plan:
    if not (home := world.config.weather.place):
        return refusing("weather.not_set_up")
    patience = world.config.timeouts.weather + 5
    call = Call("weather", {"place": (request.place or home)[:200]}, patience)
    return Plan(call=call, then=partial(_tell, request))


def _tell(request: Request, outcome: Outcome, world: World) -> Plan:
    if outcome.failure:
        known = outcome.failure in ("unreachable", "slow", "busy")
        return refusing(f"weather.{outcome.failure if known else 'failed'}")
    found: Forecast | None = outcome.values["forecast"]
    if found is None:
        phrase = "weather.no_such_place" if request.place else "weather.no_such_home"
        return refusing(phrase, place=request.place or world.config.weather.place)

    now = (world.now.wall.astimezone(UTC) + found.utc_offset).replace(tzinfo=None)
    asked = periods(request, now)
    if not asked or any(period.start.date() not in found.days for period in asked):
        return refusing("weather.out_of_range", days=len(found.days))
    said = [Act("weather.in", {"place": found.place})] if request.place else []
    for period in asked:
        present = found.current if period.whole_day and period.start <= now else None
        conditions = _conditions(found, period)
        said += _describe(request.slots.get("about"), conditions, present, period.words, world)
    return Plan(say=tuple(said))


def _conditions(found: Forecast, period: Period) -> Conditions:
    """From the hours, so that a shower that has passed is no part of today's forecast."""
    day = found.days[period.start.date()]
    hours = [hour for at, hour in found.hours.items() if period.start <= at < period.end]
    if not hours:
        return day
    return Conditions(
        code=max(hour.code for hour in hours),  # the codes rise with severity
        high=day.high if period.whole_day else max(hour.high for hour in hours),
        low=day.low if period.whole_day else min(hour.low for hour in hours),
        wind=max(hour.wind for hour in hours),
        chance=max((hour.chance for hour in hours if hour.chance is not None), default=None),
    )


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
    span = "steady" if then.high - then.low <= _STEADY else "range"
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


INTENTS = {"weather.forecast": forecast}
