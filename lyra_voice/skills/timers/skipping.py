"""Cancelling, skipping, pausing and resuming alarms and reminders, on the days that were named."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from lyra_voice.skill import (
    CHOSEN,
    EVENT,
    EVERY_DAY,
    Act,
    Kind,
    Locale,
    Plan,
    Request,
    Rule,
    Timer,
    Wanted,
    When,
    World,
    asking,
    choice,
    described,
    mentions,
    refusing,
    saying,
    schedule,
    together,
)
from lyra_voice.skills.timers import alarms, choosing, periods
from lyra_voice.skills.timers.choosing import matching
from lyra_voice.skills.timers.naming import describe, rings_on
from lyra_voice.skills.timers.periods import Period, period_of

_ONCE, _ALWAYS = "once", "always"
_HOW_LONG = "span"


def cancel(kind: Kind, request: Request, world: World, *, every: bool = False) -> Plan:
    if _is_to_be_kept(request, world.locale):
        return pause(kind, request, world)
    if not every:  # of one, the others are left in any case
        spared = (t for t in request.sparing if not world.locale.has_cue("the_rest", t.sentence))
        request = replace(request, sparing=tuple(spared))
    is_vague = not (choosing.names_a(kind, request.sentence, world) or world.pending(kind))
    if is_vague and world.locale.has_cue("just_once", request.sentence):  # "skip Friday"
        kind = Kind.REMINDER if world.pending(Kind.REMINDER) else kind
    heard = [t for t in (*world.ringing, *world.rang) if t.kind is Kind.REMINDER is kind]
    no_more = world.locale.has_cue("no_more", request.sentence)
    if heard and no_more and not (every or _describes_one(request)):  # "stop reminding me"
        goes_on = [t for t in world.pending(kind) if t.rule and t.label == heard[-1].label]
        if len(goes_on) == 1 and not goes_on[0].clock:
            gone = choosing.cancelling(goes_on, world)
            silent = (timer.id for timer in heard if timer not in world.ringing)
            return replace(gone, delete=(*gone.delete, *silent), ends_ring=True)
    if not every and (plan := _silencing(kind, request, world)):
        return plan
    request = _with_days_sorted(request, world.locale)
    period = period_of(request, kind, world)
    is_named = choosing.names_a(kind, request.sentence, world)
    may_be_an_event = request.text and not is_named and world.kept(EVENT)
    if may_be_an_event and not matching(_sought(request, period), world.pending(kind), world):
        return world.skills["calendar.cancel"].plan(request, world)

    def remove(timers: list[Timer]) -> Plan:
        if not request.confirmed and any(
            _how_long(request, period, t, world.locale) is None for t in timers
        ):
            if len(timers) > 1:
                return choosing.checking(request, timers, world)
            return replace(_once_or_always(request, timers[0], world), ends_ring=every)
        plans = [_removed(request, period, timer, world) for timer in timers]
        if all(plan.delete for plan in plans):
            return choosing.removing(request, timers, world, every=every)
        gone = [timer for timer, plan in zip(timers, plans, strict=True) if plan.delete]
        if gone and not request.confirmed:
            return choosing.checking(request, gone, world)
        return together(plans)

    return _with_those_meant(kind, request, world, remove, every=every)


def pause(kind: Kind, request: Request, world: World) -> Plan:
    """Until it is resumed, or for the days that were named. Nothing is deleted."""
    if world.ringing and not _describes_one(request):
        return Plan(ends_ring=True)
    if _is_to_be_kept(request, world.locale):
        request = replace(request, sparing=())
    kind = choosing.kind_meant(kind, request, world)
    is_of_a_timer = world.in_mind and world.in_mind[0].kind is Kind.TIMER
    if is_of_a_timer and mentions(request.words[:2], "it", world.locale):
        return refusing("say_it_whole")
    request = _with_days_sorted(request, world.locale)
    period = period_of(request, kind, world)
    if request.seconds and not period:
        return asking(Wanted.WHEN, replace(request, seconds=None), "alarm.which_day")

    def switch_off(timer: Timer) -> Plan:
        if period and timer.rule:
            return _skipped(timer, period, world)
        paused = replace(timer, paused_with=0.0).set_for(rings_on(timer, world), world.now)
        return replace(saying("alarm.paused", timer=describe(timer, world)), save=(paused,))

    return _with_those_meant(kind, request, world, lambda them: together(map(switch_off, them)))


def resume(kind: Kind, request: Request, world: World) -> Plan:
    kind = choosing.kind_meant(kind, request, world)
    request = _with_days_sorted(request, world.locale)
    period = period_of(request, kind, world)

    def switch_on(timer: Timer) -> Plan:
        at = rings_on(timer, world)
        skips = timer.skips if timer.paused_with is not None else frozenset()
        skips = timer.skips - period.days_of(timer, world) if period else skips
        if period and timer.paused_with is not None and timer.rule:  # it stays off until then
            skips |= Period(world.now.local, period.start).days_of(timer, world)
        on = replace(timer, paused_with=None, skips=skips)
        if timer.rule or at <= world.now.local:  # one whose day has gone by rings on the next
            ruled = replace(on, rule=timer.rule or Rule(EVERY_DAY), at=at)
            if not (later := ruled.next_after(world.now.wall, world.now)):
                return refusing("alarm.run_out", timer=describe(timer, world))
            on = replace(later, rule=timer.rule)
        elif timer.at:
            on = on.set_for(at, world.now)
        values = {
            "timer": describe(timer, world),
            "when": schedule.occasion_at(rings_on(on, world), world),
        }
        if request.slots.get("about") == "usual" and (moved := _in_its_place(timer, on, world)):
            return Plan(say=(Act("alarm.as_usual", values),), save=(on,), delete=moved)
        if on == timer:
            return Plan(say=(Act("alarm.on_already", values),), mentions_timers=(timer,))
        return Plan(say=(Act("alarm.resumed", values),), save=(on,))

    off = [t for t in world.pending(kind) if t.skips or t.paused_with is not None]
    among = off if matching(_sought(request, period), off, world) else None
    return _with_those_meant(
        kind, request, world, lambda them: together(map(switch_on, them)), among=among
    )


def end_snooze(request: Request, world: World) -> Plan | None:
    put_off = [timer for timer in world.timers if alarms.is_snoozed(timer, world.locale)]
    snoozed = matching(request, put_off, world)
    return choosing.cancelling(snoozed, world) if snoozed else None


def _silencing(kind: Kind, request: Request, world: World) -> Plan | None:
    """What is ringing or snoozed comes before anything that is set for later."""
    if CHOSEN in request.slots or request.sparing or request.confirmed:
        return None
    rings = matching(request, world.ringing, world)
    is_named_for_later = _describes_one(request) and matching(request, world.pending(kind), world)
    goes_on = [t for t in matching(request, world.pending(kind), world) if t.rule]
    if rings and goes_on and world.locale.has_cue("no_more", request.sentence):
        return None
    if rings and (
        not is_named_for_later or world.locale.has_cue("switching_off", request.sentence)
    ):
        return Plan(ends_ring=True)
    return end_snooze(request, world) if kind is Kind.ALARM else None


def _in_its_place(was: Timer, now: Timer, world: World) -> tuple[int, ...]:
    """Those to which the days that it has got back were moved."""
    return tuple(
        other.id
        for other in world.pending(was.kind)
        if other.id > was.id and other.label == was.label and (not other.rule or other.rule.until)
        if rings_on(other, world).date() in was.skips - now.skips
    )


def _is_to_be_kept(request: Request, locale: Locale) -> bool:
    """As in "turn it off, but don't delete it"."""
    return any(locale.has_cue("itself", thing.sentence) for thing in request.sparing)


def _describes_one(request: Request) -> bool:
    return bool(request.when or request.old_when or request.label or request.text)


def _with_days_sorted(request: Request, locale: Locale) -> Request:
    """The day in "tomorrow's alarm" is not only its name, but the one day that is meant."""
    request = periods.with_weekend(request, locale)
    named, when = request.old_when, request.when
    if when and request.slots.get("days") == "until":  # "...and start it again on Monday"
        return replace(request, when=When(until=when), slots={})
    if when and when.weekday is not None and request.slots.get("days") == "fewer":
        is_both = mentions(request.words, "weekend", locale)
        request = replace(
            request, when=When(repeats=frozenset({when.weekday, 6} if is_both else {when.weekday}))
        )
    if named and not request.when and not named.repeats:
        return replace(request, when=named, old_when=None)
    if named and request.when and request.when.repeats:  # "my weekday alarm on Fridays"
        return replace(request, old_when=replace(named, repeats=request.when.repeats))
    return request


def _sought(request: Request, period: Period | None) -> Request:
    if period is None:
        return replace(request, when=request.old_when or request.when)
    return replace(
        request, seconds=None, when=request.old_when or periods.without_its_day(request.when)
    )


def _with_those_meant(
    kind: Kind,
    request: Request,
    world: World,
    act: choosing.Action,
    *,
    every: bool = False,
    among: Sequence[Timer] | None = None,
) -> Plan:
    period = period_of(request, kind, world)
    if period and period.end - period.start > periods.LONGEST:
        return refusing("alarm.pause_range")
    when = request.when
    if when and not period and (when.since or when.until):
        return refusing("alarm.which_days")
    among = choosing.spoken_of(request, world.pending(kind) if among is None else among, world)
    if period:
        among = [timer for timer in among if period.days_of(timer, world)]
        if not among and world.pending(kind) and not world.ringing:
            return saying(f"{kind}.none_then")
    every = (
        every
        or bool(period and period.is_counted and request.number)
        or choosing.names_several(request, world.locale)
    )
    sought = _sought(request, period)
    return choosing.with_one(
        request, kind, world, act, sought=sought, among=among, every=every, as_set=True
    )


def _how_long(request: Request, period: Period | None, timer: Timer, locale: Locale) -> str | None:
    """None if the words leave open whether one that repeats is to go for good."""
    if said := request.slots.get(_HOW_LONG):
        return said
    if not timer.rule:
        return _ALWAYS
    if locale.has_cue("just_once", request.sentence):
        days = request.when.repeats if request.when and not period else None
        return _ALWAYS if days and days < timer.weekdays else _ONCE  # "skip Fridays"
    if period:  # "the Friday alarm" is also the name of one that rings only then
        is_its_name = request.when and timer.weekdays == {request.when.weekday}
        return None if is_its_name else _ONCE
    return _ALWAYS if locale.has_cue("for_good", request.sentence) else None


def _once_or_always(request: Request, timer: Timer, world: World) -> Plan:
    options = {
        how: replace(request, slots={CHOSEN: str(timer.id), _HOW_LONG: how})
        for how in (_ONCE, _ALWAYS)
    }
    values = {"timer": describe(timer, world), "rule": timer.rule and described(timer.rule)}
    return choice(request, options, Act("alarm.once_or_always", values))


def _removed(request: Request, period: Period | None, timer: Timer, world: World) -> Plan:
    if timer.rule and _how_long(request, period, timer, world.locale) == _ONCE:
        return _skipped(timer, period, world)
    when = request.old_when or request.when
    days = timer.weekdays - when.repeats if when and when.repeats else None
    rule = timer.rule and days and replace(timer.rule, weekdays=days)
    if rule and (fewer := replace(timer, rule=rule).next_after(world.now.wall, world.now)):
        plan = saying("alarm.fewer_days", timer=describe(timer, world), days=days)
        return replace(plan, save=(fewer,))
    return choosing.cancelling([timer], world)


def _skipped(timer: Timer, period: Period | None, world: World) -> Plan:
    days = period.days_of(timer, world) if period else {rings_on(timer, world).date()}
    if period and period.is_counted and not timer.clock:
        later = timer.next_after(period.end - timedelta(seconds=1), world.now)
    elif period or timer.clock:
        later = timer.skipping(days, world.now)
    else:  # only the next of today's
        later = timer.next_after(rings_on(timer, world), world.now)
    if not later:  # nothing would be left of it
        return choosing.cancelling([timer], world)
    values = {
        "timer": describe(timer, world),
        "when": schedule.occasion_at(rings_on(later, world), world),
        "day": min(days),
        "last": max(days),
    }
    if timer.paused_with is not None:
        return Plan(say=(Act("alarm.paused_already", values),), mentions_timers=(timer,))
    if days <= timer.skips:
        return Plan(say=(Act("alarm.skipped_already", values),), mentions_timers=(timer,))
    is_next = rings_on(timer, world).date() in days
    phrase = "skipped_days" if len(days) > 1 else "skipped" if is_next else "skipped_later"
    if period and period.dates and len(days) > 1:
        named = [schedule.day_at(day, world) for day in sorted(days)]
        phrase, values = "skipped_on", {**values, "days": named}
    elif period and period.is_counted and not timer.clock:
        phrase = "skipped_until"
    return Plan(say=(Act(f"alarm.{phrase}", values),), save=(later,))
