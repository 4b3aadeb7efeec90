"""Timers, alarms, reminders and routines, by hand."""

from dataclasses import replace
from datetime import datetime, timedelta

from lyra_voice.skill import (
    CHOSEN,
    Kind,
    Plan,
    Request,
    Rule,
    Timer,
    Unit,
    World,
    refusing,
    saying,
)
from lyra_voice.skills.forms.form import Form
from lyra_voice.skills.timers import alarms, countdowns, setting, skipping
from lyra_voice.skills.timers.naming import occasion, rings_on
from lyra_voice.skills.timers.repeating import FURTHEST, FURTHEST_YEARS


def plan(form: Form, world: World) -> Plan | None:
    kind, world = Kind(form.kind), replace(world, ringing=(), rang=())
    if form.do == "add":
        return _add(form, kind, world)
    elsewhere = (t for timers in world.elsewhere.values() for t in timers if not t.rung)
    world = replace(world, timers=(*world.timers, *elsewhere))
    shown = (t for t in world.pending(kind) if (str(t.id), t.label or "") == (form.key, form.was))
    if not (timer := next(shown, None)):
        return None
    this = Request(seconds=form.seconds, slots={CHOSEN: form.key})
    match form.do:
        case "delete":
            return Plan(delete=(timer.id,))
        case "pause" | "resume" if kind is Kind.TIMER:
            return (countdowns.pause if form.do == "pause" else countdowns.resume)(this, world)
        case "pause" | "resume":
            return (skipping.pause if form.do == "pause" else skipping.resume)(kind, this, world)
        case "extend" if kind is Kind.TIMER:
            return countdowns.extend(this, world)
    return _change(form, timer, world)


def answer_ring(form: Form, world: World) -> Plan | None:
    if form.do == "extend":
        return alarms.snooze(Request(seconds=form.seconds), world)
    return Plan(ends_ring=True)


def _add(form: Form, kind: Kind, world: World) -> Plan | None:
    if kind is Kind.TIMER:
        return countdowns.start(Request(seconds=form.seconds, label=form.text or None), world)
    if kind is Kind.ROUTINE or form.time is None:  # a routine's words must first be understood
        return refusing("unable")
    if len(world.pending(kind)) >= setting.MOST[kind]:
        return refusing(f"{kind}.too_many", most=setting.MOST[kind])
    return _change(form, Timer(world.next_timer_id, None, 0, world.now.elapsed, kind=kind), world)


def _change(form: Form, timer: Timer, world: World) -> Plan:
    if form.text is not None and timer.kind is not Kind.ROUTINE:
        timer = replace(timer, label=form.text or None)
    longest = countdowns.LONGEST_LABEL if timer.kind is Kind.TIMER else setting.LONGEST
    if len(timer.label or "") > longest:
        return refusing("too_long", most=longest)
    if timer.kind.is_its_words and not timer.label:
        return refusing("reminder.what")
    if timer.kind is Kind.TIMER and form.seconds is not None:
        afresh = Request(seconds=form.seconds, slots={CHOSEN: form.key})
        return countdowns.correct(afresh, replace(world, timers=(timer,)))
    if timer.kind is Kind.TIMER or (form.time, form.date, form.weekdays) == (None, None, None):
        return Plan(save=(timer,))
    return _scheduled(form, timer, world)


def _scheduled(form: Form, timer: Timer, world: World) -> Plan:
    """One that was switched off is switched on by being given a time."""
    now, before, rule = world.now.local, rings_on(timer, world), timer.rule
    clock = (form.time or before.time()).replace(microsecond=0, tzinfo=None)
    if form.weekdays is not None:
        plain = rule if rule and rule.is_weekly else Rule()
        rule = replace(plain, weekdays=frozenset(form.weekdays)) if form.weekdays else None
    if rule and rule.unit is Unit.MINUTE:
        return refusing("rule.too_odd")
    if form.date and form.date > now.date() + FURTHEST:
        return refusing("alarm.out_of_range", years=FURTHEST_YEARS)
    at = datetime.combine(form.date or now, clock)
    timer = replace(timer, rule=rule, at=at, paused_with=None)
    if rule:
        due = timer.next_after(world.now.wall, world.now)
        if due and due.at and due.at < at and form.date:  # it is to begin on that day
            later = replace(timer, rule=replace(rule, since=at))
            due = later.next_after(world.now.wall, world.now)
    else:
        at += timedelta(at <= now and not form.date)
        due = replace(timer, skips=frozenset()).set_for(at, world.now) if at > now else None
    if due is None:
        return refusing("rule.never" if rule else "time.passed")
    labelled = "_labelled" if due.label and due.kind is Kind.ALARM else ""
    say = saying(f"{due.kind}.set{labelled}", when=occasion(due, world), label=due.label)
    return replace(say, save=(due,))
