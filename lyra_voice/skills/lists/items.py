"""When two wordings are the same thing on a list."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache

from lyra_voice.skill import Locale, Request, World

_SPELT_ALIKE = 0.87  # "yogurt" and "yoghurt", but not "butter" and "batter"


def is_a_thing(item: str, list_name: str | None, locale: Locale, *, or_any_word: bool) -> bool:
    """It is plainly something to buy or, on the to-do list, to do: not "Dave got fired"."""
    words = _bare(item, locale).removeprefix(amount_of(item, locale)).split()
    vocabulary = locale.vocabulary("lists")
    if not words or not set(words).isdisjoint(vocabulary["talk"].split()):
        return False
    if list_name in vocabulary["names"]["to-do"] and words[0] in vocabulary["chores"].split():
        return True
    return locale.singular(words[-1]) in _goods(locale) or (or_any_word and len(words) == 1)


def items_in(request: Request, locale: Locale) -> list[str]:
    """Each once, and with "mac" and "cheese" joined again."""
    items: list[str] = []
    vocabulary = locale.vocabulary("lists")
    said = [item.strip(" .,!?") for item in request.items if locale.plain_words(item)]
    is_a_series = len(said) > 1 and "," not in request.sentence
    for item in (piece for each in said for piece in _run_on(each, is_a_series, locale)):
        if (
            items
            and (pair := f"{items[-1]} {vocabulary['joiner']} {item}").lower()
            in vocabulary["pairs"]
        ):
            items[-1] = pair
        else:
            items.append(item)
    return [
        item
        for n, item in enumerate(items)
        if not any(same_entry(item, i, locale) for i in items[n + 1 :])
    ]


def _run_on(item: str, is_a_series: bool, locale: Locale) -> list[str]:
    """The things in "milk bread peanut butter", which came with no commas. Two may well be one."""
    vocabulary, pieces, is_whole = locale.vocabulary("lists"), list[str](), True
    parts = re.split(vocabulary["next_item"], item)  # "lait des œufs du beurre"
    if parts[1:] and all(_names_goods(part, locale) for part in parts):
        return parts
    for word in item.split():
        joined = f"{pieces[-1]} {word}" if pieces else word
        if pieces and (not is_whole or re.search(vocabulary["compounds"], joined.lower())):
            pieces[-1] = joined
        else:
            pieces.append(word)
        is_whole = locale.singular(locale.spelling.folded(word)) in _goods(locale)
    if not all(is_a_thing(piece, None, locale, or_any_word=False) for piece in pieces):
        return [item]
    are_staples = {*map(locale.spelling.folded, pieces)} <= {*vocabulary["staples"].split()}
    return pieces if len(pieces) > 2 or (is_a_series and are_staples) else [item]


def _names_goods(text: str, locale: Locale) -> bool:
    return not _goods(locale).isdisjoint(thing_of(text, locale).split()[:1])


def without_the_spared(items: list[str], sparing: Sequence[Request], locale: Locale) -> list[str]:
    """ "But not the green ones" says which apples. Nothing is left if it says when, or if."""
    vocabulary = locale.vocabulary("lists")
    for thing in sparing:
        name = thing.sentence
        if thing.when or thing.seconds or re.search(vocabulary["condition"], name):
            return []
        items = [item for item in items if thing_of(item, locale) != thing_of(name, locale)]
        is_a_kind = items and locale.key_words(name).keys() & locale.key_words(items[-1]).keys()
        if items and (is_a_kind or re.search(vocabulary["a_kind"], name)):
            items[-1] = vocabulary["but_not"].format(item=items[-1], kind=name)
    return items


def matching(wanted: str, items: Sequence[str], locale: Locale) -> list[str]:
    """The very thing, else those that have its words ("oat milk"), else those spelt alike."""
    thing, things = thing_of(wanted, locale), {item: thing_of(item, locale) for item in items}
    if thing in locale.vocabulary("lists")["last_item"]:
        return list(items[-1:])
    words = locale.key_words(thing).keys()
    # A stem's stem may be shorter still, so an item's words are also taken as the thing's were.
    own = {item: locale.key_words(f"{item} {things[item]}").keys() for item in items}
    return (
        [item for item in items if item == wanted]
        or [item for item in items if things[item].replace(" ", "") == thing.replace(" ", "")]
        or [item for item in items if words and words <= own[item]]
        or [item for item in items if _spelt_alike(thing.split(), things[item].split())]
        or [item for item in items if _is_that_chore(wanted, item, locale)]
    )


def _is_that_chore(done: str, chore: str, locale: Locale) -> bool:
    """ "Rang the plumber" is "ring the plumber", but "paid the plumber" is not."""
    (verb, _, rest), vocabulary = done.lower().partition(" "), locale.vocabulary("lists")
    words = locale.key_words(rest).keys()
    is_its_past = verb in vocabulary["past"].get(chore.lower().partition(" ")[0], "").split()
    return bool(is_its_past and words and words <= locale.key_words(chore).keys())


def _spelt_alike(these: Sequence[str], those: Sequence[str]) -> bool:
    return len(these) == len(those) and all(
        SequenceMatcher(None, this, that).ratio() >= _SPELT_ALIKE
        for this, that in zip(these, those, strict=True)
    )


def thing_of(item: str, locale: Locale) -> str:
    """The same for "an egg", "eggs" and "six eggs"."""
    words = _bare(item, locale).removeprefix(amount_of(item, locale)).split()
    return " ".join(map(locale.singular, words))


def amount_of(item: str, locale: Locale) -> str:
    found = re.match(locale.vocabulary("lists")["amount"], _bare(item, locale))
    return str(found[0]) if found else ""


def same_entry(this: str, that: str, locale: Locale) -> bool:
    """ "Six eggs" is a new amount of "two eggs", but a tin of tomatoes is not six tomatoes."""
    amounts = amount_of(this, locale), amount_of(that, locale)
    measures = [locale.key_words(counted(amount, locale)[1]).keys() for amount in amounts]
    is_same_thing = thing_of(this, locale) == thing_of(that, locale)
    return is_same_thing and (not all(amounts) or measures[0] == measures[1])


def counted(item: str, locale: Locale) -> tuple[str, str]:
    """The number that it opens with, if any, and the rest."""
    counts = "|".join(locale.vocabulary("lists")["counts"])
    found = re.match(rf"(\d{{1,6}}|{counts})( |$)", item, re.IGNORECASE | re.ASCII)
    return (found[0].strip(), item[found.end() :]) if found else ("", item)


def recounted(old: str, change: str, sign: int, locale: Locale) -> str | None:
    """What is there after so many more, or fewer. None if that is no count above nothing."""
    (had, rest), (by, _) = counted(old, locale), counted(change, locale)
    if not (had and by and same_entry(old, change, locale)):
        return None
    count = _value(had, locale) + sign * _value(by, locale)
    return f"{count} {rest}" if count > 0 else None


def without_more(item: str, locale: Locale) -> str:
    """ "Two more eggs" are two eggs."""
    count, rest = counted(item, locale)
    first, _, others = rest.partition(" ")
    is_more = first.lower() in locale.vocabulary("lists")["more"]
    return f"{count} {others}" if count and others and is_more else item


def _value(count: str, locale: Locale) -> int:
    return int(count if count.isdecimal() else locale.vocabulary("lists")["counts"][count.lower()])


def _bare(item: str, locale: Locale) -> str:
    articles: str = locale.vocabulary("lists")["articles"]
    return re.sub(articles, "", " ".join(locale.plain_words(item)))


@cache
def _goods(locale: Locale) -> frozenset[str]:
    return frozenset(map(locale.singular, locale.vocabulary("lists")["goods"].split()))


def is_talk(heard: Request, meant: Request, carries_on: bool, world: World) -> bool:
    """Any words fit "oh, and..." or "we need...", so the items must speak for themselves."""
    asked = heard.intent == meant.intent and heard.confidence >= heard.clarity
    if asked or world.locale.has_cue("listing", heard.sentence):
        return False
    said = (item for item in meant.items if item.lower() in heard.sentence.lower())
    return not all(
        is_a_thing(item, meant.label, world.locale, or_any_word=carries_on) for item in said
    )
