"""When two wordings are the same thing on a list."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from lyra_voice.skill import Request, World
from lyra_voice.text.cues import has_cue
from lyra_voice.text.vocabulary import key_words, plain_words, singular, vocabulary

_SPELT_ALIKE = 0.87  # "yogurt" and "yoghurt", but not "butter" and "batter"
_WORDS = vocabulary("lists")
_ARTICLES, _AMOUNT = re.compile(_WORDS["articles"]), re.compile(_WORDS["amount"])
_COUNT = re.compile(rf"(\d{{1,6}}|{'|'.join(_WORDS['counts'])})( |$)", re.IGNORECASE | re.ASCII)
_GOODS = frozenset(map(singular, _WORDS["goods"].split()))
_TALK = frozenset(_WORDS["talk"].split())
_CHORES = frozenset(_WORDS["chores"].split())


def is_a_thing(item: str, list_name: str | None, *, or_any_word: bool) -> bool:
    """It is plainly something to buy or, on the to-do list, to do: not "Dave got fired"."""
    words = _bare(item).removeprefix(amount_of(item)).split()
    if not words or not _TALK.isdisjoint(words):
        return False
    if list_name in _WORDS["names"]["to-do"] and words[0] in _CHORES:
        return True
    return singular(words[-1]) in _GOODS or (or_any_word and len(words) == 1)


def items_in(request: Request) -> list[str]:
    """Each once, and with "mac" and "cheese" joined again."""
    items: list[str] = []
    for item in (item.strip(" .,!?") for item in request.items if plain_words(item)):
        if items and (pair := f"{items[-1]} {_WORDS['joiner']} {item}").lower() in _WORDS["pairs"]:
            items[-1] = pair
        else:
            items.append(item)
    return [
        item for n, item in enumerate(items) if not any(same_entry(item, i) for i in items[n + 1 :])
    ]


def matching(wanted: str, items: Sequence[str]) -> list[str]:
    """The very thing, else those that have its words ("oat milk"), else those spelt alike."""
    thing, things = thing_of(wanted), {item: thing_of(item) for item in items}
    if thing in _WORDS["last_item"]:
        return list(items[-1:])
    words = key_words(thing).keys()
    return (
        [item for item in items if item == wanted]
        or [item for item in items if things[item].replace(" ", "") == thing.replace(" ", "")]
        or [item for item in items if words and words <= key_words(item).keys()]
        or [item for item in items if _spelt_alike(thing.split(), things[item].split())]
    )


def _spelt_alike(these: Sequence[str], those: Sequence[str]) -> bool:
    return len(these) == len(those) and all(
        SequenceMatcher(None, this, that).ratio() >= _SPELT_ALIKE
        for this, that in zip(these, those, strict=True)
    )


def thing_of(item: str) -> str:
    """The same for "an egg", "eggs" and "six eggs"."""
    return " ".join(map(singular, _bare(item).removeprefix(amount_of(item)).split()))


def amount_of(item: str) -> str:
    found = _AMOUNT.match(_bare(item))
    return str(found[0]) if found else ""


def same_entry(this: str, that: str) -> bool:
    """ "Six eggs" is a new amount of "two eggs", but a tin of tomatoes is not six tomatoes."""
    amounts = amount_of(this), amount_of(that)
    measures = [key_words(counted(amount)[1]).keys() for amount in amounts]
    return thing_of(this) == thing_of(that) and (not all(amounts) or measures[0] == measures[1])


def counted(item: str) -> tuple[str, str]:
    """The number that it opens with, if any, and the rest."""
    found = _COUNT.match(item)
    return (found[0].strip(), item[found.end() :]) if found else ("", item)


def recounted(old: str, change: str, sign: int) -> str | None:
    """What is there after so many more, or fewer. None if that is no count above nothing."""
    (had, rest), (by, _) = counted(old), counted(change)
    if not (had and by and same_entry(old, change)):
        return None
    count = _value(had) + sign * _value(by)
    return f"{count} {rest}" if count > 0 else None


def without_more(item: str) -> str:
    """ "Two more eggs" are two eggs."""
    count, rest = counted(item)
    first, _, others = rest.partition(" ")
    return f"{count} {others}" if count and others and first.lower() in _WORDS["more"] else item


def _value(count: str) -> int:
    return int(count if count.isdecimal() else _WORDS["counts"][count.lower()])


def _bare(item: str) -> str:
    return str(_ARTICLES.sub("", " ".join(plain_words(item))))


def is_talk(heard: Request, meant: Request, carries_on: bool, _world: World) -> bool:
    """Any words fit "oh, and..." or "we need...", so the items must speak for themselves."""
    asked = heard.intent == meant.intent and heard.confidence >= heard.clarity
    if asked or has_cue("listing", heard.sentence):
        return False
    said = (item for item in meant.items if item.lower() in heard.sentence.lower())
    return not all(is_a_thing(item, meant.label, or_any_word=carries_on) for item in said)
