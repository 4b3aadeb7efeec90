"""Setting, changing, checking and cancelling timers. Ringing is the mind's."""

import math
import re
from dataclasses import replace

from lyra_voice.skill import (
    CHOSEN,
    INSTEAD_OF,
    Act,
    Kind,
    Plan,
    Request,
    Timer,
    Wanted,
    World,
    asking,
    following,
    mentions,
    own_sentence,
    refusing,
    saying,
    schedule,
    together,
)
from lyra_voice.skills.timers import alarms, choosing, moving, skipping
from lyra_voice.skills.timers.choosing import (
    matching,
    not_found,
    removing,
    with_one,
)
from lyra_voice.skills.timers.naming import describe, rings_on, rounded, seconds_left

LONGEST = 48 * 3600
MOST = 20
LONGEST_LABEL = 100
ALREADY_RUN = "_already_run"
"""The slot that holds the seconds that have passed while the person finished asking."""


def start(request: Request, world: World) -> Plan:
    seconds, label = request.seconds, request.label
    is_named = choosing.names_a(Kind.TIMER, request.sentence, world)
    is_unnamed = request.confidence < request.clarity and not is_named
    if seconds and request.number and is_unnamed:  # "heat the oven to 200 for ten minutes"
        return refusing("unable")
    if request.confidence < request.clarity and world.locale.has_cue(
        "starts_later", own_sentence(request)
    ):
        return refusing("time.only_from_now")
    is_a_change = request.slots.get("about") == "change"
    if (
        seconds is None and request.number and (label or is_a_change)
    ):  # "put twenty on for the chicken"
        seconds = round(60 * request.number)
    ends = request.confidence >= request.clarity or mentions(request.words, "until", world.locale)
    if seconds is None and ends and request.when and request.when.time:  # "a timer until eight"
        if (end := schedule.next_moment(request.when, world.now.wall)) is None:
            return refusing("time.passed")
        seconds = math.ceil(end.timestamp() - world.now.wall.timestamp())
    if seconds is None:
        return asking(Wanted.LENGTH, request, "timer.how_long")
    if INSTEAD_OF not in request.slots and not request.when:
        is_a_change = is_a_change or following.takes_back("instead", request, world)
    if is_a_change and matching(Request(label=label), world.timers, world):
        return correct(replace(request, seconds=seconds), world)
    namesakes = [timer for timer in world.pending(Kind.TIMER) if label and timer.label == label]
    if (
        namesakes
        and world.locale.has_cue("that_timer", request.sentence)
        and INSTEAD_OF not in request.slots
    ):
        return correct(replace(request, seconds=seconds, when=None), world)
    if len(world.pending(Kind.TIMER)) >= MOST:
        return refusing("timer.too_many", most=MOST)
    if len(label or "") > LONGEST_LABEL:
        return refusing("too_long", most=LONGEST_LABEL)
    due = world.now.elapsed + seconds - float(request.slots.get(ALREADY_RUN, 0))
    return _setting(Timer(world.next_timer_id, label, seconds, due))


def correct(request: Request, world: World) -> Plan:
    """For "make it ten minutes", long after it was set: it starts again."""
    if (seconds := request.seconds) is None:
        return asking(Wanted.LENGTH, request, "timer.how_long")

    def afresh(timers: list[Timer]) -> Plan:
        due = world.now.elapsed + seconds
        return _setting(replace(timers[0], seconds=seconds, due=due, paused_with=None))

    return with_one(request, Kind.TIMER, world, afresh, sought=replace(request, seconds=None))


def restart(request: Request, world: World) -> Plan:
    """From its full length, even if it has just rung. A paused one only goes on."""
    if rung := [t for t in matching(request, world.ringing, world) if t.kind is Kind.TIMER]:
        again = Request(label=rung[0].label, seconds=rung[0].seconds)
        return replace(start(again, world), ends_ring=True)

    def afresh(timers: list[Timer]) -> Plan:
        if (timer := timers[0]).paused_with is not None:
            return resume(replace(request, slots={CHOSEN: str(timer.id)}), world)
        return _setting(replace(timer, due=world.now.elapsed + timer.seconds))

    return with_one(request, Kind.TIMER, world, afresh)


def rename(request: Request, world: World) -> Plan:
    if not (label := request.label):
        return asking(Wanted.LABEL, request, "timer.what_name")
    if len(label) > LONGEST_LABEL:
        return refusing("too_long", most=LONGEST_LABEL)

    def call(timers: list[Timer]) -> Plan:
        plan = saying("timer.renamed", label=label)
        return replace(plan, save=(replace(timers[0], label=label),))

    return with_one(request, Kind.TIMER, world, call, sought=replace(request, label=None))


def extend(request: Request, world: World) -> Plan:
    if request.seconds is None and request.number:  # "give it another ten"
        request = replace(request, seconds=round(60 * request.number), number=None)
    request = moving.signed(request)
    if request.seconds and world.locale.has_cue("new_length", own_sentence(request)):
        return correct(request, world)
    if (change := request.seconds) is None:
        return asking(Wanted.LENGTH, request, "timer.how_much")
    own_length = request.slots.get("length", "")
    sought = replace(request, seconds=int(own_length) if own_length.isdigit() else None)
    if change > 0 and (ringing := matching(sought, world.ringing, world)):
        return alarms.putting_off(ringing, change, world)
    if it := _alarm_in_mind(request, world):
        return moving.shifting(it, change, world)

    def change_by(timers: list[Timer]) -> Plan:
        return together(_changed(timer, change, world) for timer in timers)

    every = bool(re.search(world.locale.vocabulary("timers")["both"], " ".join(request.words)))
    return with_one(request, Kind.TIMER, world, change_by, sought=sought, every=every)


