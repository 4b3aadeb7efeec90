"""The time and the date, here and elsewhere."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import count

from lyra_voice.skill import (
    Act,
    Call,
    Outcome,
    Plan,
    Request,
    World,
    following,
    local_time,
    refusing,
    saying,
    schedule,
)

_DAY = 86_400
_FURTHEST = 100 * 365 * _DAY


def tell_time(request: Request, world: World) -> Plan:
    if request.seconds and not request.place:
        return _later(request.seconds, world)
    return _telling(request, world, ("time",))


def count_from(request: Request, world: World) -> Plan:
    """As in "what's 40 minutes before seven?"."""
    when, today = request.when, world.now.wall.date()
    days, rest = divmod(request.seconds or 0, _DAY)
    is_in_days = days and not rest and abs(days) * _DAY < _FURTHEST
    if when and is_in_days and not when.time and (day := schedule.day_of(when, today)):
        day += timedelta(days)
        return saying("day.future" if day >= today else "day.past", day=day)
    if not (when and when.time and request.seconds and abs(request.seconds) < _DAY):
        return refusing("maths.unclear")
    then = datetime.combine(world.now.wall.date(), when.time) + timedelta(seconds=request.seconds)
    phrase = "time.either_half" if when.either_half else "time.counted"
    return saying(phrase, then=then, hour=then.hour % 12 or 12, minute=then.minute)


def tell_age(request: Request, world: World) -> Plan:
    today, when = world.now.wall.date(), request.when
    year = when.year if when else request.number
    if not year or year % 1 or not 1000 <= year < today.year:
        return refusing("day.impossible")
    age = today.year - int(year)
    if when and when.month and when.day:
        return saying("date.age", age=age - ((today.month, today.day) < (when.month, when.day)))
    return saying("date.ages", before=age - 1, after=age)


def which_day_there(heard: Request, world: World) -> Request | None:
    """For "is that tomorrow?", after the time in another place."""
    done = world.recent_turn and world.recent_turn.done
    if (
        done
        and done.intent == "time.now"
        and done.place
        and world.locale.has_cue("which_day", heard.sentence)
    ):
        return replace(following.meaning("date.today", heard), place=done.place)
    return None


def tell_date(request: Request, world: World) -> Plan:
    now = world.now.wall
    match request.slots.get("about"):
        case "year":
            return saying("date.year", year=now.year)
        case "month":
            return saying("date.month", now=now)
        case "leap":
            year = next(year for year in count(now.year) if calendar.isleap(year))
            return saying("date.leap" if year == now.year else "date.no_leap", year=year)
        case "week":
            return saying("date.week", week=now.isocalendar().week)
        case "length":
            months = world.locale["times"]["months"]
            month = next((months[word] for word in request.words if word in months), now.month)
            first = now.date().replace(now.year + (month < now.month), month, 1)
            return saying(
                "date.length",
                month=first,
                year=first.year,
                days=calendar.monthrange(first.year, month)[1],
            )
        case "clocks":
            return _next_change_of_the_clocks(now)
    return _telling(request, world, ("date",))


def tell_both(request: Request, world: World) -> Plan:
    return _telling(request, world, ("time", "date"))


def _next_change_of_the_clocks(now: datetime) -> Plan:
    for days in range(1, 368):
        noon = datetime.combine(now.date() + timedelta(days), time(12)).astimezone()
        if moved := (noon.utcoffset() or timedelta()) - (now.utcoffset() or timedelta()):
            return saying("date.forward" if moved > timedelta() else "date.back", day=noon)
    return saying("date.no_change")


def _later(seconds: int, world: World) -> Plan:
    if abs(seconds) > _FURTHEST:
        return refusing("day.impossible")
    then = local_time(world.now.wall.timestamp() + seconds)
    phrase = "time.later" if seconds > 0 else "time.earlier"
    return saying(phrase if then.date() == world.now.wall.date() else f"{phrase}_on", then=then)


def _telling(request: Request, world: World, parts: Sequence[str]) -> Plan:
    now = world.now.wall
    if not request.place or re.fullmatch(
        world.locale.vocabulary("days")["here"], request.place, re.IGNORECASE
    ):
        phrases = {"time": "time.now", "date": "date.today"}
        return Plan(say=tuple(Act(phrases[part], {"now": now}) for part in parts))
    about, then = request.slots.get("about"), None
    if about in ("then", "theirs") and request.when and request.when.time:
        then = schedule.next_moment(request.when, now)
    elif request.seconds and abs(request.seconds) < _FURTHEST:
        then = local_time(now.timestamp() + request.seconds)

    def tell(outcome: Outcome, _world: World) -> Plan:
        if outcome.failure or not outcome.values["times"]:
            phrase = "place.failed" if outcome.failure else "place.unknown"
            return refusing(phrase, place=request.place)
        place, times = outcome.values["place"], outcome.values["times"]
        if then and about == "theirs" and len(times) == 1:
            there = then.replace(tzinfo=times[0][1].tzinfo)
            return saying("place.theirs", there=there, place=place, here=there.astimezone())
        if then:
            pairs = [(place, times[0][1])] if len(times) == 1 else times
            values = ({"here": then, "place": city, "there": there} for city, there in pairs)
            return Plan(say=tuple(Act("place.then", each) for each in values))
        if about == "zone" and len(times) == 1:
            there = times[0][1]
            return Plan(say=(_difference(place, there, now), _there(parts, place, there, now)))
        if "time" not in parts:
            times = list({there.date(): (city, there) for city, there in times[::-1]}.values())
        if len(times) == 1:
            return Plan(say=(_there(parts, place, times[0][1], now),))
        each = (_there(parts, city, there, now) for city, there in times)
        return Plan(say=(Act("place.several"), *each))

    return Plan(call=Call("places", {"place": request.place, "now": then or now}), then=tell)


def _difference(place: str, there: datetime, here: datetime) -> Act:
    ahead = (there.replace(tzinfo=None) - here.replace(tzinfo=None)) // timedelta(seconds=1)
    phrase = "place.level" if not ahead else "place.ahead" if ahead > 0 else "place.behind"
    return Act(phrase, {"place": place, "seconds": abs(ahead)})


def _there(parts: Sequence[str], place: str, there: datetime, here: datetime) -> Act:
    phrase = f"place.{'_and_'.join(parts)}"
    if "date" not in parts and there.date() != here.date():
        phrase = "place.time_ahead" if there.date() > here.date() else "place.time_behind"
    return Act(phrase, {"place": place, "now": there})
