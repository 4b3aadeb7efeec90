"""Alarms and reminders, which differ only in that a reminder has something to say."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from lyra_voice.core.cues import has_cue
from lyra_voice.core.meaning import Act, Request, When
from lyra_voice.core.timers import Kind, Timer
from lyra_voice.core.vocabulary import plain_words, vocabulary
from lyra_voice.skills import choosing, schedule
from lyra_voice.skills.choosing import cancelling, describe, matching, occasion, rings_on, with_one
from lyra_voice.skills.keeping import read_out
from lyra_voice.skills.plan import Plan, Wanted, World, asking, own_sentence, refusing, saying

MOST = {Kind.ALARM: 50, Kind.REMINDER: 200}
LONGEST = 300
FURTHEST_YEARS = 5
_FURTHEST = timedelta(days=366 * FURTHEST_YEARS)
_AT_A_TIME = 4
# With no am or pm, earlier hours than these are taken for the afternoon.
_DAY_BEGINS = {Kind.ALARM: 4, Kind.REMINDER: 7}
_UNLABELLED = {Kind.ALARM: vocabulary("dialogue")["snoozed"]}
_WAKING = vocabulary("dialogue")["waking"]


def set_alarm(request: Request, world: World) -> Plan:
    plan = _set(request, Timer(world.next_timer_id, request.label, 0, 0, kind=Kind.ALARM), world)
    # "Wake me at eight", said to an alarm, puts it off.
    is_ringing = any(timer.kind is Kind.ALARM for timer in world.ringing)
    return replace(plan, ends_ring=is_ringing and bool(plan.save))


def set_reminder(request: Request, world: World) -> Plan:
    text = (request.text or "").strip(" .,!?")
    if not plain_words(text):
        return asking(Wanted.TEXT, request, "reminder.what")
    return _set(request, Timer(world.next_timer_id, text, 0, 0, kind=Kind.REMINDER), world)


def change(kind: Kind, request: Request, world: World) -> Plan:
    """It keeps its days, and its half of the day unless another is said."""
    when, seconds = request.when, request.seconds
    if when is None and seconds is None:
        return asking(Wanted.WHEN, request, f"{kind}.when")
    names_one = not set(plain_words(request.sentence)).isdisjoint(choosing.NOUNS[kind])
    if world.in_mind and not names_one and kind is Kind.ALARM:  # "it"
        kind = Kind.REMINDER if world.in_mind[0].kind is Kind.REMINDER else kind

    def move(timers: list[Timer]) -> Plan:
        if when is None:
            return shifting(timers[0], seconds or 0, world)
        old, at = timers[0], rings_on(timers[0], world)
        was = When(at.time().replace(second=0, microsecond=0), repeats=old.repeats)
        if not old.repeats and at.date() > world.now.local.date():
            was = replace(was, day=at.day, month=at.month)
        others = replace(world, timers=tuple(timer for timer in world.timers if timer != old))
        return _set(replace(request, when=schedule.amended(was, when)), old, others)

    return with_one(request, kind, world, move, sought=replace(request, when=None, seconds=None))


def shifting(timer: Timer, seconds: int, world: World) -> Plan:
    if abs(seconds) > 86_400 or timer.due + seconds <= world.now.elapsed:
        return refusing("alarm.cannot_move")
    if timer.at:
        timer = timer.set_for(timer.at + timedelta(seconds=seconds), world.now)
    else:
        timer = replace(timer, seconds=timer.seconds + seconds, due=timer.due + seconds)
    plan = saying(f"{timer.kind}.set", when=occasion(timer, world), label=timer.label)
    return replace(plan, save=(timer,))


def snooze(request: Request, world: World) -> Plan:
    if not world.ringing:
        return saying("alarm.not_ringing")
    seconds, now = request.seconds, world.now.wall
    if (when := request.when) and when.time:
        end = schedule.next_moment(when, now)
        # A time that has only just gone by is not meant for when it next comes round.
        furthest = timedelta(hours=9 if when.either_half else 21)
        if end is None or (end - now > furthest and not schedule.names_a_day(when)):
            return refusing("time.passed")
        seconds = 60 * math.ceil((end.timestamp() - now.timestamp()) / 60)
    elif seconds is None:
        seconds = round(60 * (request.number or world.config.alarms.snooze_minutes))
    return putting_off(world.ringing, seconds, world)


def putting_off(ringing: Sequence[Timer], seconds: int, world: World) -> Plan:
    if not 1 <= seconds <= 86_400:
        return refusing("alarm.snooze_range")
    again = tuple(
        Timer(
            key,
            timer.label or _UNLABELLED.get(timer.kind),
            seconds,
            world.now.elapsed + seconds,
            kind=timer.kind,
        )
        for key, timer in enumerate(ringing, world.next_timer_id)
    )
    say = Act(f"{ringing[0].kind}.put_off", {"seconds": seconds})
    return Plan(say=(say,), save=again, ends_ring=True)


def cancel(kind: Kind, request: Request, world: World) -> Plan:
    describes_one = request.when or request.label or request.text
    if world.ringing and not describes_one:
        return Plan(ends_ring=True)

    def remove(timers: list[Timer]) -> Plan:
        timer, when = timers[0], request.when
        day = when and not when.repeats and schedule.day_of(when, world.now.local.date())
        if not (day and timer.repeats and len(timers) == 1):
            return cancelling(timers, world)
        # "Cancel tomorrow's alarm" leaves the other days alone.
        if day != rings_on(timer, world).date():
            return refusing("alarm.only_the_next", timer=describe(timer, world))
        later = timer.next_after(rings_on(timer, world), world.now)
        next_one = occasion(replace(later, repeats=frozenset()), world)
        return replace(saying("alarm.skipped", timer=timer, when=next_one), save=(later,))

    if not matching(request, world.pending(kind), world) and matching(
        request, world.ringing, world
    ):
        return Plan(ends_ring=True)
    return with_one(request, kind, world, remove)


def cancel_all(kind: Kind, request: Request, world: World) -> Plan:
    return choosing.cancel_all(request, kind, world)


def report(kind: Kind, request: Request, world: World) -> Plan:
    if not (found := matching(request, world.pending(kind), world)):
        return saying(f"{kind}.none_then" if world.pending(kind) else f"{kind}.none")

    def entry(timer: Timer, phrase: str) -> Act:
        phrase += "_labelled" if timer.label and kind is Kind.ALARM else ""
        return Act(f"{kind}.{phrase}", {"when": occasion(timer, world), "label": timer.label})

    if request.slots.get("about") == "wait":
        found = found[:1]
        minutes = math.ceil((found[0].due - world.now.elapsed) / 60)
        plan = saying("alarm.wait", seconds=60 * minutes, when=occasion(found[0], world))
    elif len(found) == 1:
        plan = Plan(say=(entry(found[0], "one"),))
    else:
        count = Act(f"{kind}.count", {"count": len(found)})
        plan = read_out(
            request, count, found, lambda some: [entry(one, "entry") for one in some], _AT_A_TIME
        )
    return replace(plan, mentions_timers=tuple(found))


def _set(request: Request, timer: Timer, world: World) -> Plan:
    kind = timer.kind
    if has_cue("odd_repeat", request.sentence):
        return refusing("alarm.odd_repeat")
    if _days_are_unclear(request, timer.label or ""):
        return refusing("alarm.which_days")
    if len(world.pending(kind)) >= MOST[kind]:
        return refusing(f"{kind}.too_many", most=MOST[kind])
    if len(timer.label or "") > LONGEST:
        return refusing("too_long", most=LONGEST)
    if (seconds := request.seconds) is not None and not (request.when and request.when.time):
        if seconds and seconds % 86_400 == 0 and 0 < seconds <= _FURTHEST.total_seconds():
            # "In three days" is a day, and wants a time.
            request = replace(request, seconds=None, when=When(days_ahead=seconds // 86_400))
        elif not 1 <= seconds <= _FURTHEST.total_seconds():
            return refusing("alarm.out_of_range", years=FURTHEST_YEARS)
        else:
            timer = replace(timer, seconds=seconds, due=world.now.elapsed + seconds)
            plan = saying(
                f"{kind}.set_in", seconds=seconds, label=timer.label, at=rings_on(timer, world)
            )
            return replace(plan, save=(timer,))
    at = _moment(request, kind, world)
    if isinstance(at, Plan):
        return at
    assert request.when
    timer = replace(timer.set_for(at, world.now), repeats=request.when.repeats)
    values = {"when": occasion(timer, world), "label": timer.label}
    for other in world.pending(kind):
        if (other.at, other.repeats, other.label) == (at, timer.repeats, timer.label):
            return Plan(say=(Act(f"{kind}.already", values),), mentions_timers=(other,))
    labelled = "_labelled" if timer.label and kind is Kind.ALARM else ""
    return Plan(say=(Act(f"{kind}.set{labelled}", values),), save=(timer,))


def _days_are_unclear(request: Request, label: str) -> bool:
    """Days were left out of a repeat, and either none remains or they ended up in the label."""
    if not all(has_cue(cue, own_sentence(request)) for cue in ("repeating", "days_left_out")):
        return False
    return not (request.when and request.when.repeats) or has_cue("days_left_out", label)


def _moment(request: Request, kind: Kind, world: World) -> datetime | Plan:
    """Or else the question or the refusal that stands in its way."""
    when, now = request.when, world.now.local
    if when is None:
        return asking(Wanted.WHEN, request, f"{kind}.when")
    if when.day is not None or when.days_ahead is not None:
        if (day := schedule.day_of(when, now.date())) is None:
            return asking(Wanted.WHEN, replace(request, when=None), "alarm.no_such_day")
        if day > now.date() + _FURTHEST:
            return refusing("alarm.out_of_range", years=FURTHEST_YEARS)
    if when.time is None:
        return asking(Wanted.WHEN, request, "alarm.what_time")
    waking = kind is Kind.ALARM and not set(request.words).isdisjoint(_WAKING)
    at = schedule.moment_of(when, now, day_begins=_DAY_BEGINS[kind], waking=waking)
    if at is None:
        clock = When(when.time, when.either_half)
        return asking(Wanted.WHEN, replace(request, when=clock), "alarm.passed")
    return at


_FOR_BOTH = {"change": change, "cancel": cancel, "cancel_all": cancel_all, "status": report}
INTENTS = {
    "alarm.set": set_alarm,
    "alarm.snooze": snooze,
    "reminder.set": set_reminder,
    **{
        f"{kind}.{name}": partial(skill, kind)
        for kind in (Kind.ALARM, Kind.REMINDER)
        for name, skill in _FOR_BOTH.items()
    },
}
