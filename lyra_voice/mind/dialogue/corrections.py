"""Sentences that build on an earlier request: corrections, "and in Paris?", and afterthoughts."""

import re
from dataclasses import replace

from lyra_voice.core.events import Status
from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.conversation import Exchange
from lyra_voice.mind.dialogue.answers import as_heard, is_for_a_person
from lyra_voice.skills import CORRECTION_OF, schedule
from lyra_voice.skills.choosing import CHOSEN
from lyra_voice.skills.plan import INSTEAD_OF, World
from lyra_voice.skills.timers import ALREADY_RUN
from lyra_voice.text.lengths import length_like
from lyra_voice.text.splicing import spliced
from lyra_voice.text.vocabulary import plain_words, vocabulary

CORRECTIONS = ("control.correct", "timer.correct")
_WORDS = vocabulary("dialogue")
_SECONDS_TO_CORRECT, _TURNS_TO_CORRECT = 120.0, 3
_UNITS = (3600, 60, 1)
_SCHEDULING = ("alarm.set", "alarm.change", "reminder.set", "reminder.change")
_DICTATED = ("note.add", "memory.remember", "reminder.set")
_FOR_ONE_TURN = (CHOSEN, ALREADY_RUN, INSTEAD_OF, "read")
_LAST_NUMBER = re.compile(r"\d+(?:\.\d+)?(?=\D*$)")
# A fragment fits many fields ("eggs" could be a place). The first of these that it fits is meant.
_FIELDS = {
    "timer.status": ("label",),
    "timer": ("seconds", "label"),
    "alarm.snooze": ("seconds",),
    "alarm.set": ("when", "seconds", "label"),
    "alarm": ("when", "label"),
    "reminder.set": ("when", "seconds", "text"),
    "reminder": ("when", "text"),
    "list.add": ("items", "label"),
    "list.remove": ("items", "label"),
    "list.check": ("items", "label"),
    "list": ("label",),
    "weather": ("when", "place"),
    "time": ("place",),
    "date": ("when", "place"),
    "voice": ("number",),
    "units": ("number",),
    "memory.conversations": ("when",),
}
_ANY_FIELD = ("seconds", "when", "number", "items", "place", "label", "text")


def corrected(heard: Request, world: World) -> Request | None:
    """The latest request that the correction fits, to be done again in its place."""
    turns = [
        t for t in world.exchanges if t.done and world.now.elapsed - t.at < _SECONDS_TO_CORRECT
    ]
    # Any words at all might be a label, so only a length or a time reaches back past the last.
    reach = _TURNS_TO_CORRECT if heard.seconds or heard.when or heard.number else 1
    for turn in reversed(turns[-reach:]):
        assert turn.done
        if turn.done.intent == "timer.extend" and not _correction_in(plain_words(heard.sentence)):
            return None  # "make it ten minutes" is the whole length, not what is added
        later = (other.undo for other in world.exchanges if other.id > turn.id and other.undo)
        if turn.undo and any(map(turn.undo.overlaps, later)):
            return None
        if request := _by_its_skill(turn.done, heard) or with_fields(turn.done, heard):
            return _instead(request, turn)
    return None


def again(heard: Request, world: World) -> Request | None:
    """The last request once more, for something else."""
    if not (topic := world.topic):
        return None
    while topic.then:
        topic = topic.then
    if topic.intent == "list.add" and is_for_a_person(heard):
        return None
    if topic.intent == "timer.set":
        topic = replace(topic, label=None)
    if heard.text and not heard.when and topic.intent in _DICTATED:
        return replace(_fresh(topic, heard), text=heard.text)
    return with_fields(topic, heard)


def afterthought(heard: Request, turn: Exchange, world: World) -> Request | None:
    """The rest of a request that the person had not finished when Lyra took it for whole."""
    assert turn.done
    done, words = _fresh(turn.done, heard), plain_words(heard.sentence)
    if done.then or not words:
        return None
    if done.intent == "timer.set":
        for timer in (timer for timer in world.timers if timer.id in turn.timers):
            run = timer.seconds - (timer.due - world.now.elapsed)
            done = replace(done, slots={**done.slots, ALREADY_RUN: f"{run:.3f}"})
    if done.seconds and turn.undo and (more := _more_seconds(done.seconds, heard, words)):
        return _instead(replace(done, seconds=done.seconds + more), turn)
    if heard.intent == "control.again" and done.intent == "list.add" and heard.items:
        unheard = turn.status != Status.COMPLETED and not is_for_a_person(heard)
        return _instead(replace(done, items=done.items + heard.items), turn) if unheard else None
    opening = _correction_in(words)
    if heard.intent is None and opening and done.intent in _DICTATED:  # "no, level four"
        text = None if is_for_a_person(heard) else spliced(done.text or "", heard.text or "")
        return _instead(replace(done, text=text), turn) if text else None
    may_mend = words[0] in _WORDS["second_thoughts"] and not is_for_a_person(heard)
    if heard.intent is None and may_mend and (request := _by_its_skill(done, heard)):
        return _instead(request, turn)
    if heard.intent is None:
        return _rest_of(done, heard, words, turn)
    if (
        opening
        and turn.undo
        and (heard.intent == done.intent or _says_what_was_meant(heard, opening))
    ):
        if heard.intent == done.intent and (request := _by_its_skill(done, heard)):
            return _instead(request, turn)
        when = schedule.amended(done.when, heard.when) if heard.when else heard.when
        label = heard.label or (done.label if heard.intent == done.intent else None)
        return _instead(replace(heard, label=label, when=when), turn)
    return None


