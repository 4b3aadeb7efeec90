"""Which timer, alarm or reminder a request is about."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from lyra_voice.skill import (
    CHOSEN,
    Act,
    Kind,
    Locale,
    Plan,
    Question,
    Request,
    Timer,
    Wanted,
    When,
    World,
    asking,
    is_a_guess,
    local_time,
    mentions,
    refusing,
    saying,
    schedule,
)

_MOST_OFFERED = 5
_WEEKEND = {5, 6}

Action = Callable[[list[Timer]], Plan]


def matching(request: Request, timers: Sequence[Timer], world: World) -> list[Timer]:
    if CHOSEN in request.slots:
        return [timer for timer in timers if str(timer.id) in request.slots[CHOSEN].split()]
    found = [
        timer
        for timer in timers
        if request.seconds in (None, timer.seconds)
        and (request.when is None or _rings_at(timer, request.when, world))
    ]
    if sought := request.label or request.text:
        return _called(sought, found, world.locale)
    # "The 5 minute timer" is the name of the one with no label.
    unlabelled = [timer for timer in found if timer.label is None]
    return unlabelled if request.seconds and unlabelled else found


def with_one(
    request: Request,
    kind: Kind,
    world: World,
    act: Action,
    *,
    sought: Request | None = None,
    among: Sequence[Timer] | None = None,
    every: bool = False,
) -> Plan:
    """Acts on the one that is meant, or asks which. `sought` holds the fields that describe it."""
    sought = sought or request
    found = matching(sought, world.pending(kind) if among is None else among, world)
    if not found:
        return Plan(ends_ring=True) if every and world.ringing else not_found(kind, world)
    if CHOSEN in request.slots:
        return act(found)
    for thing in request.sparing:
        if not (spared := matching(thing, world.pending(kind), world)):
            return refusing("spared.unknown", thing=thing.sentence)
        found = [timer for timer in found if timer not in spared]
    if not request.sparing and world.locale.has_cue("the_others", request.sentence):
        found = [timer for timer in found if timer not in world.in_mind] or found
    if not found:
        return saying("spared.all")
    if every or len(found) == 1:
        return act(found)
    days = sought.when.repeats if sought.when else None
    if days and len(named := [timer for timer in found if timer.repeats == days]) == 1:
        return act(named)
    it = [timer for timer in world.in_mind if timer in found]
    if len(it) == 1 and not names_a(kind, request.sentence, world):
        return act(it)
    if len(found) > _MOST_OFFERED:
        say = Act("which.of_many", {"count": len(found)})
    else:
        say = Act("which", {"timers": [_told_apart(timer, world) for timer in found]})
    return Plan(say=(say,), asks=Question(Wanted.CHOICE, request, among=tuple(found)))


def names_a(kind: Kind, sentence: str, world: World) -> bool:
    nouns = world.locale.vocabulary("dialogue")["nouns"][kind]
    return any(word in nouns for word in world.locale.plain_words(sentence))


def names_several(request: Request, locale: Locale) -> bool:
    return mentions(request.words, "several", locale)


def removing(request: Request, timers: list[Timer], world: World, *, every: bool = False) -> Plan:
    """Cancels them, but asks first if they are several or may not be what was meant."""
    if request.confirmed or CHOSEN in request.slots:
        return replace(cancelling(timers, world), ends_ring=every and not request.sparing)
    kind, words = timers[0].kind, _words_of(request.label or request.text or "", world.locale)
    rang = [
        t for t in matching(request, world.rang, world) if not words or _has(t, words, world.locale)
    ]
    if len(timers) > 1 or is_a_guess(request) or not _has(timers[0], words, world.locale):
        return checking(request, timers, world)
    if rang or (every and any(timer.kind is kind for timer in world.ringing)):
        plan = checking(request, timers, world)
        say = (Act("stopped_already", {"timer": rang[0]}),) if rang else ()
        return replace(plan, say=(*say, *plan.say), ends_ring=True)
    return replace(cancelling(timers, world), ends_ring=every)


def checking(request: Request, timers: Sequence[Timer], world: World) -> Plan:
    kind, count = timers[0].kind, len(timers)
    if 1 < count == len(world.pending(kind)):
        phrase = f"{kind}.confirm_both" if count == 2 else f"{kind}.confirm_all"
    else:
        phrase = "confirm_cancel" if count <= _MOST_OFFERED else f"{kind}.confirm_some"
    names = [_told_apart(timer, world) for timer in timers]
    return asking(Wanted.CONSENT, request, phrase, count=count, timers=names)


def cancelling(timers: Sequence[Timer], world: World) -> Plan:
    if len(timers) == 1:
        done = Act("cancelled", {"timer": _told_apart(timers[0], world)})
    else:
        done = Act(f"{timers[0].kind}.cancelled_all", {"count": len(timers)})
    return Plan(say=(done,), delete=tuple(timer.id for timer in timers))


def seconds_left(timer: Timer, world: World) -> float:
    return timer.due - world.now.elapsed if timer.paused_with is None else timer.paused_with


def rounded(left: float) -> int:
    seconds = max(math.ceil(round(left, 3)), 1)
    return seconds if seconds < 600 else round(seconds / 60) * 60


def not_found(kind: Kind, world: World) -> Plan:
    return saying(f"{kind}.no_such" if world.pending(kind) else f"{kind}.none")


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
    at = rings_on(timer, world)
    if timer.repeats:
        return Act("at.repeating", {"at": at, "days": timer.repeats})
    return schedule.occasion_at(at, world)


def _name(timer: Timer) -> object:
    return timer.label or (timer.at.time() if timer.at else timer.seconds)


def _told_apart(timer: Timer, world: World) -> Act:
    """Twin timers differ only in the time that they have left."""
    twins = (t for t in world.pending(Kind.TIMER) if t.id != timer.id and _name(t) == _name(timer))
    others = [seconds_left(twin, world) for twin in twins if twin.seconds == timer.seconds]
    if timer.kind is not Kind.TIMER or not others:
        return describe(timer, world)
    left = seconds_left(timer, world)
    seconds = math.ceil(left) if rounded(left) in map(rounded, others) else rounded(left)
    return Act("named.with_left", {"timer": timer, "seconds": seconds})


def _words_of(label: str, locale: Locale) -> set[str]:
    return set(locale.key_words(label) or locale.plain_words(label))


def _has(timer: Timer, words: set[str], locale: Locale) -> bool:
    return words <= _words_of(timer.label or "", locale)


def _called(sought: str, timers: Sequence[Timer], locale: Locale) -> list[Timer]:
    """Those with just these words, else with all of them, else with most of them."""
    words = _words_of(sought, locale)
    labels = [(timer, _words_of(timer.label, locale)) for timer in timers if timer.label]
    return (
        [timer for timer, label in labels if label == words]
        or [timer for timer, label in labels if words <= label]
        or [
            timer
            for timer, label in labels
            if label <= words or 2 * len(words & label) > len(words)
        ]
    )


def _rings_at(timer: Timer, when: When, world: World) -> bool:
    at = rings_on(timer, world)
    if when.time:
        hours = 12 if when.either_half else 24
        if (at.hour % hours, at.minute) != (when.time.hour % hours, when.time.minute):
            return False
    elif when.after_noon not in (None, at.hour >= 12):
        return False
    if when.repeats:
        days = timer.repeats or ({at.weekday()} if when.repeats == _WEEKEND else set())
        return not when.repeats.isdisjoint(days)
    day = schedule.day_of(when, world.now.local.date())
    if day is None or not timer.repeats:
        return day in (None, at.date()) or when.weekday == at.weekday()
    if day < at.date() and when.weekday is not None and day not in timer.skips:
        day += timedelta(days=7)  # today's has rung
    is_silent = day in timer.skips or (day < at.date() and timer.paused_with is None)
    return day.weekday() in timer.repeats and not is_silent
