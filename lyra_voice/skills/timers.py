"""Setting, checking and cancelling timers. Ringing is the mind's."""

import math
from collections.abc import Sequence
from dataclasses import replace

from lyra_voice.core.meaning import Act, Request, Timer
from lyra_voice.skills.plan import Plan, Wanted, World, asking, saying

LONGEST = 48 * 3600
MOST = 20


def start(request: Request, world: World) -> Plan:
    seconds, label = request.seconds, request.label
    if seconds is None:
        return asking(Wanted.LENGTH, request, "timer.how_long")
    if not 1 <= seconds <= LONGEST:
        return saying("timer.out_of_range", most=LONGEST)
    if len(world.timers) >= MOST:
        return saying("timer.too_many", most=MOST)
    timer = Timer(world.next_timer_id, label, seconds, due=world.now.elapsed + seconds)
    phrase = "timer.set_labelled" if label else "timer.set"
    return Plan(say=(Act(phrase, {"seconds": seconds, "label": label}),), save=(timer,))


def correct(request: Request, world: World) -> Plan:
    if (timer := world.just_set) is None:
        return saying("timer.no_such")
    plan = start(replace(request, label=timer.label), world)
    return replace(plan, delete=(timer.id,)) if plan.save else plan


def take_back(_request: Request, world: World) -> Plan:
    """For "cancel that": the timer that was just set, else whatever is sounding."""
    if world.ringing or world.just_set is None:
        return Plan(ends_ring=True)
    return _cancelling(world.just_set)


def cancel(request: Request, world: World) -> Plan:
    if matching(request, world.ringing):
        return Plan(ends_ring=True)
    timers = matching(request, world.timers)
    if not timers:
        return _not_found(world)
    if len({(timer.label, timer.seconds) for timer in timers}) > 1:
        return asking(Wanted.CHOICE, request, "timer.which", timers=timers)
    return _cancelling(timers[-1])  # of timers with one name, the newest was the mistake


def cancel_all(request: Request, world: World) -> Plan:
    timers = world.timers
    if not timers:
        return Plan(ends_ring=True) if world.ringing else _not_found(world)
    if len(timers) == 1:
        done = Act("timer.cancelled", {"timer": timers[0]})
    elif request.confirmed:
        done = Act("timer.cancelled_all", {"count": len(timers)})
    else:
        return asking(Wanted.CONSENT, request, "timer.confirm_all", count=len(timers))
    return Plan(say=(done,), delete=tuple(timer.id for timer in timers), ends_ring=True)


def report(request: Request, world: World) -> Plan:
    timers = matching(request, world.timers)
    if not timers:
        return _not_found(world)
    return Plan(
        say=tuple(
            Act("timer.left", {"timer": timer, "seconds": _left(timer, world)}) for timer in timers
        )
    )


def matching(request: Request, timers: Sequence[Timer]) -> list[Timer]:
    found = [
        timer
        for timer in timers
        if _singular(request.label) in (None, _singular(timer.label))
        and request.seconds in (None, timer.seconds)
    ]
    # "The 5 minute timer" is the name of the one with no label.
    unlabelled = [timer for timer in found if timer.label is None]
    return unlabelled if request.seconds and unlabelled else found


def _cancelling(timer: Timer) -> Plan:
    return Plan(say=(Act("timer.cancelled", {"timer": timer}),), delete=(timer.id,))


def _singular(label: str | None) -> str | None:
    return label and label.removesuffix("s")


def _left(timer: Timer, world: World) -> int:
    seconds = max(math.ceil(timer.due - world.now.elapsed), 1)
    return seconds if seconds < 600 else round(seconds / 60) * 60


def _not_found(world: World) -> Plan:
    return saying("timer.no_such" if world.timers else "timer.none")


INTENTS = {
    "timer.set": start,
    "timer.correct": correct,
    "timer.cancel": cancel,
    "timer.cancel_all": cancel_all,
    "timer.status": report,
    "control.cancel": take_back,
}
