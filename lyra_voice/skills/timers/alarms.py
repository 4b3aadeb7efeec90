"""Alarms and reminders, which differ only in that a reminder has something to say."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from lyra_voice.skill import (
    CHOSEN,
    Act,
    Kind,
    Locale,
    Naming,
    Plan,
    Request,
    Timer,
    Wanted,
    World,
    asking,
    following,
    read_out,
    refusing,
    saying,
    schedule,
    together,
)
from lyra_voice.skills.timers.choosing import matching
from lyra_voice.skills.timers.naming import occasion, occasions, rings_on, together_as_set
from lyra_voice.skills.timers.occasions import OCCASION, with_its_date
from lyra_voice.skills.timers.setting import setting, with_what_it_is_for

_AT_A_TIME = 4


def set_alarm(request: Request, world: World) -> Plan:
    request = with_what_it_is_for(request)
    if request.when and request.number and request.slots.get("about") == "several":
        request = replace(request, when=replace(request.when, often=int(request.number)))
    plan = setting(request, Timer(world.next_timer_id, request.label, 0, 0, kind=Kind.ALARM), world)
    # "Wake me at eight", said to an alarm, puts it off.
    is_ringing = any(timer.kind is Kind.ALARM for timer in world.ringing)
    return replace(plan, ends_ring=is_ringing and bool(plan.save))


def set_reminder(request: Request, world: World) -> Plan:
    text = (request.text or request.slots.get(OCCASION, "")).strip(" .,!?")
    if not world.locale.plain_words(text):
        return asking(Wanted.TEXT, request, "reminder.what")
    if request.number and not (request.seconds or request.when or request.old_when):
        is_a_wait = request.number < 100 and world.locale.has_cue("in_a_number", request.sentence)
        seconds = following.length_in(request) if is_a_wait else None
        request = replace(request, seconds=seconds, number=None)
    if isinstance(dated := with_its_date(replace(request, text=text), world), Plan):
        return dated
    request, timer = with_what_it_is_for(dated), Timer(0, text, 0, 0, kind=Kind.REMINDER)
    plan = setting(request, replace(timer, id=world.next_timer_id), world)
    if request.seconds and request.number and plan.save:  # "in twenty minutes, and again in forty"
        again = Request(text=text, seconds=following.length_like(request.number, request.seconds))
        return together([plan, set_reminder(again, world.after(plan.edits))])
    return plan


def snooze(request: Request, world: World) -> Plan:
    if not (ringing := world.ringing or [t for t in world.rang if t.kind is Kind.REMINDER]):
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
    plan = putting_off(ringing, seconds, world)
    return (
        replace(plan, delete=tuple(t.id for t in ringing))
        if plan.save and not world.ringing
        else plan
    )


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

    def entry(timers: Sequence[Timer], phrase: str) -> Act:
        phrase += "_labelled" if timers[0].label and kind is Kind.ALARM else ""
        return Act(f"{kind}.{phrase}", {"when": _standing(timers, world), "label": timers[0].label})

    groups = together_as_set(found)
    if request.slots.get("about") == "wait" and found[0].paused_with is None:
        found = found[:1]
        minutes = math.ceil((found[0].due - world.now.elapsed) / 60)
        plan = saying("alarm.wait", seconds=60 * minutes, when=occasion(found[0], world))
    elif world.locale.has_cue("the_next", request.sentence) and found[0].paused_with is None:
        found, when = found[:1], schedule.occasion_at(rings_on(found[0], world), world)
        plan = saying(f"{kind}.next", when=when, label=found[0].label)
    elif len(groups) == 1:
        plan = Plan(say=(entry(found, "one"),))
    else:
        count = Act(f"{kind}.count", {"count": len(groups)})
        plan = read_out(
            request, count, groups, lambda some: [entry(one, "entry") for one in some], _AT_A_TIME
        )
    return replace(plan, mentions_timers=tuple(found))


def when_is(question: str, world: World, otherwise: Plan) -> Plan:
    """ "When is bin day?" is answered by a reminder about the bins."""
    words, locale = world.locale.key_words, world.locale
    sought = words(question).keys() - words(locale.vocabulary("calendar")["general"]).keys()
    asks = sought and locale.has_cue("asks_when", question)
    found = [
        t for t in world.pending(Kind.REMINDER) if asks and sought <= words(t.label or "").keys()
    ]
    chosen = Request(slots={CHOSEN: " ".join(str(timer.id) for timer in found)})
    return report(Kind.REMINDER, chosen, world) if found else otherwise


def asked_when(heard: Request, world: World) -> Request | None:
    """ "When's my next tablet?" is no request at all, unless a reminder has a tablet."""
    if heard.intent or heard.naming is not Naming.CALLED:
        return None
    ids = " ".join(
        str(timer.id) for timer in when_is(heard.sentence, world, Plan()).mentions_timers
    )
    return (
        replace(following.meaning("reminder.status", heard), slots={CHOSEN: ids}) if ids else None
    )


def _standing(timers: Sequence[Timer], world: World) -> Act:
    """When it rings, and when it does not."""
    timer, when = timers[0], occasions(timers, world)
    if timer.paused_with is not None:
        return Act("at.paused", {"when": when})
    if not (skips := sorted(day for day in timer.skips if day >= world.now.local.date())):
        return when
    phrase = "at.skipping" if len(skips) == 1 else "at.skipping_days"
    return Act(phrase, {"when": when, "count": len(skips), "day": skips[0], "last": skips[-1]})
