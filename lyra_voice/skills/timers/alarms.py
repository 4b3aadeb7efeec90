"""Alarms and reminders, which differ only in that a reminder has something to say."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from lyra_voice.skill import (
    Act,
    Kind,
    Locale,
    Plan,
    Request,
    Timer,
    Wanted,
    When,
    World,
    asking,
    mentions,
    own_sentence,
    read_out,
    refusing,
    saying,
    schedule,
)
from lyra_voice.skills.timers.choosing import matching, occasion, rings_on

MOST = {Kind.ALARM: 50, Kind.REMINDER: 200}
LONGEST = 300
FURTHEST_YEARS = 5
_FURTHEST = timedelta(days=366 * FURTHEST_YEARS)
_AT_A_TIME = 4
# With no am or pm, earlier hours than these are taken for the afternoon.
_DAY_BEGINS = {Kind.ALARM: 4, Kind.REMINDER: 7}


def set_alarm(request: Request, world: World) -> Plan:
    plan = setting(request, Timer(world.next_timer_id, request.label, 0, 0, kind=Kind.ALARM), world)
    # "Wake me at eight", said to an alarm, puts it off.
    is_ringing = any(timer.kind is Kind.ALARM for timer in world.ringing)
    return replace(plan, ends_ring=is_ringing and bool(plan.save))


def set_reminder(request: Request, world: World) -> Plan:
    text = (request.text or "").strip(" .,!?")
    if not world.locale.plain_words(text):
        return asking(Wanted.TEXT, request, "reminder.what")
    return setting(request, Timer(world.next_timer_id, text, 0, 0, kind=Kind.REMINDER), world)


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
            _snoozed_label(timer, world.locale),
            seconds,
            world.now.elapsed + seconds,
            kind=timer.kind,
        )
        for key, timer in enumerate(ringing, world.next_timer_id)
    )
    say = Act(f"{ringing[0].kind}.put_off", {"seconds": seconds})
    return Plan(say=(say,), save=again, ends_ring=True)


def is_snoozed(timer: Timer, locale: Locale) -> bool:
    return timer.kind is Kind.ALARM and (timer.label or "").split()[:1] == [
        locale.vocabulary("dialogue")["snoozed"]
    ]


def _snoozed_label(timer: Timer, locale: Locale) -> str | None:
    if timer.kind is not Kind.ALARM or is_snoozed(timer, locale):
        return timer.label
    return " ".join([locale.vocabulary("dialogue")["snoozed"], timer.label or ""]).strip()


def report(kind: Kind, request: Request, world: World) -> Plan:
    if not (found := matching(request, world.pending(kind), world)):
        return saying(f"{kind}.none_then" if world.pending(kind) else f"{kind}.none")

    def entry(timer: Timer, phrase: str) -> Act:
        phrase += "_labelled" if timer.label and kind is Kind.ALARM else ""
        return Act(f"{kind}.{phrase}", {"when": _standing(timer, world), "label": timer.label})

    if request.slots.get("about") == "wait" and found[0].paused_with is None:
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


def _standing(timer: Timer, world: World) -> Act:
    """When it rings, and when it does not."""
    when = occasion(timer, world)
    if timer.paused_with is not None:
        return Act("at.paused", {"when": when})
    if not (skips := sorted(day for day in timer.skips if day >= world.now.local.date())):
        return when
    phrase = "at.skipping" if len(skips) == 1 else "at.skipping_days"
    return Act(phrase, {"when": when, "count": len(skips), "day": skips[0], "last": skips[-1]})


def setting(request: Request, timer: Timer, world: World) -> Plan:
    kind = timer.kind
    if world.locale.has_cue("odd_repeat", request.sentence):
        return refusing("alarm.odd_repeat")
    if _days_are_unclear(request, timer.label or "", world.locale):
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
    timer = timer.skipping(timer.skips, world.now) if timer.repeats else timer
    values = {"when": occasion(timer, world), "label": timer.label}
    for other in world.pending(kind):
        if (other.at, other.repeats, other.label) != (at, timer.repeats, timer.label):
            continue
        if other.paused_with is None:
            return Plan(say=(Act(f"{kind}.already", values),), mentions_timers=(other,))
        if timer.id == world.next_timer_id:  # setting it again switches it on
            timer = replace(timer, id=other.id)
    labelled = "_labelled" if timer.label and kind is Kind.ALARM else ""
    return Plan(say=(Act(f"{kind}.set{labelled}", values),), save=(timer,))


def _days_are_unclear(request: Request, label: str, locale: Locale) -> bool:
    """Days were left out of a repeat, and either none remains or they ended up in the label."""
    if not all(
        locale.has_cue(cue, own_sentence(request)) for cue in ("repeating", "days_left_out")
    ):
        return False
    return not (request.when and request.when.repeats) or locale.has_cue("days_left_out", label)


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
    waking = kind is Kind.ALARM and mentions(request.words, "waking", world.locale)
    at = schedule.moment_of(when, now, day_begins=_DAY_BEGINS[kind], waking=waking)
    if at is None:
        clock = When(when.time, when.either_half)
        return asking(Wanted.WHEN, replace(request, when=clock), "alarm.passed")
    return at
