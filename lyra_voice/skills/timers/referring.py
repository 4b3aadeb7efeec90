"""Talk about what is in play: "the shorter one", "hold the rice", "an hour before that too"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from lyra_voice.skill import (
    CHOSEN,
    Kind,
    Plan,
    Request,
    Timer,
    Trait,
    When,
    World,
    following,
    is_a_guess,
    mentions,
    refusing,
    schedule,
)
from lyra_voice.skills.timers import alarms, countdowns
from lyra_voice.skills.timers.choosing import names_a
from lyra_voice.skills.timers.naming import rings_on, seconds_left

_NAME = "@"  # stands for the timers that a sentence names


def refer(heard: Request, world: World) -> Request | None:
    ways = (
        _compared,
        _made_otherwise,
        _by_name,
        _asked_after,
        _about_that,
        _another_errand,
        _just_spoken_of,
    )
    return next(filter(None, (way(heard, world) for way in ways)), None)


def another(request: Request, world: World) -> Plan:
    """A second one, so long after the one just spoken of, or before it."""
    if request.number and not request.seconds:  # "warn me when there's five left"
        request = replace(request, seconds=round(-60 * request.number))
    timers = world.pending(Kind.TIMER)
    in_this_breath = [t for t in timers if round(t.seconds - seconds_left(t, world), 3) == 0]
    them = [t for t in in_this_breath if t.paused_with is None] or world.in_mind
    if len(them) != 1 or not request.seconds:
        return refusing("say_it_whole")
    (it,) = them
    if it.kind is Kind.TIMER:
        seconds = round(seconds_left(it, world)) + request.seconds
        return countdowns.start(Request(seconds=seconds), world)
    old = rings_on(it, world)
    at = old + timedelta(seconds=request.seconds)
    when = When(at.time(), day=at.day, month=at.month, year=at.year)
    if it.rule:
        if not (it.weekdays and it.clock):
            return refusing("say_it_whole")
        days = (at.date() - old.date()).days
        when = When(at.time(), repeats=frozenset((day + days) % 7 for day in it.weekdays))
    if it.kind is Kind.ALARM:
        return alarms.set_alarm(Request("alarm.set", when=when, label=it.label), world)
    return alarms.set_reminder(Request("reminder.set", when=when, text=it.label), world)


def _for(intent: str, timers: Sequence[Timer], heard: Request) -> Request:
    chosen = {CHOSEN: " ".join(str(timer.id) for timer in timers)}
    return replace(following.meaning(intent, heard), slots=chosen)


def _made_otherwise(heard: Request, world: World) -> Request | None:
    """ "Make it longer" or "later" is about whatever came last, which may be a story."""
    has_an_amount = heard.seconds or heard.number or heard.when or heard.then
    wordings = heard.sentence, " ".join(heard.words)  # the second is without its "could you"
    if has_an_amount or not any(world.locale.has_cue("made_otherwise", said) for said in wordings):
        return None
    if not (world.last_turn and world.last_turn.timers and len(world.in_mind) == 1):
        passed_on = replace(following.meaning("chat.ask", heard), text=heard.sentence)
        return passed_on if heard.intent == "timer.extend" else None
    kind = world.in_mind[0].kind
    meant = following.meaning("timer.extend" if kind is Kind.TIMER else f"{kind}.change", heard)
    is_less = world.locale.has_cue("shorter", heard.sentence)
    return replace(meant, slots={"about": "less"}) if is_less else meant


def _compared(heard: Request, world: World) -> Request | None:
    """The shorter of two timers is the one that was set for less, whatever each has left."""
    words = world.locale.vocabulary("timers")
    if not (found := re.search(words["compared"], " ".join(heard.words))):
        return None
    family, _, action = str(heard.intent).partition(".")
    kind = next((kind for kind in Kind if kind == family), None)
    if world.in_mind and (found["noun"] == words["pronoun"] or kind is None):
        kind = world.in_mind[0].kind
    if family == "answer" and _removes(heard, world):
        action = "cancel"
    among = world.pending(kind) if kind else []
    is_a_name = any(timer.label == found["how"] for timer in among)
    if len(among) < 2 or is_a_name or action == "set" or f"{kind}.{action}" not in world.skills:
        return None
    if found["how"] == words["second"]:  # of two, in the order in which they were set
        if len(among) > 2 or (world.recent_turn and len(world.recent_turn.timers) > 1):
            return None
        among = [max(among, key=lambda timer: timer.id)]
    by_length = kind is Kind.TIMER and found["how"] in words["by_length"]
    among.sort(key=lambda timer: timer.seconds if by_length else timer.due)
    if by_length and among[0].seconds == among[-1].seconds:
        among.sort(key=lambda timer: timer.due)
    slots = {**heard.slots, CHOSEN: str(among[0 if found["how"] in words["least"] else -1].id)}
    return replace(heard, intent=f"{kind}.{action}", label=None, number=None, slots=slots)


def _removes(heard: Request, world: World) -> bool:
    return bool(re.match(world.locale.vocabulary("timers")["removal"], " ".join(heard.words)))


def _by_name(heard: Request, world: World) -> Request | None:
    """While a rice timer runs, "the rice" is that timer."""
    is_sure = heard.intent and heard.confidence >= heard.clarity
    if (heard.then and heard.intent) or (
        is_sure and not world.skills.has(heard.intent, Trait.VERBATIM)
    ):
        return None
    locale, words = world.locale, world.locale.vocabulary("timers")
    said, named = list(heard.words), []
    for timer in sorted(world.pending(Kind.TIMER), key=lambda timer: -len(timer.label or "")):
        name = [*map(locale.singular, locale.plain_words(timer.label or ""))]
        stems = [locale.singular("".join(locale.plain_words(word))) for word in said]
        start = next((n for n in range(len(said)) if stems[n : n + len(name)] == name), None)
        if name and start is not None:
            said[start : start + len(name)] = [_NAME]
            named.append(timer)
    labels = {timer.label for timer in named}
    if not named or sum(timer.label in labels for timer in world.timers) > len(named):
        return None  # of two with one name, Lyra asks
    frame = re.sub(words["names"], _NAME, " ".join(said))
    action = next((name for name, way in words["asks"].items() if re.fullmatch(way, frame)), None)
    return replace(_for(f"timer.{action}", named, heard), then=heard.then) if action else None


def _asked_after(heard: Request, world: World) -> Request | None:
    """As in "how are the eggs?" and "when is the dentist?"."""
    is_doubted = heard.intent == "timer.status" and heard.confidence < heard.clarity and heard.label
    if (
        is_doubted
        and not heard.slots
        and not (world.timers or world.ringing or names_a(Kind.TIMER, heard.sentence, world))
    ):
        return replace(following.meaning("chat.ask", heard), text=heard.sentence)
    is_open = heard.intent is None or is_a_guess(heard)
    is_open = is_open or world.skills.has(heard.intent, Trait.CATCH_ALL)
    kinds = world.locale.vocabulary("dialogue")["asking_after"]
    kind = kinds.get(heard.words[0]) if heard.words else None
    if not (is_open and kind and (sought := world.locale.key_words(heard.sentence).keys())):
        return None
    found = [
        timer
        for timer in world.pending(Kind(kind))
        if sought <= world.locale.key_words(timer.label or "").keys()
    ]
    return _for(f"{kind}.status", found, heard) if found else None


def _about_that(heard: Request, world: World) -> Request | None:
    """ "That" is the notice that was just read out, or what the last request was about."""
    if heard.intent == "reminder.set" and not heard.text and (when := heard.when) and world.in_mind:
        seconds = 60 * when.minutes_after + 86_400 * when.days_after
        is_of_it = mentions(heard.words, "it", world.locale)  # "an hour before that"
        if seconds and is_of_it and not (when.time or schedule.names_a_day(when)):
            return replace(following.meaning("timer.another", heard), seconds=seconds)
    if heard.intent != "reminder.set" or heard.slots.get("about") != "that":
        return None
    turn = world.exchanges[-1] if world.exchanges else None
    if turn is None or turn.played != world.last_reply:
        return replace(heard, text=world.last_reply) if world.last_reply else None
    if not (done := turn.done):
        return None
    is_own = done.text and not world.skills.has(done.intent, Trait.VERBATIM)
    text = done.text if is_own else ", ".join(done.items) or done.label or world.last_reply
    return replace(heard, text=text)


def _another_errand(heard: Request, world: World) -> Request | None:
    """ "And to post the letter" is for the same time."""
    done = world.recent_turn.done if world.recent_turn else None
    if not (done and done.intent == "reminder.set") or heard.when or heard.seconds or heard.then:
        return None
    found = re.fullmatch(world.locale.vocabulary("timers")["another_errand"], heard.sentence)
    meant = replace(following.meaning("reminder.set", heard), when=done.when, seconds=done.seconds)
    return replace(meant, text=found["text"]) if found else None


def _just_spoken_of(heard: Request, world: World) -> Request | None:
    words, them = world.locale.plain_words(heard.sentence), world.in_mind
    timers = [timer for timer in them if timer.kind is Kind.TIMER]
    is_quiet = not (world.speaking or world.ringing)
    if words == [world.locale.vocabulary("dialogue")["pause"]] and timers and is_quiet:
        return following.meaning("timer.pause", heard)
    if not (turn := world.recent_turn):
        return None
    is_for = re.match(world.locale.vocabulary("timers")["is_for"], " ".join(heard.words))
    if is_for and heard.label and len(timers) == 1 and not timers[0].label:
        return replace(_for("timer.rename", timers, heard), label=heard.label)
    if not _removes(heard, world):
        return None
    if heard.intent == "answer.ordinal":  # "cancel the second one", after a listing
        index = following.place_among(heard, len(turn.timers))
        key = None if index is None else turn.timers[index]
        for timer in (timer for timer in world.timers if timer.id == key):
            return _for(f"{timer.kind}.cancel", [timer], heard)
    if heard.intent == "answer.all" and them:
        return replace(heard, intent=f"{them[0].kind}.cancel_all")
    return None
