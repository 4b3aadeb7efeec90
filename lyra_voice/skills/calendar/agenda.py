"""What a day holds: its events, its reminders, and what Lyra was told about it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import NamedTuple

from lyra_voice.skill import (
    EVENT,
    Act,
    Kind,
    Plan,
    Record,
    Request,
    Timer,
    When,
    World,
    local_time,
    mentions,
    read_out,
    refusing,
    saying,
    schedule,
)
from lyra_voice.skills.calendar.events import is_all_day, span

_AT_A_TIME = 6
_NOON, _EVENING = time(12), time(18)
_SATURDAY = 5


class _Entry(NamedTuple):
    at: datetime
    words: Act
    source: Record | Timer


def tell(request: Request, world: World) -> Plan:
    when = request.when or When()
    if not (days := _days(request, when, world)):
        return refusing("day.impossible")
    begins, ends = _hours(request, when, world)
    entries: list[_Entry] = []
    for day in days:
        start, end = datetime.combine(day, begins), datetime.combine(day, ends)
        entries += _events(start, end, world)
        entries += _rings(start, end, world, with_routine=len(days) == 1)
    entries = sorted([*entries, *_facts(days, world)], key=lambda entry: entry.at)
    if not entries:
        return saying("agenda.nothing")

    def by_day(some: "list[_Entry]") -> Iterator[Act]:
        for day, held in groupby(some, lambda entry: entry.at.date()):
            things = [entry.words for entry in held]
            yield Act("agenda.day", {"day": schedule.day_at(day, world), "things": things})

    opening = Act("agenda.count" if entries[1:] else "agenda.one", {"count": len(entries)})
    plan = read_out(request, opening, entries, lambda some: [*by_day([*some])], _AT_A_TIME)
    sources = [entry.source for entry in entries]
    return replace(
        plan,
        mentions=tuple(each for each in sources if isinstance(each, Record)),
        mentions_timers=tuple(each for each in sources if isinstance(each, Timer)),
    )


def _days(request: Request, when: When, world: World) -> list[date]:
    today = world.now.local.date()
    first, count = schedule.day_of(when, today), 1
    if mentions(request.words, "weekend", world.locale):
        first, count = today + timedelta(_SATURDAY - today.weekday()), 2
    elif when.weekday is None and mentions(request.words, "week", world.locale) and not when.day:
        weeks = when.weeks_ahead or 0
        first, count = today + timedelta(7 * weeks - today.weekday()), 7
    elif when.months_ahead is not None and not (when.day or when.place) and first:
        first = first.replace(day=1)
        count = ((first + timedelta(31)).replace(day=1) - first).days
    elif when.repeats or not schedule.names_a_day(when):
        first, count = today, 7 if when.repeats else 1
    days = [first + timedelta(ahead) for ahead in range(count)] if first else []
    days = [day for day in days if not when.repeats or day.weekday() in when.repeats]
    return [day for day in days if day >= today or count == 1]


def _hours(request: Request, when: When, world: World) -> tuple[time, time]:
    if when.after_noon is None:
        return time(), time.max
    if not when.after_noon:
        return time(), _NOON
    is_early = mentions(request.words, "afternoon", world.locale)
    return (_NOON, _EVENING) if is_early else (time(17), time.max)


def _events(start: datetime, end: datetime, world: World) -> Iterator[_Entry]:
    for event in world.kept(EVENT):
        begins, ends = span(event)
        if begins < end and (ends > start or begins >= start):
            is_timed = not is_all_day(event) and begins.date() == start.date()
            values = {"what": event.fields["title"], "times": [begins]}
            words = Act("agenda.at" if is_timed else "agenda.all_day", values)
            yield _Entry(max(begins, start), words, event)


def _rings(start: datetime, end: datetime, world: World, *, with_routine: bool) -> Iterator[_Entry]:
    """What rings on most days would drown a whole week."""
    found: dict[str, list[tuple[datetime, Timer]]] = {}
    start = max(start - timedelta(seconds=1), world.now.local)
    for timer in (*world.pending(Kind.REMINDER), *world.pending(Kind.ALARM)):
        is_routine = timer.rule and (not timer.clock or len(timer.weekdays) >= _SATURDAY)
        if not timer.label or timer.paused_with is not None or (is_routine and not with_routine):
            continue
        at: datetime | None = local_time(world.now.origin + timer.due).replace(tzinfo=None)
        at = next(timer.upcoming(start), None) if timer.rule else timer.at or at
        if at and start < at < end:
            found.setdefault(timer.label, []).append((at, timer))
    for label, rings in found.items():
        times, timer = sorted(at for at, _ in rings), rings[0][1]
        phrase = "agenda.from" if timer.rule and not timer.clock else "agenda.at"
        yield _Entry(times[0], Act(phrase, {"what": label, "times": times}), timer)


def _facts(days: list[date], world: World) -> Iterator[_Entry]:
    """Only the newest are read for a date, since there may be thousands."""
    for fact in world.kept("fact")[-200:]:
        day = schedule.day_in(fact, days[0], world.locale)
        if day and day in days and not world.locale.has_cue("deed", fact.fields["text"]):
            words = Act("agenda.told", {"what": fact.fields["text"]})
            yield _Entry(datetime.combine(day, time.max), words, fact)
