"""What "it", "the second one", a bare "stop" and an afterthought mean for timers and alarms."""

from dataclasses import replace

from lyra_voice.skill import (
    CHOSEN,
    Act,
    Exchange,
    Kind,
    Naming,
    Plan,
    Request,
    Timer,
    Trait,
    Wanted,
    When,
    World,
    asking,
    following,
)
from lyra_voice.skills.timers import alarms, countdowns, skipping
from lyra_voice.skills.timers.choosing import (
    matching,
    names_a,
    removing,
    with_one,
)
from lyra_voice.skills.timers.naming import describe, seconds_left

_ABOUT_AS_LONG = 90.0  # seconds


def finish(done: Request, heard: Request, world: World) -> Request | None:
    turn, first = world.exchanges[-1], world.locale.plain_words(heard.sentence)[0]
    if done.intent == "timer.set":
        for timer in (timer for timer in world.timers if timer.id in turn.timers):
            run = timer.seconds - (timer.due - world.now.elapsed)
            done = replace(done, slots={**done.slots, countdowns.ALREADY_RUN: f"{run:.3f}"})
    vocabulary = world.locale.vocabulary("dialogue")
    adds = heard.intent == "timer.extend" and first in vocabulary["adding"] and not heard.label
    if adds and done.seconds and heard.seconds and turn.undo:
        return replace(done, seconds=done.seconds + heard.seconds)
    if whole := following.finished(done, heard, world):
        return whole
    names_it = heard.intent is None and heard.label and first in vocabulary["naming"]
    is_nameless = done.intent == "timer.set" and not done.label
    return replace(done, label=heard.label) if names_it and is_nameless else None


def another(old: Request, heard: Request, world: World) -> Request | None:
    return following.refilled(replace(old, label=None), heard, world)


def which_timer(old: Request, heard: Request, world: World) -> Request | None:
    """A length that told which timer was meant goes, once it is named instead."""
    new = following.refilled(old, heard, world)
    return replace(new, seconds=None) if new and new.label != old.label else new


def which_errand(old: Request, heard: Request, world: World) -> Request | None:
    """An errand is short, so a few words may be all of another."""
    new = following.refilled(old, heard, world)
    return new or (
        replace(old, text=heard.text) if heard.text and "old" not in heard.slots else None
    )


def without_days(old: Request, heard: Request, _world: World) -> Request | None:
    """The corrections "not Wednesdays, though" and "not Wednesday, Thursday"."""
    if not old.when or heard.text or (heard.when and not _weekdays(heard.when)):
        return None
    kept = old.when.repeats - _weekdays(heard.old_when)
    if not kept or kept == old.when.repeats:
        return None
    return replace(old, when=replace(old.when, repeats=kept | _weekdays(heard.when)))


def _weekdays(when: When | None) -> frozenset[int]:
    if when is None:
        return frozenset()
    return when.repeats if when.repeats or when.weekday is None else frozenset({when.weekday})


def moved(old: Request, heard: Request, world: World) -> Request | None:
    """The correction "make it half past seven", once Lyra has said when one thing rings."""
    is_a_time = world.skills.has(heard.intent, Trait.CORRECTION) and heard.when and heard.when.time
    was_told = world.last_turn and len(world.last_turn.timers) == len(world.in_mind) == 1
    # After "is it set for seven?", a plain "no, eight" only mends the question.
    is_an_order = world.locale.has_cue("changing", heard.sentence)
    if not (is_a_time and was_told) or (old.when and old.when.time and not is_an_order):
        return None
    (it,) = world.in_mind
    change = following.meaning(f"{it.kind}.change", heard)
    return replace(change, when=heard.when, old_when=old.when, slots={CHOSEN: str(it.id)})


def pick(about: Request, heard: Request, world: World) -> Request | None:
    assert world.question
    ids = " ".join(str(timer.id) for timer in _picked(world.question.among, heard, world))
    return replace(about, slots={**about.slots, CHOSEN: ids}) if ids else None


def offer(heard: Request, _world: World) -> Plan | None:
    if not heard.seconds or heard.seconds < 0:
        return None
    timer = Request("timer.set", seconds=heard.seconds)
    return asking(Wanted.CONSENT, timer, "timer.offer", seconds=heard.seconds)


def cancel_it(request: Request, world: World) -> Plan | None:
    if not (world.last_turn and world.last_turn.timers and (them := world.in_mind)):
        return None
    return with_one(
        request, them[0].kind, world, lambda it: removing(request, it, world), among=them
    )


