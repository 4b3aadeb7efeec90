"""Named lists, such as the shopping. Each is one record."""

from collections.abc import Sequence
from dataclasses import replace

from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.records import Record
from lyra_voice.core.vocabulary import key_words, plain_words, singular, vocabulary
from lyra_voice.skills.items import amount_of, items_in, matching, thing_of
from lyra_voice.skills.keeping import read_out
from lyra_voice.skills.plan import Plan, Question, Wanted, World, asking, refusing, saying

MOST_LISTS = 20
MOST_ITEMS = 200
LONGEST = 100
_AT_A_TIME = 10
_READING = ("list.read", "list.check")

_WORDS = vocabulary("lists")
_NAMES = {other: name for name, others in _WORDS["names"].items() for other in others}


def add(request: Request, world: World) -> Plan:
    kept = _meant(request, world)
    if not (wanted := items_in(request)):
        return asking(Wanted.ITEMS, request, "list.add_what")
    if refusal := _refusal(kept, wanted, world):
        return refusal
    items = {thing_of(item): item for item in _items(kept)}
    added, already, changes = [], [], []
    for item in wanted:
        old = items.get(thing_of(item))
        if old and amount_of(item) in ("", amount_of(old)):
            already.append(old)
            continue
        items[thing_of(item)] = item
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
    if not (wanted := items_in(request)):
        return asking(Wanted.ITEMS, request, "list.remove_what")
    if [item.lower() for item in wanted] == [_WORDS["everything"]]:
        return clear(replace(request, intent="list.clear", items=()), world)
    kept = _holder(request, world)
    items, removed, missing = _items(kept), [], []
    question = None
    for item in wanted:
        found = matching(item, items)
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


def swap(request: Request, world: World) -> Plan:
    """Nothing is added unless the old thing is there."""
    kept, wanted = _holder(request, world), items_in(request)
    if not wanted or not request.text:
        return refusing("unable")
    found = matching(wanted[0], _items(kept))
    if len(wanted) > 1 or len(found) != 1:
        return Plan(say=_about("list.has" if found else "list.not_on", found or wanted, kept))
    old, new = found[0], request.text
    if refusal := _refusal(kept, [new], world):
        return refusal
    items = [
        new if item == old else item
        for item in _items(kept)
        if item == old or thing_of(item) != thing_of(new)
    ]
    plan = saying("list.changed", old=old, new=new, name=_name(kept))
    return replace(plan, keep=(_holding(kept, items),))


def check(request: Request, world: World) -> Plan:
    if not (wanted := items_in(request)):
        return read(request, world)
    kept = _holder(request, world)
    found = {item: matching(item, _items(kept)) for item in wanted}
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
        phrase = "list.confirm_clear" + {1: "_one", 2: "_both"}.get(len(items), "")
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


def changes(before: World, after: World) -> tuple[Act, ...]:
    """What an undo takes off each list, and what it puts back."""
    old, new = ({kept.key: kept for kept in world.kept("list")} for world in (before, after))
    say: tuple[Act, ...] = ()
    for key, kept in (old | new).items():
        was, now = (_items(lists[key]) if key in lists else [] for lists in (old, new))
        say += _about("list.removed", [item for item in was if item not in now], kept)
        say += _about("list.put_back", [item for item in now if item not in was], kept)
    return say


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
    found = [kept for kept in lists if kept.key == key]
    if not found and request.intent in _READING and name not in _NAMES.values():
        words = key_words(name).keys()  # "the camping list" is the camping trip list
        found = [kept for kept in lists if words and words < key_words(_name(kept)).keys()]
    return found[0] if len(found) == 1 else new


def _holder(request: Request, world: World) -> Record:
    """With no list named, an item is looked for on all of them."""
    meant = _meant(request, world)
    for kept in () if request.label else (meant, *world.kept("list")):
        if any(matching(item, _items(kept)) for item in items_in(request)):
            return kept
    return meant


def _refusal(kept: Record, items: Sequence[str], world: World) -> Plan | None:
    if any(len(text) > LONGEST for text in (_name(kept), *items)):
        return saying("list.too_long", most=LONGEST)
    if len(world.kept("list")) >= MOST_LISTS and kept not in world.kept("list"):
        return saying("list.too_many", most=MOST_LISTS)
    return None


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
    "list.replace": swap,
    "list.check": check,
    "list.read": read,
    "list.clear": clear,
    "list.create": create,
    "list.names": name_all,
}