def with_fields(old: Request, heard: Request) -> Request | None:
    """Of two joined requests, the second is tried first."""
    request = _fresh(old, heard)
    if old.then and (then := with_fields(old.then, heard)):
        return replace(request, then=then)
    if old.sparing:
        return None  # "no, the rice" may name what is to go, or what is to stay
    intent = old.intent or ""
    skill = intent.partition(".")[0]
    if skill == "home" or intent == "chat.ask":  # whoever answers these reads whole sentences
        return replace(request, text=heard.sentence, slots={}, then=None)
    if skill == "maths":
        return _recalculated(request, heard)
    if intent == "units.convert" and heard.number is None and (unit := heard.place or heard.label):
        return replace(request, slots={**request.slots, "to": unit})
    known = _FIELDS.get(intent) or _FIELDS.get(skill)
    names = known or tuple(name for name in _ANY_FIELD if getattr(old, name) not in (None, ()))
    if old.seconds and "seconds" in names and heard.number is not None:
        return replace(request, seconds=length_like(heard.number, old.seconds))
    if skill == "list" and heard.label and not set(heard.words).isdisjoint(_WORDS["list"]):
        names = ("label",)
    match next((name for name in names if getattr(heard, name) not in (None, ())), None):
        case "when" if heard.when:
            request = replace(request, when=schedule.amended(old.when, heard.when), seconds=None)
            return replace(request, intent="date.of") if intent == "date.today" else request
        case "seconds":
            return replace(request, seconds=heard.seconds, when=None)
        case "label" if intent != "timer.set":
            own_length = old.seconds if intent == "timer.extend" else None
            return replace(request, label=heard.label, seconds=own_length)
        case "number":
            slots = {name: value for name, value in request.slots.items() if name != "change"}
            return replace(request, number=heard.number, slots=slots)
        case "text" if intent in _DICTATED:
            text = spliced(old.text or "", heard.text or "")
            is_whole = 3 * len(str(heard.text).split()) >= 2 * len(str(old.text).split())
            text = text or (heard.text if is_whole or intent == "reminder.set" else None)
            return replace(request, text=text) if text else None
        case str(name):
            return replace(request, **{name: getattr(heard, name)})
    return None


def _by_its_skill(old: Request, heard: Request) -> Request | None:
    """Of two joined requests, the second is tried first."""
    request = _fresh(old, heard)
    if old.then and (then := _by_its_skill(old.then, heard)):
        return replace(request, then=then)
    if old.then and heard.number is not None and with_fields(old.then, heard):
        return None
    correct = CORRECTION_OF.get(old.intent or "")
    return correct(request, heard) if correct else None


def _fresh(old: Request, heard: Request) -> Request:
    slots = {name: value for name, value in old.slots.items() if name not in _FOR_ONE_TURN}
    return replace(as_heard(old, heard), confirmed=False, slots=slots, sentence=heard.sentence)


def _instead(request: Request, turn: Exchange) -> Request:
    return replace(request, slots={**request.slots, INSTEAD_OF: str(turn.id)})


def _correction_in(words: list[str]) -> str | None:
    openings = (way for way in _WORDS["corrections"] if words[: way.count(" ") + 1] == way.split())
    return next(openings, None)


def _says_what_was_meant(heard: Request, opening: str) -> bool:
    """After a plain "no", another kind of request may only be a change of subject."""
    return " " in opening and not str(heard.intent).startswith(("control.", "answer.", "feedback."))


def _more_seconds(seconds: int, heard: Request, words: list[str]) -> int | None:
    """What follows "five minutes" must be less than a minute, unless "and" adds it."""
    unit = next(unit for unit in _UNITS if seconds % unit == 0)
    if heard.intent == "timer.extend" and words[0] in _WORDS["adding"] and not heard.label:
        return heard.seconds
    if heard.intent not in (None, "control.again") or unit == 1:
        return None
    if heard.number is not None and 0 < heard.number < 1:
        return round(heard.number * unit)
    if heard.number is not None:
        return round(heard.number * unit / 60) if 10 <= heard.number < 60 else None
    return heard.seconds if heard.seconds and 0 < heard.seconds < unit else None


def _rest_of(done: Request, heard: Request, words: list[str], turn: Exchange) -> Request | None:
    when, number = done.when, heard.number
    if done.intent in _SCHEDULING and when and when.time:
        if number and number == int(number) and 10 <= number < 60 and not when.time.minute:
            time = when.time.replace(minute=int(number))
            return _instead(replace(done, when=replace(when, time=time)), turn)
        if heard.when and not heard.when.time:
            return _instead(replace(done, when=schedule.amended(when, heard.when)), turn)
        return None
    names_it = done.intent == "timer.set" and not done.label and heard.label
    names_the_list = done.intent == "list.add" and heard.label and words[-1] in _WORDS["list"]
    if (names_it and words[0] in _WORDS["naming"]) or names_the_list:
        return _instead(replace(done, label=heard.label), turn)
    is_a_place = heard.place and words[0] in _WORDS["placing"]
    if done.intent in ("weather.forecast", "time.now") and (heard.when or is_a_place):
        return with_fields(done, heard)
    return None


def _recalculated(request: Request, heard: Request) -> Request | None:
    expression = request.slots.get("expression", "")
    if heard.number is None or not _LAST_NUMBER.search(expression):
        return None
    expression = _LAST_NUMBER.sub(f"({heard.number:f})", expression)
    return replace(request, slots={**request.slots, "expression": expression})
