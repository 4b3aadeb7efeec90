"""Which timer, alarm or reminder a request is about."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta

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
    mentions,
    own_sentence,
    refusing,
    saying,
    schedule,
)
from lyra_voice.skills.timers.naming import rings_on, together_as_set, told_apart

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
    as_set: bool = False,
) -> Plan:
    """Acts on the one that is meant, or asks which. `sought` holds the fields that describe it.

    With `as_set`, all the times of one errand count as one.
    """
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
    if every or len(found) == 1 or (as_set and len(together_as_set(found)) == 1):
        return act(found)
    days = sought.when.repeats if sought.when else None
    if days and len(named := [timer for timer in found if timer.weekdays == days]) == 1:
        return act(named)
    it = [timer for timer in world.in_mind if timer in found]
    if len(it) == 1 and not names_a(kind, request.sentence, world):
        return act(it)
    if len(found) > _MOST_OFFERED:
        say = Act("which.of_many", {"count": len(found)})
    else:
        say = Act("which", {"timers": [told_apart(timer, world) for timer in found]})
    return Plan(say=(say,), asks=Question(Wanted.CHOICE, request, among=tuple(found)))


def names_a(kind: Kind, sentence: str, world: World) -> bool:
    nouns = world.locale.vocabulary("dialogue")["nouns"][kind]
    return any(word in nouns for word in world.locale.plain_words(sentence))


def kind_meant(kind: Kind, request: Request, world: World) -> Kind:
    """With no word of an alarm, "it" may be the reminder that was just spoken of."""
    is_open = kind is Kind.ALARM and not names_a(kind, request.sentence, world)
    it = world.in_mind[0].kind if is_open and world.in_mind else kind
    return kind if it is Kind.TIMER else it


def spoken_of(request: Request, timers: Sequence[Timer], world: World) -> Sequence[Timer]:
    """In "I've had my vitamins, so don't remind me tonight", the reason tells which."""
    if request.label or request.text or request.sparing or CHOSEN in request.slots:
        return timers
    said = world.locale.key_words(own_sentence(request)).keys()
    return [t for t in timers if said & world.locale.key_words(t.label or "").keys()] or timers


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
    names = [told_apart(timer, world) for timer in timers]
    return asking(Wanted.CONSENT, request, phrase, count=count, timers=names)


def cancelling(timers: Sequence[Timer], world: World) -> Plan:
    if len(timers) == 1:
        done = Act("cancelled", {"timer": told_apart(timers[0], world)})
    else:
        done = Act(f"{timers[0].kind}.cancelled_all", {"count": len(timers)})
    return Plan(say=(done,), delete=tuple(timer.id for timer in timers))


def not_found(kind: Kind, world: World) -> Plan:
    return saying(f"{kind}.no_such" if world.pending(kind) else f"{kind}.none")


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
    rule = timer.rule
    if when.unit:
        return rule is not None and (rule.unit, rule.interval) == (when.unit, when.interval)
    if when.repeats:
        days = rule.weekdays if rule else {at.weekday()} if when.repeats == _WEEKEND else set()
        return not when.repeats.isdisjoint(days)
    day = schedule.day_of(when, world.now.local.date())
    if day is None or not rule:
        return day in (None, at.date()) or (when.weekday == at.weekday() and not when.weeks_ahead)
    if day < at.date() and when.weekday is not None and day not in timer.skips:
        day = at.date() + timedelta((when.weekday - at.weekday()) % 7)  # today's has rung
    is_silent = day in timer.skips or (day < at.date() and timer.paused_with is None)
    return not is_silent and falls_on(timer, day)


def falls_on(timer: Timer, day: date) -> bool:
    """By its rule, even if that day is skipped."""
    eve = datetime.combine(day - timedelta(1), time.max)
    at = next(replace(timer, skips=frozenset()).upcoming(eve), None)
    return at is not None and at.date() == day
