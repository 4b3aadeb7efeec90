"""Which of several things a correction is for: "no, make it three loaves"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from lyra_voice.skill import Act, Locale, Plan, Request, World, choice, mentions
from lyra_voice.skills.lists.items import counted, is_a_thing, items_in, matching, thing_of

_UNPLACED = "unplaced"
"""The slot that holds a thing that replaces one of the items, until the person says which."""
_SOUNDS_ALIKE = 0.65
_SAME_OPENING = 3  # letters


def corrected(old: Request, heard: Request, world: World) -> Request | None:
    """None if it is not about the items."""
    items, (named, news) = items_in(old, world.locale), _old_and_new(heard, world.locale)
    wrong = matching(named, items, world.locale) if named else []
    if heard.intent is None and not (wrong or _shares_a_word(news, items, world.locale)):
        return None  # it did not even sound like a correction
    names_a_list = heard.intent != old.intent and mentions(heard.words, "list", world.locale)
    if heard.intent == old.intent and heard.label and not news:  # "no, put it on the other list"
        return replace(old, label=heard.label)
    if not (news or wrong) or names_a_list:
        return None
    old = replace(old, label=heard.label or old.label) if heard.intent == old.intent else old
    if len(wrong) == 1:
        return _with(old, wrong[0], news, world.locale)
    if len(news) >= len(items) > 1:  # it was all said again
        return replace(old, items=tuple(news))
    unplaced = []
    for new in news:
        if len(found := _likeliest(new, items, world.locale)) == 1:
            old = _with(old, found[0], [new], world.locale)
            items.remove(found[0])
        else:
            unplaced.append(new)
    if not unplaced or not items:
        return replace(old, items=(*old.items, *unplaced))
    first, *others = unplaced
    return replace(old, items=(*old.items, *others), slots={**old.slots, _UNPLACED: first})


def which_item(request: Request, locale: Locale) -> Plan | None:
    """The question that a correction has left open, if any."""
    if (new := request.slots.get(_UNPLACED)) is None:
        return None
    slots = {name: value for name, value in request.slots.items() if name != _UNPLACED}
    settled, items = replace(request, slots=slots), items_in(request, locale)
    options = {
        item: _with(settled, item, [new], locale)
        for item in _likeliest(new, items, locale) or items
    }
    say = Act("list.instead_of", {"new": new, "items": list(options)})
    return choice(Request(request.intent), options, say)


def _old_and_new(heard: Request, locale: Locale) -> tuple[str | None, list[str]]:
    if heard.number is not None and heard.text:
        return None, [heard.text]
    if "old" not in heard.slots:
        for pattern in locale.vocabulary("lists")["mendings"]:
            if found := re.fullmatch(pattern, heard.text or ""):
                return found["old"], [new] if (new := found.groupdict().get("new")) else []
    return heard.slots.get("old"), items_in(heard, locale)


def _shares_a_word(news: Sequence[str], items: Sequence[str], locale: Locale) -> bool:
    """And is no sentence about it, as "sorry, the milk has gone off" is."""
    words = locale.key_words(" ".join(items)).keys()
    return bool(news) and all(
        is_a_thing(new, None, locale, or_any_word=True)
        and words & locale.key_words(counted(new, locale)[1]).keys()
        for new in news
    )


def _likeliest(new: str, items: Sequence[str], locale: Locale) -> list[str]:
    count, rest = counted(new, locale)
    if len(items) == 1 or (count and not rest):
        return [item for item in items if len(items) == 1 or counted(item, locale)[0]]
    words, thing = locale.key_words(rest).keys(), thing_of(new, locale)
    return (
        [item for item in items if thing_of(item, locale) == thing]
        or [item for item in items if thing_of(item, locale).split()[-1:] == thing.split()[-1:]]
        or [item for item in items if words & locale.key_words(counted(item, locale)[1]).keys()]
        or [item for item in items if _sounds_like(thing, thing_of(item, locale))]
    )


def _sounds_like(this: str, that: str) -> bool:
    opens_alike = this[:_SAME_OPENING] == that[:_SAME_OPENING]
    return opens_alike or SequenceMatcher(None, this, that).ratio() >= _SOUNDS_ALIKE


def _with(request: Request, wrong: str, news: Sequence[str], locale: Locale) -> Request:
    mended = [_in_place_of(wrong, new, locale) for new in news]
    items = (
        new for item in items_in(request, locale) for new in (mended if item == wrong else [item])
    )
    return replace(request, items=tuple(items))


def _in_place_of(old: str, new: str, locale: Locale) -> str:
    """ "Three loaves", for "two loaves of bread", is three loaves of bread."""
    (count, rest), (_, was) = counted(new, locale), counted(old, locale)
    says_less = not rest or locale.key_words(rest).keys() < locale.key_words(was).keys()
    return f"{count} {was}" if count and says_less else new
