"""The weather, here or elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import median_high

from lyra_voice.skill import Act, Call, Locale, Outcome, Plan, Request, World, refusing
from lyra_voice.skill.shared import Conditions, Forecast
from lyra_voice.skills.weather.periods import Period, periods

_SNOW = (71, 73, 75, 77, 85, 86)
_CLOUD = (0, 1, 2, 3)
_FOG = (45, 48)
# The mildest first. The WMO's own order has a slight shower above heavy snow.
_WET = (51, 53, 55, 61, 80, 81, 63, 77, 71, 85, 65, 82, 56, 57, 73, 86, 66, 75, 67, 95, 96, 99)
_WORTH_MENTIONING = 30  # percent
_STEADY = 1  # degrees


def forecast(request: Request, world: World) -> Plan:
    if not (home := world.config.weather.place):
        return refusing("weather.not_set_up")
    before = request.sentence.partition(request.place)[0] if request.place else ""
    if world.locale.has_cue("for_an_occasion", before):  # "dry for the school run"
        request = replace(request, place=None)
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

    now = world.now.wall.astimezone(found.zone).replace(tzinfo=None)
    asked = periods(request, now, world.locale)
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
    hours = [hour for at, hour in found.hours if period.start <= at < period.end]
    if not hours:
        return day
    return Conditions(
        codes=tuple(code for hour in hours for code in hour.codes),
        high=day.high if period.whole_day else max(hour.high for hour in hours),
        low=day.low if period.whole_day else min(hour.low for hour in hours),
        wind=max(hour.wind for hour in hours),
        chance=max((hour.chance for hour in hours if hour.chance is not None), default=None),
    )


def _describe(
    about: str | None, then: Conditions, present: Conditions | None, when: str, world: World
) -> tuple[Act, ...]:
    of_the_kind = [code for code in then.codes if about and _kind(code) == about]
    code = _telling(of_the_kind or then.codes)

    def act(phrase: str, of: Conditions = then) -> Act:
        unit = world.locale.vocabulary("weather")["speed"][world.config.weather.units]
        sky = _sky(code if of is then else of.codes[0], world.locale)
        degrees = {
            "high": _degrees(of.high, world.locale),
            "low": _number(of.low, world.locale),
            "top": _number(of.high, world.locale),
        }
        values = {"when": when, "sky": sky, "wind": of.wind, "unit": unit, "chance": of.chance}
        return Act(f"weather.{phrase}", values | degrees)

    freezing = then.high <= (32 if world.config.weather.units == "imperial" else 0)
    falling = _kind(code) or ("snow" if freezing else "rain")
    likely = (then.chance or 0) >= _WORTH_MENTIONING
    chance = (act(f"chance.{falling}"),) * likely
    span = "steady" if then.high - then.low <= _STEADY else "range"
    match about:
        case "wind":
            return (*((act("wind.now", present),) if present else ()), act("wind"))
        case "temperature":
            now = (act("temperature.now", present),) if present else ()
            return (*now, act(f"temperature.{span}"))
        case "rain" | "snow" if _kind(code):
            return (act("expect" if of_the_kind else f"instead_of_{about}"), *chance)
        case "rain" | "snow" if likely and about in ("rain", falling):
            return (act("maybe_dry"), *chance)
        case "rain" | "snow":
            return (act(f"no_{about}"),)
    return (*((act("now", present),) if present else ()), act(span), *chance)


def _kind(code: int) -> str | None:
    return "snow" if code in _SNOW else "rain" if code in _WET else None


def _telling(codes: Sequence[int]) -> int:
    """The worst that falls, else fog, else the usual cloud: one grey hour makes no grey day."""
    if notable := [code for code in (*_FOG, *_WET) if code in codes]:
        return notable[-1]
    return median_high([code for code in codes if code in _CLOUD] or codes)


def _sky(code: int, locale: Locale) -> str:
    vocabulary = locale.vocabulary("weather")
    skies = (sky for sky, codes in vocabulary["skies"].items() if code in codes)
    return str(next(skies, vocabulary["unknown_sky"]))


def _number(degrees: int, locale: Locale) -> str:
    minus: str = locale.vocabulary("weather")["minus"]
    return minus.format(size=-degrees) if degrees < 0 else str(degrees)


def _degrees(degrees: int, locale: Locale) -> str:
    form: str = locale.vocabulary("weather")["degree" if abs(degrees) == 1 else "degrees"]
    return form.format(number=_number(degrees, locale))
