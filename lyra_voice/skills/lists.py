"""Named lists, such as the shopping. Each is one record."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.records import Record
from lyra_voice.core.vocabulary import key_words, plain_words, singular, vocabulary
from lyra_voice.skills.keeping import read_out
from lyra_voice.skills.plan import Plan, Question, Wanted, World, asking, saying

MOST_LISTS = 20
MOST_ITEMS = 200
LONGEST = 100
_AT_A_TIME = 10
_SPELT_ALIKE = 0.87  # "yogurt" and "yoghurt", but not "butter" and "batter"

_WORDS = vocabulary("lists")
_NAMES = {other: name for name, others in _WORDS["names"].items() for other in others}
_ARTICLES, _AMOUNT = re.compile(_WORDS["articles"]), re.compile(_WORDS["amount"])


def add(request: Request, world: World) -> Plan:
    kept = _meant(request, world)
    if not (wanted := _wanted(request)):
        return asking(Wanted.ITEMS, request, "list.add_what")
    if refusal := _refusal(kept, wanted, world):
        return refusal
    items = {_thing(item): item for item in _items(kept)}
    added, already, changes = [], [], []
    for item in wanted:
        old = items.get(_thing(item))
        if old and _amount(item) in ("", _amount(old)):
            already.append(old)
            continue
        items[_thing(item)] = item
        if old:
            changes.append(Act("list.changed", {"old": old, "new": item, "name": _name(kept)}))
        else:
            added.append(item)
    if len(items) > MOST_ITEMS:
        return saying("list.full", most=MOST_ITEMS)
    say = (*_about("list.added", added, kept), *changes, *_about("list.already", already, kept))
    if not added and not changes:
        return Plan(say=say, mentions=(kept,))
    return Plan(say=say, keep=(_holding(kept, list(items.values())),))


def remove(request: Request, world: World) -> Plan:
    if name := request.slots.get("chosen_from"):  # the answer to "which one?" comes as the label
        request = replace(request, items=request.items or (request.label or "",), label=name)
    if not (wanted := _wanted(request)):
        return asking(Wanted.ITEMS, request, "list.remove_what")
    kept = _holder(request, world)
    items, removed, missing = _items(kept), [], []
    question = None
    for item in wanted:
        found = _matching(item, items)
        if len(found) == 1:
            items.remove(found[0])
            removed += found
        elif found and not question:
            about = replace(request, items=(), label=None, slots={"chosen_from": _name(kept)})
            question = Question(Wanted.CHOICE, about, choices=tuple(found))
        elif not found:
            missing.append(item)
    searched_all = not request.label and not removed and len(world.kept("list")) > 1
    say = (
        *_about("list.removed", removed, kept),
        *_about("list.not_on_any" if searched_all else "list.not_on", missing, kept),
        *_about("list.which_item", question.choices if question else (), kept),
    )
    keep = (_holding(kept, items),) if removed else ()
    return Plan(say=say, keep=keep, asks=question)


def check(request: Request, world: World) -> Plan:
    if not (wanted := _wanted(request)):
        return read(request, world)
    kept = _holder(request, world)
    found = {item: _matching(item, _items(kept)) for item in wanted}
    there = list(dict.fromkeys(match for matches in found.values() for match in matches))
    missing = [item for item in wanted if not found[item]]
    say = (
        *_about("list.has" if missing else "list.yes", there, kept),
        *_about("list.not_on" if there else "list.no", missing, kept),
    )
    return Plan(say=say, mentions=(kept,))


def read(request: Request, world: World) -> Plan:
    kept = _meant(request, world)
    name, items = _name(kept), _items(kept)
    if not items:
        plan = saying("list.empty", name=name)
    elif len(items) <= 3:
        plan = Plan(say=_about("list.short", items, kept))
    else:
        plan = read_out(
            replace(request, label=name),
            Act("list.count", {"name": name, "count": len(items)}),
            items,
            lambda some: _about("list.items", some, kept),
            _AT_A_TIME,
        )
    return replace(plan, mentions=(kept,))


def clear(request: Request, world: World) -> Plan:
    kept = _meant(request, world)
    name, items = _name(kept), _items(kept)
    if kept not in world.kept("list"):
        return saying("list.empty", name=name)
    if items and not request.confirmed:
        phrase = "list.confirm_clear" if len(items) > 1 else "list.confirm_clear_one"
        about = replace(request, label=name)
        return asking(Wanted.CONSENT, about, phrase, name=name, count=len(items), item=items[0])
    return Plan(
        say=(Act("list.cleared" if items else "list.deleted", {"name": name}),), drop=(kept,)
    )


def create(request: Request, world: World) -> Plan:
    if not request.label:
        return asking(Wanted.LABEL, request, "list.name_it")
    if request.items:
        return add(request, world)
    kept = _meant(request, world)
    if kept in world.kept("list"):
        return replace(saying("list.exists", name=_name(kept)), mentions=(kept,))
    created = replace(saying("list.created", name=_name(kept)), keep=(kept,))
    return _refusal(kept, (), world) or created


def name_all(_request: Request, world: World) -> Plan:
    lists = world.kept("list")
    phrase = {0: "list.none", 1: "list.one_name"}.get(len(lists), "list.names")
    return saying(phrase, count=len(lists), names=sorted(map(_name, lists)))


def _meant(request: Request, world: World) -> Record:
    """The list that was named, else the one just spoken of, the only one, or the shopping."""
    lists = world.kept("list")
    name = " ".join(plain_words(request.label or ""))
    if not name:
        obvious = [record for record in world.touched if record.kind == "list"] or lists
        name = _name(obvious[0]) if len(obvious) == 1 else _WORDS["default"]
    elif name not in _NAMES:
        name = (request.label or "").strip()
    name = _NAMES.get(name, name)
    key = "".join(map(singular, plain_words(name)))
    new = Record("list", key, {"name": name, "items": []}, world.user)
    return next((kept for kept in lists if kept.key == key), new)


def _holder(request: Request, world: World) -> Record:
    """With no list named, an item is looked for on all of them."""
    meant = _meant(request, world)
    for kept in () if request.label else (meant, *world.kept("list")):
        if any(_matching(item, _items(kept)) for item in _wanted(request)):
            return kept
    return meant


def _refusal(kept: Record, items: Sequence[str], world: World) -> Plan | None:
    if any(len(text) > LONGEST for text in (_name(kept), *items)):
        return saying("list.too_long", most=LONGEST)
    if len(world.kept("list")) >= MOST_LISTS and kept not in world.kept("list"):
        return saying("list.too_many", most=MOST_LISTS)
    return None


def _wanted(request: Request) -> list[str]:
    """Each once, and with "mac" and "cheese" joined again."""
    items: list[str] = []
    for item in (item.strip(" .,!?") for item in request.items if plain_words(item)):
        if items and (pair := f"{items[-1]} {_WORDS['joiner']} {item}").lower() in _WORDS["pairs"]:
            items[-1] = pair
        else:
            items.append(item)
    return list({_thing(item): item for item in items}.values())


def _matching(wanted: str, items: Sequence[str]) -> list[str]:
    """The very thing, else those that have its words ("oat milk"), else those spelt alike."""
    thing, things = _thing(wanted), {item: _thing(item) for item in items}
    words = key_words(thing).keys()
    return (
        [item for item in items if things[item].replace(" ", "") == thing.replace(" ", "")]
        or [item for item in items if words and words <= key_words(item).keys()]
        or [item for item in items if _spelt_alike(thing.split(), things[item].split())]
    )


def _spelt_alike(these: Sequence[str], those: Sequence[str]) -> bool:
    return len(these) == len(those) and all(
        SequenceMatcher(None, this, that).ratio() >= _SPELT_ALIKE
        for this, that in zip(these, those, strict=True)
    )


def _thing(item: str) -> str:
    """The same for "an egg", "eggs" and "six eggs"."""
    return " ".join(map(singular, _bare(item).removeprefix(_amount(item)).split()))


def _amount(item: str) -> str:
    found = _AMOUNT.match(_bare(item))
    return str(found[0]) if found else ""


def _bare(item: str) -> str:
    return str(_ARTICLES.sub("", " ".join(plain_words(item))))


def _about(phrase: str, items: Sequence[str], kept: Record) -> tuple[Act, ...]:
    return (Act(phrase, {"items": items, "name": _name(kept)}),) if items else ()


def _holding(kept: Record, items: list[str]) -> Record:
    return replace(kept, fields={**kept.fields, "items": items})


def _name(kept: Record) -> str:
    return str(kept.fields["name"])


def _items(kept: Record) -> list[str]:
    return list(kept.fields["items"])


INTENTS = {
    "list.add": add,
    "list.remove": remove,
    "list.check": check,
    "list.read": read,
    "list.clear": clear,
    "list.create": create,
    "list.names": name_all,
}
