"""Which timer, alarm or reminder a request is about."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from lyra_voice.core.clock import local_time
from lyra_voice.core.meaning import Act, Request, When
from lyra_voice.core.timers import Kind, Timer
from lyra_voice.core.vocabulary import key_words, plain_words, vocabulary
from lyra_voice.skills.plan import Plan, Question, Wanted, World, asking, saying
from lyra_voice.skills.schedule import day_of

CHOSEN = "chosen"
"""The slot that holds the ids of those that the person picked."""
_MOST_OFFERED = 5
NOUNS = vocabulary("dialogue")["nouns"]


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
        return _called(sought, found)
    # "The 5 minute timer" is the name of the one with no label.
    unlabelled = [timer for timer in found if timer.label is None]
    return unlabelled if request.seconds and unlabelled else found


def with_one(
    request: Request,
    kind: Kind,
    world: World,
    act: Callable[[list[Timer]], Plan],
    *,
    sought: Request | None = None,
    among: Sequence[Timer] | None = None,
) -> Plan:
    """Acts on the one that is meant, or asks which. `sought` holds the fields that describe it."""
    found = matching(sought or request, world.pending(kind) if among is None else among, world)
    if not found:
        return not_found(kind, world)
    if CHOSEN in request.slots:
        return act(found)
    if len({(timer.label, timer.seconds, timer.at) for timer in found}) == 1:
        return act([max(found, key=lambda timer: timer.id)])  # of twins, the newer was the mistake
    it = [timer for timer in world.in_mind if timer in found]
    if len(it) == 1 and set(plain_words(request.sentence)).isdisjoint(NOUNS[kind]):
        return act(it)
    if len(found) > _MOST_OFFERED:
        say = Act("which.of_many", {"count": len(found)})
    else:
        say = Act("which", {"timers": [describe(timer, world) for timer in found]})
    return Plan(say=(say,), asks=Question(Wanted.CHOICE, request, among=tuple(found)))


def cancelling(timers: Sequence[Timer], world: World) -> Plan:
    if len(timers) == 1:
        done = Act("cancelled", {"timer": describe(timers[0], world)})
    else:
        done = Act(f"{timers[0].kind}.cancelled_all", {"count": len(timers)})
    return Plan(say=(done,), delete=tuple(timer.id for timer in timers))


def cancel_all(request: Request, kind: Kind, world: World) -> Plan:
    timers = world.pending(kind)
    if not timers:
        return Plan(ends_ring=True) if world.ringing else not_found(kind, world)
    if len(timers) > 1 and not request.confirmed:
        phrase = f"{kind}.confirm_both" if len(timers) == 2 else f"{kind}.confirm_all"
        return asking(Wanted.CONSENT, request, phrase, count=len(timers))
    return replace(cancelling(timers, world), ends_ring=True)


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
    return occasion_at(at, world)


def occasion_at(at: datetime, world: World) -> Act:
    ahead = (at.date() - world.now.local.date()).days
    phrase = {0: "at.today", 1: "at.tomorrow"}.get(ahead, "at.weekday" if ahead < 7 else "at.date")
    return Act("at.far_date" if ahead > 330 else phrase, {"at": at})


def _name(timer: Timer) -> object:
    return timer.label or (timer.at.time() if timer.at else timer.seconds)


def _called(sought: str, timers: Sequence[Timer]) -> list[Timer]:
    """Those with just these words, else with all of them, else with most of them."""
    words = key_words(sought).keys() or set(plain_words(sought))
    labels = [
        (timer, key_words(timer.label).keys() or set(plain_words(timer.label)))
        for timer in timers
        if timer.label
    ]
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
        return when.repeats <= timer.repeats
    day = day_of(when, world.now.local.date())
    if day is None or day == at.date() or (when.weekday == at.weekday()):
        return True
    return day > at.date() and day.weekday() in timer.repeats
