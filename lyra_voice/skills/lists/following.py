"""Sentences that go on about a list: "oh, and jam", "what's left?", "no, the camping list"."""

from dataclasses import replace

from lyra_voice.skill import Exchange, Plan, Request, Status, World, following, is_a_guess, mentions
from lyra_voice.skills.lists import keeping

_LONGEST_ITEM = 3  # words


def refill(old: Request, heard: Request, world: World) -> Request | None:
    names_a_list = heard.label and mentions(heard.words, "list", world.locale)
    return following.refilled(old, heard, world, *(["label"] if names_a_list else []))


def more(old: Request, heard: Request, world: World) -> Request | None:
    return None if following.is_for_a_person(heard, world) else refill(old, heard, world)


def finish(done: Request, heard: Request, world: World) -> Request | None:
    if heard.intent == "control.again" and heard.items:
        was_cut_short = world.exchanges[-1].status != Status.COMPLETED
        goes_on = was_cut_short and not following.is_for_a_person(heard, world)
        return replace(done, items=done.items + heard.items) if goes_on else None
    last = world.locale.plain_words(heard.sentence)[-1:]
    names_the_list = heard.label and mentions(last, "list", world.locale)
    return replace(done, label=heard.label) if heard.intent is None and names_the_list else None


def refer(heard: Request, world: World) -> Request | None:
    done = world.recent_turn.done if world.recent_turn else None
    if not (done and str(done.intent).startswith("list.")):
        return None
    vocabulary = world.locale.vocabulary("dialogue")
    if " ".join(heard.words) in vocabulary["rest_of_the_list"]:
        return following.meaning("list.read", heard)
    if (heard.intent and not is_a_guess(heard)) or following.is_for_a_person(heard, world):
        return None
    if not (items := heard.items if heard.intent is None else (" ".join(heard.words),)):
        return None
    verb, _, rest = items[0].partition(" ")
    first = next(
        (word for word in world.locale.plain_words(heard.sentence) if word not in vocabulary["oh"]),
        "",
    )
    if verb.lower() in vocabulary["removing"] and rest:
        intent, items = "list.remove", (rest, *items[1:])
    elif first in vocabulary["adding"] and done.intent in ("list.add", "list.remove"):
        intent = done.intent
    else:
        return None
    is_talk = mentions(" ".join(items), "pronouns", world.locale)
    if is_talk or any(len(item.split()) > _LONGEST_ITEM for item in items):
        return None
    return replace(following.meaning(intent, heard), label=done.label, items=items)


def cancel_the_rest(request: Request, world: World) -> Plan | None:
    return keeping.clear(request, world) if request.sparing and world.kept("list") else None


def subject(_request: Request, turn: Exchange) -> str | None:
    return next((str(kept.fields["name"]) for kept in turn.records if kept.kind == "list"), None)
