"""How a timer, an alarm or a reminder is spoken of, and told from others like it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from lyra_voice.skill import Act, Kind, Timer, Unit, World, described, local_time, schedule


def seconds_left(timer: Timer, world: World) -> float:
    return timer.due - world.now.elapsed if timer.paused_with is None else timer.paused_with


def rounded(left: float) -> int:
    seconds = max(math.ceil(round(left, 3)), 1)
    return seconds if seconds < 600 else round(seconds / 60) * 60


def describe(timer: Timer, world: World) -> Act:
    """By its name, and by its day where another has the same name."""
    twins = [
        other
        for other in world.pending(timer.kind)
        if other.id != timer.id and _name(other) == _name(timer)
    ]
    if timer.kind is Kind.TIMER and timer.label and any(t.seconds != timer.seconds for t in twins):
        return Act("named.with_length", {"timer": timer, "seconds": timer.seconds})
    if timer.kind is not Kind.TIMER and twins:
        return Act("named.with_time", {"timer": timer, "when": occasion(timer, world)})
    return Act("named", {"timer": timer})


def rings_on(timer: Timer, world: World) -> datetime:
    return timer.at or local_time(world.now.origin + timer.due).replace(tzinfo=None)


def occasion(timer: Timer, world: World) -> Act:
    """Such as "7:00 AM tomorrow", or "7:00 AM on weekdays"."""
    return occasions([timer], world)


def occasions(timers: Sequence[Timer], world: World) -> Act:
    """Of several that differ only in their time of day. It is said from what is stored."""
    times = sorted(rings_on(timer, world) for timer in timers)
    rules = [timer.rule for timer in timers if timer.rule]
    if not rules:
        whens = [schedule.occasion_at(at, world) for at in times]
        return Act("at.several", {"whens": whens})
    rule = max(rules, key=lambda rule: rule.until or times[0])
    if rule.unit is Unit.MINUTE:
        first = schedule.occasion_at(times[0], world)
        return Act("at.and_then", {"when": first, "rule": described(rule)})
    phrase = "at.repeating" if rule.is_weekly else "at.repeating_next"
    if rule.since and rule.since.date() > world.now.local.date():
        phrase = "at.repeating_from"
    day, clocks = schedule.day_at(times[0], world), sorted(at.time() for at in times)
    return Act(phrase, {"times": clocks, "rule": described(rule), "day": day})


def together_as_set(timers: Sequence[Timer]) -> list[list[Timer]]:
    """Tablets at eight and at six are one thing to the person who takes them."""
    groups: dict[object, list[Timer]] = {}
    for timer in timers:
        rule = timer.rule and replace(timer.rule, until=None)
        is_plain = rule and timer.label and timer.clock and not timer.skips
        key = (timer.kind, timer.label, rule, timer.paused_with) if is_plain else timer.id
        groups.setdefault(key, []).append(timer)
    return list(groups.values())


def _name(timer: Timer) -> object:
    return timer.label or (timer.at.time() if timer.at else timer.seconds)


def told_apart(timer: Timer, world: World) -> Act:
    """Twin timers differ only in the time that they have left."""
    twins = (t for t in world.pending(Kind.TIMER) if t.id != timer.id and _name(t) == _name(timer))
    others = [seconds_left(twin, world) for twin in twins if twin.seconds == timer.seconds]
    if timer.kind is not Kind.TIMER or not others:
        return describe(timer, world)
    left = seconds_left(timer, world)
    seconds = math.ceil(left) if rounded(left) in map(rounded, others) else rounded(left)
    return Act("named.with_left", {"timer": timer, "seconds": seconds})