def cancel_any(request: Request, world: World) -> Plan | None:
    if request.sparing:
        return _cancel_the_rest(request, world)
    if not (world.in_mind or world.pending(Kind.TIMER)):
        return None
    kind = world.in_mind[0].kind if world.in_mind else Kind.TIMER
    return with_one(request, kind, world, lambda it: removing(request, it, world))


def stop(request: Request, world: World) -> Plan | None:
    """For "I'm up", or "turn it off" of what was just spoken of, when nothing rings."""
    if not world.locale.has_cue("awake", request.sentence):
        # A stop is obeyed even when overheard, which is too little to cancel anything on.
        is_meant = request.naming is Naming.CALLED and not (world.rang or world.media.playing)
        ends_it = is_meant and world.locale.has_cue("ending_it", request.sentence)
        return cancel_it(request, world) if ends_it and world.recent_turn else None
    if snooze_ended := skipping.end_snooze(Request(), world):
        return snooze_ended
    is_quiet = not (world.speaking or world.rang)
    if is_quiet and world.pending(Kind.ALARM) and names_a(Kind.ALARM, request.sentence, world):
        # Silence would pass for having turned it off. It is only a guess, so it asks.
        guess = replace(request, intent="alarm.cancel", confidence=request.confidence / 2)
        return skipping.cancel(Kind.ALARM, guess, world)
    return None


def go_on(request: Request, world: World) -> Plan | None:
    is_paused = any(timer.paused_with is not None for timer in world.pending(Kind.TIMER))
    return countdowns.resume(request, world) if is_paused else None


def later(request: Request, world: World) -> Plan | None:
    return alarms.snooze(request, world) if world.ringing else None


def undone(before: World, after: World) -> list[Act]:
    back = [timer for timer in after.timers if timer not in before.timers]
    if len(back) > 2:
        return [Act("undone.timers", {"count": len(back)})]
    was, now = ({timer.id for timer in world.timers} for world in (before, after))
    gone, say = [timer for timer in before.timers if timer.id not in now], []
    for timer in back:  # a correction made a new one in the place of the old
        same = [
            old
            for old in gone
            if timer.label and (old.kind, old.label) == (timer.kind, timer.label)
        ][:1]
        gone = [old for old in gone if old not in same]
        phrase = "undone.change" if same or timer.id in was else "undone.cancel"
        say.append(Act(phrase, {"timer": describe(timer, after)}))
    return [*(Act("cancelled", {"timer": describe(timer, before)}) for timer in gone), *say]


def subject(request: Request, _turn: Exchange) -> str | None:
    return request.text if str(request.intent).startswith(Kind.REMINDER) else request.label


def _picked(among: tuple[Timer, ...], heard: Request, world: World) -> list[Timer]:
    if heard.intent == "answer.all":
        return list(among)
    if following.is_a_fragment(heard, world):
        seconds = following.length_in(heard)
        for clue in (
            Request(when=heard.when),
            Request(seconds=seconds),
            Request(label=heard.label),
        ):
            found = matching(clue, among, world) if clue != Request() else []
            if len(found) == 1:
                return found
        if seconds:  # twins were offered by the time that they have left
            near, *others = sorted(among, key=lambda t: abs(seconds_left(t, world) - seconds))
            if others and abs(seconds_left(near, world) - seconds) < _ABOUT_AS_LONG:
                return [near]
    choices = world.locale.vocabulary("dialogue")["choices"]
    for age, extreme in (("newer", max), ("older", min)):
        if following.says_only(heard.sentence, choices[age], world):
            return [extreme(among, key=lambda timer: timer.id)]
    # "The kitchen one" can sound like a request of its own.
    words = world.locale.key_words(heard.sentence).keys()
    labelled = [
        timer
        for timer in among
        if words and words == world.locale.key_words(timer.label or "").keys()
    ]
    if len(labelled) == 1 and not world.skills.has(heard.intent, Trait.ASIDE):
        return labelled
    counts = heard.intent in (None, "answer.ordinal")
    index = following.place_among(heard, len(among)) if counts else None
    return [] if index is None else [among[index]]


def _cancel_the_rest(request: Request, world: World) -> Plan | None:
    """In "cancel everything but the chicken", what is spared shows what the rest are."""
    thing = request.sparing[0]
    kinds = [kind for kind in Kind if names_a(kind, thing.sentence, world)]
    if not any(record.kind == "list" for record in world.touched):
        kinds = kinds or [kind for kind in Kind if matching(thing, world.pending(kind), world)]
    if not kinds:
        return None
    if kinds[0] is Kind.TIMER:
        return countdowns.cancel_all(request, world)
    return skipping.cancel(kinds[0], request, world, every=True)
