"""Sentences that mean nothing alone, and something plain after the turn before them."""

from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.core.vocabulary import plain_words, vocabulary
from lyra_voice.mind.answers import as_heard, is_for_a_person, place_among
from lyra_voice.skills.choosing import CHOSEN
from lyra_voice.skills.plan import World

_WORDS = vocabulary("dialogue")
_LONGEST_ITEM = 3  # words
_SECONDS_IN_MIND = 60.0
_SURE = 0.75


def resolved(heard: Request, world: World) -> Request | None:
    turn, words = world.last_turn, plain_words(heard.sentence)
    if not (turn and turn.done and words) or world.now.elapsed - turn.at > _SECONDS_IN_MIND:
        return None
    removes = not set(words[:3]).isdisjoint(_WORDS["removing"])
    if heard.intent == "answer.ordinal" and removes:  # "cancel the second one", after a listing
        index = place_among(heard, len(turn.timers))
        key = None if index is None else turn.timers[index]
        for timer in (timer for timer in world.timers if timer.id == key):
            return replace(heard, intent=f"{timer.kind}.cancel", slots={CHOSEN: str(key)})
    is_of_a_list = str(turn.done.intent).startswith("list.")
    is_a_guess = heard.intent is None or heard.confidence < _SURE * heard.clarity
    if is_a_guess and is_of_a_list and not is_for_a_person(heard):
        items = heard.items if heard.intent is None else (" ".join(heard.words),)
        return _about_the_list(replace(heard, items=items), words, turn.done) if items else None
    return None


def _about_the_list(heard: Request, words: list[str], done: Request) -> Request | None:
    verb, _, rest = heard.items[0].partition(" ")
    if verb.lower() in _WORDS["removing"] and rest:
        intent, items = "list.remove", (rest, *heard.items[1:])
    elif words[0] in _WORDS["adding"] and done.intent in ("list.add", "list.remove"):
        intent, items = done.intent, heard.items
    else:
        return None
    is_talk = not set(plain_words(" ".join(items))).isdisjoint(_WORDS["pronouns"])
    if is_talk or any(len(item.split()) > _LONGEST_ITEM for item in items):
        return None
    request = Request(intent, label=done.label, items=items, sentence=heard.sentence)
    return as_heard(replace(request, words=heard.words), heard)
