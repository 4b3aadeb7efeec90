"""Moving an alarm or a reminder. Of one that repeats, only the days that were named move."""

from dataclasses import replace
from datetime import datetime, timedelta

from lyra_voice.skill import (
    Act,
    Kind,
    Plan,
    Request,
    Timer,
    Wanted,
    When,
    World,
    asking,
    refusing,
    saying,
    schedule,
)
from lyra_voice.skills.timers import alarms, choosing, periods
from lyra_voice.skills.timers.choosing import matching, occasion, rings_on, with_one


def change(kind: Kind, request: Request, world: World) -> Plan:
    """It keeps its days, and its half of the day unless another is said."""
    if request.when is None and request.seconds is None:
        return asking(Wanted.WHEN, request, f"{kind}.when")
    names_one = choosing.names_a(kind, request.sentence, world)
    if world.in_mind and not names_one and kind is Kind.ALARM:  # "it"
        kind = Kind.REMINDER if world.in_mind[0].kind is Kind.REMINDER else kind
    request = periods.with_weekend(request, world.locale) if request.old_when else request
    sought = replace(request, when=request.old_when, seconds=None)
    if _is_instead(request) and request.when:
        kind = Kind.ALARM
        sought = replace(sought, when=request.old_when or _day_only(request.when))
        if not matching(sought, world.pending(kind), world):
            return alarms.set_alarm(request, world)
    return with_one(request, kind, world, lambda it: _move(request, it[0], world), sought=sought)


def shifting(timer: Timer, seconds: int, world: World) -> Plan:
    if abs(seconds) > 86_400 or timer.due + seconds <= world.now.elapsed:
        return refusing("alarm.cannot_move")
    if timer.at:
        at = timer.at + timedelta(seconds=seconds)
        over = at.date() - timer.at.date()  # past midnight, its days move with it
        repeats = frozenset((day + over.days) % 7 for day in timer.repeats)
        skips = frozenset(day + over for day in timer.skips)
        timer = replace(timer, repeats=repeats, skips=skips).set_for(at, world.now)
    else:
        timer = replace(timer, seconds=timer.seconds + seconds, due=timer.due + seconds)
    plan = saying(f"{timer.kind}.set", when=occasion(timer, world), label=timer.label)
    return replace(plan, save=(timer,))


def _is_instead(request: Request) -> bool:
    """As in "wake me at seven instead", which sets an alarm if there is none to move."""
    return request.slots.get("or") == "set"


def _day_only(when: When) -> When:
    """The half of the day stays, so that a morning's alarm does not take an evening's place."""
    after_noon = when.time.hour >= 12 if when.time and not when.either_half else None
    return replace(when, time=None, after_noon=after_noon)


def _move(request: Request, timer: Timer, world: World) -> Plan:
    if not (parts := _parted(request, timer, world)):
        return _moved(request, timer, world)
    part, rest = parts
    plan = _moved(request, part, world)
    if plan.asks or plan.unable:
        return plan
    say = (*plan.say, Act("alarm.other_days", {"at": rest.at}))
    return replace(plan, say=say, save=(*plan.save, rest), mentions_timers=plan.save)


def _parted(request: Request, timer: Timer, world: World) -> tuple[Timer, Timer] | None:
    """The days that are to move as an alarm of their own, and the rest. None if all move."""
    if not (timer.repeats and timer.at):
        return None
    now, new = world.now, replace(timer, id=world.next_timer_id, paused_with=None)
    named = [when for when in (request.old_when, request.when) if when]
    when = next(filter(schedule.names_a_day, named), When())
    if when.repeats:
        only_its_days = when is request.when and not when.time
        if only_its_days or not when.repeats < timer.repeats:
            return None
        part = replace(new, repeats=when.repeats)
        rest = replace(timer, repeats=timer.repeats - when.repeats)
        return part.next_after(now.local, now), rest.next_after(now.local, now)
    day = schedule.day_of(when, now.local.date())
    if when.weekday is not None and timer.repeats == {when.weekday} and when is request.old_when:
        day = None  # "the Friday alarm" is its name
    if day is None and not (
        _is_instead(request) or world.locale.has_cue("just_once", request.sentence)
    ):
        return None
    at = datetime.combine(day or timer.at.date(), timer.at.time())
    if when.weekday is not None and at <= now.local:
        at += timedelta(days=7)
    if at.weekday() not in timer.repeats:  # it moves to a day of its own, from its next
        at = timer.at
    part = replace(new, repeats=frozenset(), skips=frozenset()).set_for(at, now)
    return part, timer.skipping({at.date()}, now)


def _moved(request: Request, timer: Timer, world: World) -> Plan:
    if request.when is None:
        return shifting(timer, request.seconds or 0, world)
    at = rings_on(timer, world)
    was = When(at.time().replace(second=0, microsecond=0), repeats=timer.repeats)
    if not timer.repeats and at.date() > world.now.local.date():
        was = replace(was, day=at.day, month=at.month, year=at.year)
    elif request.old_when and not timer.repeats and schedule.names_a_day(request.old_when):
        was = replace(was, days_ahead=0)
    others = replace(world, timers=tuple(other for other in world.timers if other.id != timer.id))
    when = schedule.amended(was, request.when)
    return alarms.setting(replace(request, when=when), replace(timer, paused_with=None), others)
