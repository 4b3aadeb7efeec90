"""Timers, alarms and reminders: one skill, since "it" may be any of them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lyra_voice.skill import Intent, Kind, Plan, Planner, Skill, Trait
from lyra_voice.skills.timers import (
    alarms,
    countdowns,
    elsewhere,
    following,
    moving,
    referring,
    routines,
    skipping,
)

_SETS = Trait.SCHEDULES | Trait.ASKS_FOR_MORE | Trait.NEVER_A_NAME
_CORRECTS = Trait.CORRECTION | Trait.REPLY | Trait.REMARK | Trait.NEVER_JOINED
_SWEEPS = Trait.SPARES | Trait.SWEEPING
_A_TIME = ("when|seconds",)


def _timer(plan: Planner, traits: Trait = Trait.NONE, **more: Any) -> Intent:
    usual: dict[str, Any] = {"slots": ("seconds", "label"), "refill": following.which_timer}
    return Intent(plan, traits | Trait.NEVER_DICTATED, finish=following.finish, **usual | more)


def _by_the_clock(kind: Kind, start: Planner, traits: Trait) -> dict[str, Intent]:
    """Alarms have a label where reminders have a text."""
    is_errand = kind.is_its_words
    name = "text" if is_errand else "label"

    def intent(plan: Callable[..., Plan], more: Trait = Trait.NONE, **rest: Any) -> Intent:
        return Intent(partial(plan, kind), traits | more, ("when", name), **rest)

    return {
        f"{kind}.set": Intent(
            start,
            traits | _SETS | (Trait.DICTATED if is_errand else Trait.NONE),
            slots=("when", "seconds", name),
            needs=("text",) * is_errand + ("when|seconds|old_when",),
            correct=following.without_days,
            refill=following.which_errand if is_errand else None,
            finish=following.finish,
        ),
        f"{kind}.status": intent(alarms.report, correct=following.moved),
        f"{kind}.change": intent(moving.change, Trait.SCHEDULES, needs=_A_TIME),
        f"{kind}.cancel": intent(skipping.cancel, Trait.SPARES),
        f"{kind}.cancel_all": intent(partial(skipping.cancel, every=True), _SWEEPS),
        f"{kind}.pause": intent(skipping.pause, Trait.SPARES),
        f"{kind}.resume": intent(skipping.resume, Trait.SPARES),
    }


_IN_THIS_ROOM = Skill(
    {
        "timer.set": _timer(
            countdowns.start,
            _SETS,
            needs=("when|seconds|number",),
            refill=None,
            again=following.another,
        ),
        "timer.correct": _timer(countdowns.correct, _CORRECTS),
        "timer.another": _timer(referring.another, Trait.RELATIVE, refill=None),
        "timer.restart": _timer(countdowns.restart),
        "timer.rename": _timer(countdowns.rename),
        "timer.extend": _timer(
            countdowns.extend,
            Trait.SCHEDULES | Trait.RELATIVE,
            needs=("seconds|number",),
            refill=None,
        ),
        "timer.pause": _timer(countdowns.pause, Trait.SPARES),
        "timer.resume": _timer(countdowns.resume, Trait.SPARES),
        "timer.cancel": _timer(countdowns.cancel, Trait.SPARES),
        "timer.cancel_all": _timer(countdowns.cancel_all, _SWEEPS),
        "timer.status": _timer(countdowns.report, slots=("label",)),
        "alarm.snooze": _timer(alarms.snooze, Trait.SCHEDULES, slots=("seconds",)),
        **_by_the_clock(
            Kind.ALARM, partial(moving.set_or_change, Kind.ALARM), Trait.NEVER_DICTATED
        ),
        **_by_the_clock(Kind.REMINDER, partial(moving.set_or_change, Kind.REMINDER), Trait.NONE),
        **_by_the_clock(Kind.ROUTINE, routines.set_routine, Trait.NONE),
    },
    traits=Trait.BESIDE_REMARKS,
    refer=lambda heard, world: referring.refer(heard, world) or alarms.asked_when(heard, world),
    pick=following.pick,
    offer=following.offer,
    cancel=following.cancel_it,
    acts={
        "control.stop": following.stop,
        "control.continue": following.go_on,
        "control.cancel": following.cancel_any,
        "control.later": following.later,
    },
    knows=alarms.when_is,
    undone=following.undone,
    subject=following.subject,
)
SKILL = elsewhere.throughout_the_house(_IN_THIS_ROOM)