def pause(request: Request, world: World) -> Plan:
    return _switch(request, world, pausing=True)


def resume(request: Request, world: World) -> Plan:
    return _switch(request, world, pausing=False)


def cancel(request: Request, world: World) -> Plan:
    if matching(request, world.ringing, world) and not (request.confirmed or request.sparing):
        return Plan(ends_ring=True)
    them = (
        []
        if choosing.names_a(Kind.TIMER, request.sentence, world)
        else matching(request, world.in_mind, world)
    )
    if them and them[0].kind is not Kind.TIMER:  # "cancel the dentist one"
        return skipping.cancel(them[0].kind, request, world)
    return with_one(request, Kind.TIMER, world, lambda timers: removing(request, timers, world))


def cancel_all(request: Request, world: World) -> Plan:
    def remove(timers: list[Timer]) -> Plan:
        return removing(request, timers, world, every=True)

    return with_one(request, Kind.TIMER, world, remove, every=True)


def report(request: Request, world: World) -> Plan:
    timers = matching(request, world.pending(Kind.TIMER), world)
    if rung := [t for t in matching(request, world.ringing, world) if t.kind is Kind.TIMER]:
        done = (Act("timer.done", {"timer": timer}) for timer in rung)
        return Plan(say=(*done, *(_status(timer, world) for timer in timers)), ends_ring=True)
    says_it = mentions(request.words, "it", world.locale)
    if (says_it or not timers) and (it := _alarm_in_mind(request, world)):
        return alarms.report(it.kind, replace(request, slots={CHOSEN: str(it.id)}), world)
    if not timers:  # it may be the one that was given no name
        plan, others = not_found(Kind.TIMER, world), world.pending(Kind.TIMER)
        return (
            replace(plan, say=(*plan.say, _status(others[0], world))) if len(others) == 1 else plan
        )
    about = request.slots.get("about")
    timers = timers[:1] if about == "first" else timers
    return Plan(say=tuple(_status(t, world, about) for t in timers), mentions_timers=tuple(timers))


def _alarm_in_mind(request: Request, world: World) -> Timer | None:
    """With no word of a timer, "it" may be the alarm or the reminder that was just spoken of."""
    it = world.in_mind
    is_meant = len(it) == 1 and it[0].kind is not Kind.TIMER
    return (
        it[0]
        if is_meant and not (choosing.names_a(Kind.TIMER, request.sentence, world) or request.label)
        else None
    )


def _setting(timer: Timer) -> Plan:
    if not 1 <= timer.seconds <= LONGEST:
        return refusing("timer.out_of_range", most=LONGEST)
    phrase = "timer.set_labelled" if timer.label else "timer.set"
    return replace(saying(phrase, seconds=timer.seconds, label=timer.label), save=(timer,))


def _changed(timer: Timer, change: int, world: World) -> Plan:
    left = seconds_left(timer, world)
    if left + change < 1:
        return refusing("timer.too_short", timer=describe(timer, world), seconds=rounded(left))
    paused_with = None if timer.paused_with is None else left + change
    changed = replace(
        timer, seconds=timer.seconds + change, due=timer.due + change, paused_with=paused_with
    )
    plan = _setting(changed)
    if plan.unable:
        return plan
    phrase = "timer.extended" if change > 0 else "timer.shortened"
    values = {"change": abs(change), "timer": timer, "seconds": rounded(left + change)}
    return replace(plan, say=(Act(phrase, values),))


def _switch(request: Request, world: World, *, pausing: bool) -> Plan:
    if it := _alarm_in_mind(request, world):
        switch_alarm = skipping.pause if pausing else skipping.resume
        return switch_alarm(it.kind, replace(request, slots={CHOSEN: str(it.id)}), world)
    timers = world.pending(Kind.TIMER)
    able = [timer for timer in timers if (timer.paused_with is None) == pausing]
    if not matching(request, able, world):
        return report(request, world)  # which says that it is paused, or running, already

    def switch(chosen: list[Timer]) -> Plan:
        say, save = [], []
        for timer in chosen:
            left = seconds_left(timer, world)
            due = math.inf if pausing else world.now.elapsed + left
            save.append(replace(timer, due=due, paused_with=left if pausing else None))
            values = {"timer": describe(timer, world), "seconds": rounded(left)}
            say.append(Act("timer.paused" if pausing else "timer.resumed", values))
        return Plan(say=tuple(say), save=tuple(save))

    every = choosing.names_several(request, world.locale)
    return with_one(request, Kind.TIMER, world, switch, among=able, every=every)


def _status(timer: Timer, world: World, about: str | None = None) -> Act:
    left, name = seconds_left(timer, world), describe(timer, world)
    if timer.paused_with is not None:
        return Act("timer.left_paused", {"timer": name, "seconds": rounded(left)})
    if about == "clock":
        return Act("timer.ends", {"timer": name, "at": rings_on(timer, world)})
    if about == "length":
        values = {"timer": name, "length": timer.seconds, "seconds": rounded(left)}
        return Act("timer.length", values)
    if about == "run":
        values = {"timer": name, "run": rounded(timer.seconds - left), "seconds": rounded(left)}
        return Act("timer.run", values)
    return Act("timer.left", {"timer": name, "seconds": rounded(left)})
