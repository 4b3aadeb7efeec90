"""Sentences that mean nothing alone, and something plain after the turn before them."""

from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.timers import Kind
from lyra_voice.mind.dialogue.answers import as_heard, is_for_a_person, place_among
from lyra_voice.skills.choosing import CHOSEN
from lyra_voice.skills.plan import World
from lyra_voice.text.sums import LAST_RESULT
from lyra_voice.text.vocabulary import key_words, plain_words, vocabulary

_WORDS = vocabulary("dialogue")
_LONGEST_ITEM = 3  # words
_SECONDS_IN_MIND = 60.0
_SURE = 0.75


def resolved(heard: Request, world: World) -> Request | None:
    turn, words = world.last_turn, plain_words(heard.sentence)
    if intent := _short_for(heard, words, world):
        return as_heard(Request(intent, sentence=heard.sentence, words=heard.words), heard)
    if status := _asked_after(heard, world):
        return status
    if not (turn and turn.done and words) or world.now.elapsed - turn.at > _SECONDS_IN_MIND:
        return None
    removes = not set(words[:3]).isdisjoint(_WORDS["removing"])
    if heard.intent == "answer.ordinal" and removes:  # "cancel the second one", after a listing
        index = place_among(heard, len(turn.timers))
        key = None if index is None else turn.timers[index]
        for timer in (timer for timer in world.timers if timer.id == key):
            return replace(heard, intent=f"{timer.kind}.cancel", slots={CHOSEN: str(key)})
    if heard.intent == "answer.all" and removes and world.in_mind:
        return replace(heard, intent=f"{world.in_mind[0].kind}.cancel_all")
    if LAST_RESULT in (step := heard.slots.get("expression", "")):
        so_far = turn.done.slots.get("expression")
        whole = {"expression": step.replace(LAST_RESULT, f"({so_far})")}
        return replace(heard, slots=whole) if so_far else None
    is_of_a_list = str(turn.done.intent).startswith("list.")
    if is_of_a_list and " ".join(heard.words) in _WORDS["rest_of_the_list"]:
        return as_heard(Request("list.read", sentence=heard.sentence, words=heard.words), heard)
    is_a_guess = heard.intent is None or heard.confidence < _SURE * heard.clarity
    if is_a_guess and is_of_a_list and not is_for_a_person(heard):
        items = heard.items if heard.intent is None else (" ".join(heard.words),)
        return _about_the_list(replace(heard, items=items), words, turn.done) if items else None
    return None


def _short_for(heard: Request, words: list[str], world: World) -> str | None:
    """Over a ring, "got it" is a stop. After a reply, "sorry?" asks for it again."""
    if world.ringing and " ".join(words) in _WORDS["acknowledging"]:
        return "control.stop"
    about_a_timer = any(timer.kind is Kind.TIMER for timer in world.in_mind)
    if words == [_WORDS["pause"]] and about_a_timer and not (world.speaking or world.ringing):
        return "timer.pause"
    asks = heard.sentence.endswith("?") and world.last_reply and not world.speaking
    return "control.repeat" if asks and " ".join(words) in _WORDS["puzzled"] else None


def _asked_after(heard: Request, world: World) -> Request | None:
    """As in "how are the eggs?" and "when is the dentist?", of a timer or a reminder."""
    is_open = heard.intent in (None, "chat.ask", "memory.recall")
    kind = _WORDS["asking_after"].get(heard.words[0]) if heard.words else None
    if not (is_open and kind and (sought := key_words(heard.sentence).keys())):
        return None
    ids = [
        str(t.id) for t in world.pending(Kind(kind)) if sought <= key_words(t.label or "").keys()
    ]
    request = Request(f"{kind}.status", slots={CHOSEN: " ".join(ids)}, sentence=heard.sentence)
    return as_heard(request, heard) if ids else None


def _about_the_list(heard: Request, words: list[str], done: Request) -> Request | None:
    verb, _, rest = heard.items[0].partition(" ")
    if verb.lower() in _WORDS["removing"] and rest:
        intent, items = "list.remove", (rest, *heard.items[1:])
    elif _adds(words) and done.intent in ("list.add", "list.remove"):
        intent, items = done.intent, heard.items
    else:
        return None
    is_talk = not set(plain_words(" ".join(items))).isdisjoint(_WORDS["pronouns"])
    if is_talk or any(len(item.split()) > _LONGEST_ITEM for item in items):
        return None
    request = Request(intent, label=done.label, items=items, sentence=heard.sentence)
    return as_heard(replace(request, words=heard.words), heard)


def _adds(words: list[str]) -> bool:
    return next((word for word in words if word not in _WORDS["oh"]), "") in _WORDS["adding"]
