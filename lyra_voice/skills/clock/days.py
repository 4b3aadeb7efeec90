"""The date of another day, and how long it is until one."""

import contextlib
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

from lyra_voice.skill import (
    Act,
    Call,
    Outcome,
    Plan,
    Request,
    Wanted,
    When,
    World,
    asking,
    following,
    refusing,
    saying,
    schedule,
)

_YEARS_SEARCHED = 9  # from one leap day to the next can be eight

_GoOn = Callable[[Request, World, str | None, date], Plan]


def tell_day(request: Request, world: World) -> Plan:
    return _with_day(request, world, _telling)


def count_down(request: Request, world: World) -> Plan:
    return _with_day(request, world, _counting)


def count_between(request: Request, world: World) -> Plan:
    today = world.now.wall.date()
    first = request.old_when and schedule.day_of(request.old_when, today)
    if first and request.when and request.when.day and not request.when.days_ahead:
        today = first  # "from the 20th of December to the 3rd of January"
    if not (first and request.when and (last := schedule.day_of(request.when, today))):
        return refusing("day.impossible")
    return saying("day.between", days=abs((last - first).days), first=first, last=last)


def _telling(_request: Request, world: World, name: str | None, day: date) -> Plan:
    today = world.now.wall.date()
    if name:
        return saying("day.named" if day >= today else "day.named_past", name=name, day=day)
    ahead = (day - today).days
    near = {-1: "day.yesterday", 0: "day.today", 1: "day.tomorrow"}
    return saying(near.get(ahead, "day.future" if ahead > 0 else "day.past"), day=day)


def _counting(request: Request, world: World, name: str | None, day: date) -> Plan:
    now, when = world.now.wall, request.when
    if when and (name or day < now.date()):
        when = replace(when, day=day.day, month=day.month, year=day.year)
    if when and when.time and (moment := schedule.next_moment(when, now)):
        minutes = math.ceil((moment.timestamp() - now.timestamp()) / 60)
        if minutes <= 48 * 60:
            return saying("day.time_until", seconds=minutes * 60, moment=moment)
    ahead = (day - now.date()).days
    kind = "named" if name else "date"
    if ahead >= 14 and world.locale.vocabulary("days")["weeks"] in request.words:
        weeks, days = divmod(ahead, 7)
        form = {0: "whole", 1: "and_a_day"}.get(days, "and_days")
        length = Act(f"weeks.{form}", {"weeks": weeks, "days": days})
        return saying(f"until.{kind}.weeks", name=name, day=day, weeks=length)
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}
    distance = near.get(ahead, "ahead" if ahead > 0 else "ago")
    if distance == "ahead" and world.locale.vocabulary("days")["sleeps"] in request.words:
        distance = "sleeps"
    return saying(f"until.{kind}.{distance}", name=name, day=day, days=abs(ahead))


def another_day(today: Request, heard: Request, world: World) -> Request | None:
    request = following.refilled(today, heard, world)
    return replace(request, intent="date.of") if request and heard.when else request


def _comes_round(when: When) -> timedelta:
    if when.weekday is not None:
        return timedelta(7)
    return timedelta(30 if when.day and not when.month else 365)


def _with_day(request: Request, world: World, go_on: _GoOn) -> Plan:
    """The day may be a named one, a date, or one that Lyra was told of."""
    today, when, locale = world.now.wall.date(), request.when or When(), world.locale
    if request.slots.get("about") == "since" and when.days_ahead is None:
        today -= _comes_round(when) - timedelta(when.weekday is None)
    said = " ".join(
        locale.plain_words(f"{request.label or ''} {request.text or ''} {request.sentence}")
    )
    vocabulary = locale.vocabulary("days")
    if lead := timedelta(when.days_after):  # "ten days before Christmas"
        unshifted = replace(request, when=replace(when, days_after=0))
        return _with_day(
            unshifted, world, lambda _r, _w, _name, day: go_on(request, world, None, day + lead)
        )
    if named := schedule.named_day(said, world):
        shift = next((n for words, n in vocabulary["years"].items() if words in said), None)
        year = re.search(r"\b(19|2[01])\d\d\b", said)
        when = When(year=int(year[0]) if year else when.year)
        when = when if shift is None else When(year=today.year + shift)
        earliest = date.min if when.year else today
        return _named_day(named, _years(when, today), earliest, partial(go_on, request, world))
    if not (request.when or request.seconds):
        return _remembered(request, world, go_on)
    with contextlib.suppress(OverflowError, ValueError):
        later = today + timedelta(seconds=request.seconds or 0)
        if day := _resolved(when, today) if request.when else later:
            return go_on(request, world, None, day)
    return refusing("day.impossible")


def _named_day(
    named: Mapping[str, Any], years: range, earliest: date, go_on: Callable[[str, date], Plan]
) -> Plan:
    def first_of(days: Iterable[date]) -> Plan:
        day = next((day for day in days if day >= earliest), None)
        return go_on(named["name"], day) if day else refusing("day.impossible")

    def looked_up(outcome: Outcome, _world: World) -> Plan:
        days = [day for day, name in outcome.values.get("days", ()) if name == named["called"]]
        return first_of(
            min(day for day in days if day.year == year)
            for year in sorted({day.year for day in days})
        )

    if "country" not in named:
        return first_of(schedule.in_year(named, year) for year in years)
    arguments = {"country": named["country"], "years": years[:2], "festivals": True}
    return Plan(call=Call("public_holidays", arguments), then=looked_up)


def _remembered(request: Request, world: World, go_on: _GoOn) -> Plan:
    def dated(plan: Plan) -> Plan:
        if plan.call and (then := plan.then):
            return replace(plan, then=lambda outcome, world: dated(then(outcome, world)))
        today = world.now.local.date()
        days = {schedule.day_in(each, today, world.locale) for each in plan.mentions} - {None}
        if len(days) != 1 or (day := days.pop()) is None:
            return plan  # it is read out, for the person to make of it what they can
        return replace(go_on(request, world, None, day), mentions=plan.mentions)

    question = world.locale.vocabulary("days")["question"].format(
        day=request.label or request.text or ""
    )
    return dated(world.skills.or_else(question, world, asking(Wanted.WHEN, request, "day.which")))


def _resolved(when: When, today: date) -> date | None:
    if (
        when.months_ahead is not None
        or when.place
        or (when.weeks_ahead and when.weekday is not None)
    ):
        return schedule.day_of(when, today)
    if when.day or when.month or when.year:
        return next((day for day in _dates(when, today) if when.year or day >= today), None)
    start = today + timedelta(days=when.days_ahead or 0)
    if when.weekday is None:
        return start
    ahead = (when.weekday - start.weekday()) % 7
    return start + timedelta(days=ahead if ahead or when.days_ahead or when.time else 7)


def _dates(when: When, today: date) -> Iterator[date]:
    for year in _years(when, today):
        for month in [when.month] if when.month else range(1, 13):
            with contextlib.suppress(ValueError):
                yield date(year, month, when.day or 1)


def _years(when: When, today: date) -> range:
    first = when.year or today.year
    return range(first, first + (1 if when.year else _YEARS_SEARCHED))
