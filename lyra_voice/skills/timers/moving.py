"""Moving an alarm or a reminder. Of one that repeats, only the days that were named move."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from lyra_voice.skill import (
    INSTEAD_OF,
    Act,
    Kind,
    Plan,
    Request,
    Rule,
    Timer,
    Unit,
    Wanted,
    When,
    World,
    asking,
    following,
    mentions,
    own_sentence,
    refusing,
    saying,
    schedule,
)
from lyra_voice.skills.media.waking import with_music
from lyra_voice.skills.timers import alarms, choosing, periods, repeating
from lyra_voice.skills.timers.choosing import falls_on, matching, with_one
from lyra_voice.skills.timers.naming import occasion, rings_on
from lyra_voice.skills.timers.setting import setting

_FOR_THE_USUAL = ("for_a_change", "from_a_day")
_SET = {Kind.ALARM: alarms.set_alarm, Kind.REMINDER: alarms.set_reminder}


def set_or_change(kind: Kind, request: Request, world: World) -> Plan:
    """ "Just for tomorrow, wake me at eight" is in place of the usual one, if there is one."""
    when, sentence = request.when, own_sentence(request)
    is_instead = following.takes_back("instead", request, world)
    is_named = request.text or kind is Kind.ALARM or is_instead
    if when and when.time and not when.also and is_named and INSTEAD_OF not in request.slots:
        found = matching(replace(request, when=_day_only(when)), world.pending(kind), world)
        is_usual = any(timer.rule for timer in found) and not schedule.recurs(when)
        if (found and (is_instead or world.locale.has_cue("the_same_one", sentence))) or (
            is_usual and any(world.locale.has_cue(cue, sentence) for cue in _FOR_THE_USUAL)
        ):
            slots = {**request.slots, "or": "set"}
            return change(kind, replace(request, intent=f"{kind}.change", slots=slots), world)
    return with_music(_SET[kind](request, world), request, world)


def change(kind: Kind, request: Request, world: World) -> Plan:
    """It keeps its days, and its half of the day unless another is said."""
    if request.slots.get("about") == "sound":
        return refusing("alarm.one_sound")
    if request.when is None and request.seconds is None and "days" not in request.slots:
        return asking(Wanted.WHEN, request, f"{kind}.when")
    is_a_guess = request.confidence < request.clarity
    if is_a_guess and world.locale.has_cue("one_more", own_sentence(request)):
        return _SET.get(kind, alarms.set_alarm)(request, world)
    names_one = choosing.names_a(kind, request.sentence, world)
    if not _is_instead(request):
        kind = choosing.kind_meant(kind, request, world)
    if not (names_one or world.pending(kind) or _is_instead(request)):  # "the evening one"
        kind = Kind.REMINDER if world.pending(Kind.REMINDER) else kind
    request = periods.with_weekend(request, world.locale) if request.old_when else request
    is_a_week = (
        request.old_when and request.old_when.weeks_ahead and request.old_when.weekday is None
    )
    sought = replace(request, when=None if is_a_week else request.old_when, seconds=None)
    if _is_instead(request) and request.when:
        sought = replace(sought, when=request.old_when or _day_only(request.when))
        if not matching(sought, world.pending(kind), world):
            return _SET[kind](replace(request, old_when=None), world)
    if request.text and not (names_one or matching(sought, world.pending(kind), world)):
        return world.skills["calendar.move"].plan(request, world)  # "move the dentist to Friday"

    def move(timers: list[Timer]) -> Plan:
        return _move(request, timers[0], world)

    return with_one(request, kind, world, move, sought=sought)


def signed(request: Request) -> Request:
    """ "Make it shorter" says which way, before an answer says by how much."""
    is_less = request.seconds and request.slots.get("about") == "less"
    return replace(request, seconds=-abs(request.seconds or 0)) if is_less else request


def shifting(timer: Timer, seconds: int, world: World) -> Plan:
    if abs(seconds) > 86_400 or timer.due + seconds <= world.now.elapsed:
        return refusing("alarm.cannot_move")
    if timer.at:
        at = timer.at + timedelta(seconds=seconds)
        over = at.date() - timer.at.date()  # past midnight, its days move with it
        rule = timer.rule and timer.rule.moved(over.days if timer.clock else 0)
        if rule and rule.since and not timer.clock:
            rule = replace(rule, since=rule.since + timedelta(seconds=seconds))
        skips = frozenset(day + over for day in timer.skips)
        timer = replace(timer, rule=rule, skips=skips).set_for(at, world.now)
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
    if request.slots.get("days") == "none":
        return shifting(replace(timer, rule=None, skips=frozenset()), 0, world)
    if request.slots.get("days") == "until" and timer.rule:
        return _moved(replace(request, when=When(until=request.when)), timer, world)
    if request.slots.get("days") == "until":
        return refusing("rule.too_odd")
    if request.slots.get("days") == "more" and (when := request.when):
        days = when.repeats or {day for day in [when.weekday] if day is not None}
        if not (days and timer.weekdays):
            return refusing("alarm.which_days")
        days = timer.weekdays | (
            {5, 6} if mentions(request.words, "weekend", world.locale) else days
        )
        return _moved(replace(request, when=When(repeats=frozenset(days))), timer, world)
    if plan := _from_a_day(request, timer, world) or _for_a_while(request, timer, world):
        return plan
    if not (parts := _parted(request, timer, world)):
        return _moved(request, timer, world)
    part, rest = parts
    plan = _moved(request, part, world)
    if plan.asks or plan.unable:
        return plan
    say = (*plan.say, Act("alarm.other_days", {"at": rest.at}))
    return replace(plan, say=say, save=(*plan.save, rest), mentions_timers=plan.save)


def _from_a_day(request: Request, timer: Timer, world: World) -> Plan | None:
    """It stays as it is until then: "from next week, make it half six"."""
    when, today = request.when, world.now.local.date()
    if not (when and when.time and timer.rule and timer.weekdays and timer.clock):
        return None
    if when.until or when.lasting or not world.locale.has_cue("from_a_day", own_sentence(request)):
        return None
    named = when if schedule.names_a_day(when) else request.old_when or when
    named = replace(named, weekday=0) if named.weeks_ahead and named.weekday is None else named
    if schedule.recurs(named) or not (first := schedule.day_of(named, today)):
        return None
    new = When(when.time, when.either_half, since=When(days_ahead=(first - today).days))
    plan = _moved(replace(request, when=new, old_when=None, sentence=""), timer, world)
    rule = replace(timer.rule, until=datetime.combine(first - timedelta(1), time.max))
    rest = replace(timer, id=world.next_timer_id, rule=rule).next_after(world.now.wall, world.now)
    if not (rest and plan.save):
        return plan
    say = (*plan.say, Act("alarm.until_then", {"at": rest.at}))
    return replace(plan, say=say, save=(*plan.save, rest), mentions_timers=plan.save)


def _for_a_while(request: Request, timer: Timer, world: World) -> Plan | None:
    """Several days move, and then it is as it was: "at eight for the rest of the week"."""
    when, period = request.when, periods.of_a_move(request, world)
    if not (period and when and when.time and timer.rule and timer.clock and timer.weekdays):
        return None
    days, has_an_end = period.days_of(timer, world) - timer.skips, when.until or when.lasting
    if len(days) < (1 if has_an_end else 2):
        return saying(f"{timer.kind}.none_then") if has_an_end else None
    clock = schedule.amended(When(timer.clock), When(when.time, when.either_half)).time or when.time
    first, last = datetime.combine(min(days), time()), datetime.combine(max(days), time.max)
    rule = Rule(frozenset(day.weekday() for day in days), since=first, until=last)
    new = replace(timer, id=world.next_timer_id, rule=rule, at=datetime.combine(first, clock))
    part, rest = new.next_after(world.now.wall, world.now), timer.skipping(days, world.now)
    if not (part and rest):
        return None
    moved = Act(f"{timer.kind}.set", {"when": occasion(part, world), "label": timer.label})
    say = moved, Act("alarm.other_days", {"at": rest.at})
    return Plan(say=say, save=(part, rest), mentions_timers=(part,))


def _parted(request: Request, timer: Timer, world: World) -> tuple[Timer, Timer] | None:
    """The days that are to move as an alarm of their own, and the rest. None if all move."""
    if not (timer.rule and timer.at and timer.clock) or request.slots.get("span") == "always":
        return None
    now, new = world.now, replace(timer, id=world.next_timer_id, paused_with=None)
    named = [when for when in (request.old_when, request.when) if when]
    when = next(filter(schedule.names_a_day, named), When())
    if schedule.recurs(when):
        only_its_days = when is request.when and not when.time
        if only_its_days or when.unit or not when.repeats < timer.weekdays:
            return None
        some = replace(new, rule=replace(timer.rule, weekdays=when.repeats))
        others = replace(timer, rule=replace(timer.rule, weekdays=timer.weekdays - when.repeats))
        part, rest = some.next_after(now.wall, now), others.next_after(now.wall, now)
        return (part, rest) if part and rest else None
    day = schedule.day_of(when, now.local.date())
    if (
        when.weekday is not None
        and timer.rule.weekdays == {when.weekday}
        and when is request.old_when
    ):
        day = None  # "the Friday alarm" is its name
    elif (
        when is request.when
        and len(timer.rule.weekdays) < 2
        and (when.weekday is not None or when.day)
        and not (when.is_next or when.month or when.weeks_ahead is not None)
    ):
        day = None  # "move bin night to Wednesday" is for every week
    if day and when.weeks_ahead and when.weekday is None:  # "next week's"
        eve = datetime.combine(day - timedelta(day.weekday() + 1), time.max)
        day = next(timer.upcoming(eve), timer.at).date()
    is_once = any(world.locale.has_cue(cue, request.sentence) for cue in ("just_once", "this_week"))
    if day is None and not (is_once or _is_instead(request)):
        return None
    at = datetime.combine(day or timer.at.date(), timer.at.time())
    if when.weekday is not None and at <= now.local:
        at += timedelta(days=7)
    if not falls_on(timer, at.date()):  # it moves to a day of its own, from its next
        at = timer.at
    part = replace(new, rule=None, skips=frozenset()).set_for(at, now)
    rest = timer.skipping({at.date()}, now)
    return (part, rest) if rest else None


def _moved(request: Request, timer: Timer, world: World) -> Plan:
    if request.when is None:
        return shifting(timer, signed(request).seconds or 0, world)
    at = rings_on(timer, world)
    was = repeating.when_of(timer, at)
    if not timer.rule and at.date() <= world.now.local.date():
        is_today = request.old_when and schedule.names_a_day(request.old_when)
        was = When(was.time, days_ahead=0 if is_today or request.when.unit else None)
    elif timer.weekdays and len(timer.weekdays) == 1 and request.when.weekday is not None:
        was = replace(was, unit=Unit.WEEK)
    others = replace(world, timers=tuple(other for other in world.timers if other.id != timer.id))
    when = schedule.amended(was, request.when)
    if request.old_when and request.old_when.weeks_ahead and when.weekday is not None:
        when = replace(when, weeks_ahead=request.old_when.weeks_ahead)
    elif not timer.rule and when.weekday is not None and at.date() > world.now.local.date():
        when = replace(when, is_next=True)  # today would have been called "today"
    return setting(replace(request, when=when), replace(timer, paused_with=None), others)
