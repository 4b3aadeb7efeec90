"""Sentences that go on about a list: "oh, and jam", "what's left?", "no, the camping list"."""

import re
from dataclasses import replace

from lyra_voice.skill import (
    Exchange,
    Naming,
    Plan,
    Request,
    Status,
    Trait,
    World,
    following,
    is_a_guess,
    just_mentioned,
    mentions,
)
from lyra_voice.skills.lists import keeping
from lyra_voice.skills.lists.items import is_a_thing, items_in, matching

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
    while done and done.then:
        done = done.then
    if not (done and str(done.intent).startswith("list.")):
        return _struck_off(heard, world) if heard.naming is Naming.CALLED else None
    if heard.intent == "answer.ordinal" and done.intent == "list.read":
        return _by_its_place(heard, world)
    return _it(done, heard, world) or _struck_off(heard, world) or _going_on(done, heard, world)


def _it(done: Request, heard: Request, world: World) -> Request | None:
    """ "Cross it off" and "add it, then" are for the things that were just spoken of."""
    said, items = " ".join(heard.words), tuple(items_in(done, world.locale))
    ways = world.locale.vocabulary("lists")["of_it"]
    action = next((action for action, way in ways.items() if re.fullmatch(way, said)), None)
    is_an_undo = heard.intent == "control.undo" and done.intent != "list.check"
    if not (action and items) or is_an_undo or heard.then:
        return None
    label = heard.label if str(heard.intent).startswith("list.") else None
    if action == "move" or (action == "add" and done.intent == "list.add"):
        is_too = re.search(world.locale.vocabulary("lists")["too"], heard.sentence.lower())
        action = "add" if is_too or not label else "move"
    meant = following.meaning(f"list.{action}", heard)
    return replace(meant, items=items, label=label or done.label)


def _by_its_place(heard: Request, world: World) -> Request | None:
    """ "Get rid of the second one", of a list that was just read out."""
    lists = just_mentioned(world, "list")
    if len(lists) != 1 or not mentions(heard.words, "removing", world.locale):
        return None
    name, items = lists[0].fields["name"], lists[0].fields["items"]
    if (index := following.place_among(heard, len(items))) is None:
        return None
    return replace(following.meaning("list.remove", heard), label=name, items=(items[index],))


def _struck_off(heard: Request, world: World) -> Request | None:
    """ "Got the eggs" is only a remark, unless eggs are on a list."""
    is_sure = heard.intent and heard.confidence >= heard.clarity
    if heard.then or (is_sure and not world.skills.has(heard.intent, Trait.CORRECTION)):
        return None
    vocabulary = world.locale.vocabulary("lists")
    ways = (
        re.fullmatch(vocabulary[way], " ".join(heard.words)) for way in ("struck_off", "changed")
    )
    if not (found := next(filter(None, ways), None)):
        return None
    named = tuple(found["items"].split(f" {vocabulary['joiner']} "))
    kept = [item for record in world.kept("list") for item in record.fields["items"]]
    if not all(matching(n, kept, world.locale) for n in named):
        return None
    new = found.groupdict().get("text")
    if new and world.locale.plain_words(heard.text or "") == new.split():
        new = heard.text  # as it was spelt
    meant = following.meaning("list.replace" if new else "list.remove", heard)
    return replace(meant, items=named, text=new)


def _going_on(done: Request, heard: Request, world: World) -> Request | None:
    vocabulary = world.locale.vocabulary("dialogue")
    if " ".join(heard.words) in vocabulary["rest_of_the_list"]:
        return following.meaning("list.read", heard)
    adds = heard.intent == "list.add" and heard.confidence < heard.clarity and not heard.label
    if (heard.intent and not (adds or is_a_guess(heard))) or following.is_for_a_person(
        heard, world
    ):
        return None
    if not (items := heard.items if heard.intent is None or adds else (" ".join(heard.words),)):
        return None
    verb, _, rest = items[0].partition(" ")
    first = next(
        (word for word in world.locale.plain_words(heard.sentence) if word not in vocabulary["oh"]),
        "",
    )
    pattern = world.locale.vocabulary("lists")["too"]
    too = re.search(pattern, heard.sentence.lower())
    if verb.lower() in vocabulary["removing"] and rest:
        intent, items = "list.remove", (rest, *items[1:])
    elif (first in vocabulary["adding"] or too) and done.intent in ("list.add", "list.remove"):
        intent, items = done.intent, tuple(re.sub(pattern, "", item) for item in items)
    else:
        return None
    is_talk = mentions(" ".join(items), "pronouns", world.locale)
    long = (item for item in items if len(item.split()) > _LONGEST_ITEM)
    if is_talk or not all(is_a_thing(i, done.label, world.locale, or_any_word=False) for i in long):
        return None
    return replace(following.meaning(intent, heard), label=done.label, items=items)


def cancel_the_rest(request: Request, world: World) -> Plan | None:
    return keeping.clear(request, world) if request.sparing and world.kept("list") else None


def subject(_request: Request, turn: Exchange) -> str | None:
    return next((str(kept.fields["name"]) for kept in turn.records if kept.kind == "list"), None)
