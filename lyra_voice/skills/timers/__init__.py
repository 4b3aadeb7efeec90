"""Timers, alarms and reminders: one skill, since "it" may be any of them."""

from functools import partial
from typing import Any

from lyra_voice.skill import Intent, Kind, Planner, Skill, Trait
from lyra_voice.skills.timers import alarms, countdowns, moving, skipping
from lyra_voice.skills.timers.countdowns import ALREADY_RUN as ALREADY_RUN

_SETS = Trait.SCHEDULES | Trait.ASKS_FOR_MORE | Trait.NEVER_A_NAME
_CORRECTS = Trait.CORRECTION | Trait.REPLY | Trait.REMARK | Trait.NEVER_JOINED
_A_TIME = ("when|seconds",)


def _timer(
    plan: Planner,
    traits: Trait = Trait.NONE,
    slots: tuple[str, ...] = ("seconds", "label"),
    **more: Any,
) -> Intent:
    return Intent(plan, traits | Trait.NEVER_DICTATED, slots, **more)


def _by_the_clock(kind: Kind, called_by: str, traits: Trait) -> dict[str, Intent]:
    """What alarms and reminders have in common."""
    slots, spares = ("when", called_by), traits | Trait.SPARES
    cancel_all = partial(skipping.cancel, kind, every=True)
    return {
        f"{kind}.status": Intent(partial(alarms.report, kind), traits, slots),
        f"{kind}.change": Intent(
            partial(moving.change, kind), traits | Trait.SCHEDULES, slots, _A_TIME
        ),
        f"{kind}.cancel": Intent(partial(skipping.cancel, kind), spares, slots),
        f"{kind}.cancel_all": Intent(cancel_all, spares | Trait.SWEEPING, slots),
        f"{kind}.pause": Intent(partial(skipping.pause, kind), spares, slots),
        f"{kind}.resume": Intent(partial(skipping.resume, kind), spares, slots),
    }


SKILL = Skill(
    {
        "timer.set": _timer(countdowns.start, _SETS, needs=_A_TIME),
        "timer.correct": _timer(countdowns.correct, _CORRECTS),
        "timer.restart": _timer(countdowns.restart),
        "timer.rename": _timer(countdowns.rename),
        "timer.extend": _timer(countdowns.extend, Trait.SCHEDULES, needs=("seconds|number",)),
        "timer.pause": _timer(countdowns.pause, Trait.SPARES),
        "timer.resume": _timer(countdowns.resume, Trait.SPARES),
        "timer.cancel": _timer(countdowns.cancel, Trait.SPARES),
        "timer.cancel_all": _timer(countdowns.cancel_all, Trait.SPARES | Trait.SWEEPING),
        "timer.status": _timer(countdowns.report, slots=("label",)),
        "alarm.set": Intent(
            alarms.set_alarm, _SETS | Trait.NEVER_DICTATED, ("when", "seconds", "label"), _A_TIME
        ),
        "alarm.snooze": _timer(alarms.snooze, Trait.SCHEDULES, ("seconds",)),
        "reminder.set": Intent(
            alarms.set_reminder,
            _SETS | Trait.DICTATED,
            ("when", "seconds", "text"),
            ("text", *_A_TIME),
        ),
        **_by_the_clock(Kind.ALARM, "label", Trait.NEVER_DICTATED),
        **_by_the_clock(Kind.REMINDER, "text", Trait.NONE),
    },
    traits=Trait.BESIDE_REMARKS,
)
