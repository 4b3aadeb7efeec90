"""A reminder that is set by something else: Easter, a birthday that Lyra knows, the dentist."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime

from lyra_voice.skill import EVENT, Kind, Plan, Request, Wanted, When, World, asking, schedule
from lyra_voice.skills.timers.naming import rings_on

OCCASION = "occasion"
"""The slot that holds its words."""


def with_its_date(request: Request, world: World) -> Request | Plan:
    """With the occasion's time as `old_when`. It asks, unless it knows of just one."""
    if not (said := request.slots.get(OCCASION) or request.label):
        return request
    slots = {name: value for name, value in request.slots.items() if name != OCCASION}
    request, when = replace(request, label=None, slots=slots), request.when or When()
    if schedule.names_a_day(replace(when, unit=None)) or (when.minutes_after and when.time):
        return request
    if len(found := set(_known(said, world))) != 1:
        return asking(Wanted.WHEN, request, "rule.before_what")
    at = found.pop()
    clock = at.time() if isinstance(at, datetime) else None
    return replace(request, old_when=When(clock, day=at.day, month=at.month, year=at.year))


def _known(said: str, world: World) -> Iterator[date]:
    """From the first source that has it: the calendar, the facts, the reminders, the named days."""
    words, today = world.locale.key_words, world.now.local.date()
    sought = words(said).keys() - words(world.locale.vocabulary("calendar")["general"]).keys()

    def fits(text: str) -> bool:
        return bool(sought) and sought <= words(text).keys()

    starts = sorted(e.fields["start"] for e in world.kept(EVENT) if fits(e.fields["title"]))
    facts = (fact for fact in world.kept("fact") if fits(fact.fields["text"]))
    days = (schedule.day_in(fact, today, world.locale) for fact in facts)
    if start := next((start for start in starts if start >= today.isoformat()), None):
        yield (datetime if "T" in start else date).fromisoformat(start)
    elif told := [day for day in days if day and day >= today]:
        yield from told
    elif timers := [t for t in world.pending(Kind.REMINDER) if fits(t.label or "")]:
        yield from (rings_on(timer, world) for timer in timers)
    elif (named := schedule.named_day(said, world)) and "country" not in named:
        yearly = (schedule.in_year(named, today.year + ahead) for ahead in (0, 1))
        yield next(day for day in yearly if day >= today)
