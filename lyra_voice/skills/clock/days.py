"""The date of another day, and how long it is until one."""

import contextlib
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from lyra_voice.skill import (
    Act,
    Locale,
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


def tell_day(request: Request, world: World) -> Plan:
    today = world.now.wall.date()
    name, day = _day_meant(request, today, world.locale)
    if day is None:
        return _unknown(request, world)
    if name:
        return saying("day.named" if day >= today else "day.named_past", name=name, day=day)
    ahead = (day - today).days
    near = {-1: "day.yesterday", 0: "day.today", 1: "day.tomorrow"}
    return saying(near.get(ahead, "day.future" if ahead > 0 else "day.past"), day=day)


def count_down(request: Request, world: World) -> Plan:
    now, when = world.now.wall, request.when
    name, day = _day_meant(request, now.date(), world.locale)
    if request.slots.get("about") == "since" and day and day > now.date():
        name, day = _day_meant(request, now.date() - _comes_round(when or When()), world.locale)
    if day is None:
        return _unknown(request, world)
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
    return saying(f"until.{kind}.{distance}", name=name, day=day, days=abs(ahead))


def another_day(today: Request, heard: Request, world: World) -> Request | None:
    request = following.refilled(today, heard, world)
    return replace(request, intent="date.of") if request and heard.when else request


def _comes_round(when: When) -> timedelta:
    if when.weekday is not None:
        return timedelta(7)
    return timedelta(30 if when.day and not when.month else 365)


def _unknown(request: Request, world: World) -> Plan:
    if request.when or request.seconds:
        return refusing("day.impossible")
    question = world.locale.vocabulary("days")["question"].format(
        day=request.label or request.text or ""
    )
    return world.skills.or_else(question, world, asking(Wanted.WHEN, request, "day.which"))


def _day_meant(request: Request, today: date, locale: Locale) -> tuple[str | None, date | None]:
    said = " ".join(
        locale.plain_words(f"{request.label or ''} {request.text or ''} {request.sentence}")
    )
    when = request.when or When()
    vocabulary = locale.vocabulary("days")
    with contextlib.suppress(OverflowError, ValueError):
        for named in vocabulary["days"]:
            if re.search(rf"\b({named['words']})\b", said):
                shifts = (shift for words, shift in vocabulary["years"].items() if words in said)
                if (shift := next(shifts, None)) is not None:
                    when = When(year=today.year + shift)
                days = (_in_year(named, year) for year in _years(when, today))
                return named["name"], next(day for day in days if when.year or day >= today)
        if request.when:
            return None, _resolved(when, today)
        if request.seconds:
            return None, today + timedelta(seconds=request.seconds)
    return None, None


def _resolved(when: When, today: date) -> date | None:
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


def _in_year(named: Mapping[str, Any], year: int) -> date:
    if "after_easter" in named:
        return _easter(year) + timedelta(days=named["after_easter"])
    day = date(year, named["month"], named["day"])
    return day + timedelta(days=(named.get("weekday", day.weekday()) - day.weekday()) % 7)


def _easter(year: int) -> date:
    """The Sunday after the Gregorian calendar's paschal full moon."""
    century, golden = year // 100, year % 19
    moon = (century - century // 4 - (8 * century + 13) // 25 + 19 * golden + 15) % 30
    if moon == 29 or (moon == 28 and golden > 10):
        moon -= 1
    full_moon = date(year, 3, 21) + timedelta(days=moon)
    return full_moon + timedelta(days=7 - full_moon.isoweekday() % 7)
