"""Named lists, such as the shopping. Each is one record."""

from collections.abc import Sequence
from dataclasses import replace

from lyra_voice.skill import (
    Act,
    Locale,
    Plan,
    Record,
    Request,
    Wanted,
    World,
    asking,
    choice,
    is_a_guess,
    read_out,
    refusing,
    saying,
)
from lyra_voice.skills.lists.corrections import which_item
from lyra_voice.skills.lists.items import (
    amount_of,
    items_in,
    matching,
    recounted,
    same_entry,
    without_more,
    without_the_spared,
)

MOST_LISTS = 20
MOST_ITEMS = 200
LONGEST = 100
_AT_A_TIME = 10
_STARTING = ("list.add", "list.create")
_NEW = "new"


def add(request: Request, world: World) -> Plan:
    if question := which_item(request, world.locale):
        return question
    kept = _meant(request, world)
    if not (wanted := items_in(request, world.locale)):
        return asking(Wanted.ITEMS, request, "list.add_what")
    if (wanted := without_the_spared(wanted, request.sparing, world.locale)) == []:
        return refusing("left_over", words=request.sparing[0].sentence)
    if refusal := _refusal(kept, wanted, world):
        return refusal
    near = _meant(replace(request, intent=None), world)
    if near != kept and request.intent == "list.add" and _NEW not in request.slots:
        options = {
            _name(near): replace(request, label=_name(near)),
            "another": replace(request, slots={**request.slots, _NEW: "yes"}),
        }
        return choice(request, options, Act("list.that_or_new", {"name": _name(near)}))
    items = _items(kept)
    added, already, changes = [], [], []
    for said in wanted:
        item = without_more(said, world.locale)
        old = next((old for old in items if same_entry(old, item, world.locale)), None)
        if old and item != said:
            item = recounted(old, item, +1, world.locale) or item
        if old is None:
            items.append(item)
            added.append(item)
        elif amount_of(item, world.locale) in ("", amount_of(old, world.locale)):
            already.append(old)
        else:
            items[items.index(old)] = item
            changes.append(_changed(old, item, kept))
    if len(items) > MOST_ITEMS:
        return saying("list.full", most=MOST_ITEMS)
    say = (*_about("list.added", added, kept), *changes, *_about("list.already", already, kept))
    if not added and not changes:
        return Plan(say=say, mentions=(kept,))
    return Plan(say=say, keep=(_holding(kept, items),))


def remove(request: Request, world: World) -> Plan:
    if question := which_item(request, world.locale):
        return question
    if not (wanted := items_in(request, world.locale)):
        return asking(Wanted.ITEMS, request, "list.remove_what")
    if [item.lower() for item in wanted] == [world.locale.vocabulary("lists")["everything"]]:
        return clear(replace(request, intent="list.clear", items=()), world)
    kept = _holder(request, world)
    if isinstance(spared := _spared(request, kept, world.locale), Plan):
        return spared
    items, removed, missing, fewer = _items(kept), [], [], []
    plan = Plan()
    for item in wanted:
        found = matching(item, [other for other in items if other not in spared], world.locale)
        if len(found) == 1 and (rest := recounted(found[0], item, -1, world.locale)):
            items[items.index(found[0])] = rest
            fewer.append(_changed(found[0], rest, kept))
        elif len(found) == 1:
            items.remove(found[0])
            removed += found
        elif not found:
            missing.append(item)
        elif not plan.asks:
            about = replace(request, items=(), label=_name(kept))
            options = {one: replace(about, items=(one,)) for one in found}
            plan = choice(about, options, *_about("list.which_item", found, kept))
    if removed and is_a_guess(request):
        return asking(Wanted.CONSENT, request, "list.confirm_some", items=removed, name=_name(kept))
    searched_all = not request.label and not removed and len(world.kept("list")) > 1
    say = (
        *_about("list.removed", removed, kept),
        *fewer,
        *_about("list.not_on_any" if searched_all else "list.not_on", missing, kept),
        *plan.say,
    )
    return replace(plan, say=say, keep=(_holding(kept, items),) if removed or fewer else ())


def swap(request: Request, world: World) -> Plan:
    """Nothing is added unless the old thing is there."""
    kept, wanted = _holder(request, world), items_in(request, world.locale)
    if not wanted or not request.text:
        return refusing("unable")
    found = matching(wanted[0], _items(kept), world.locale)
    if len(wanted) > 1 or len(found) != 1:
        return Plan(say=_about("list.has" if found else "list.not_on", found or wanted, kept))
    old, new = found[0], request.text
    if refusal := _refusal(kept, [new], world):
        return refusal
    items = [
        new if item == old else item
        for item in _items(kept)
        if item == old or not same_entry(item, new, world.locale)
    ]
    plan = saying("list.changed", old=old, new=new, name=_name(kept))
    return replace(plan, keep=(_holding(kept, items),))


def move(request: Request, world: World) -> Plan:
    """From whichever list has them."""
    source = _holder(replace(request, label=None), world)
    wanted = items_in(request, world.locale)
    found = [matching(item, _items(source), world.locale) for item in wanted]
    if missing := [item for item, there in zip(wanted, found, strict=True) if len(there) != 1]:
        return Plan(say=_about("list.not_on_any", missing, source))
    moved = [item for (item,) in found]
    plan = add(replace(request, intent="list.create", items=tuple(moved)), world)
    if not (plan.keep or plan.mentions) or source in plan.mentions:
        return plan
    rest = _holding(source, [item for item in _items(source) if item not in moved])
    say = (*_about("list.removed", moved, source), *plan.say)
    return replace(plan, say=say, keep=(*plan.keep, rest))


def check(request: Request, world: World) -> Plan:
    if not (wanted := items_in(request, world.locale)):
        return read(request, world)
    kept = _holder(request, world)
    found = {item: matching(item, _items(kept), world.locale) for item in wanted}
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
    elif len(items) <= 3 and request.slots.get("about") != "count":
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
    kept = _holder(replace(request, items=_names_of(request.sparing, world.locale)), world)
    name, items = _name(kept), _items(kept)
    if kept not in world.kept("list"):
        return saying("list.empty", name=name)
    if request.sparing:
        return _clear_but(replace(request, label=name), kept, world.locale)
    named_in_part = _meant(replace(request, intent="list.create"), world) != kept
    if (items or named_in_part) and not request.confirmed:
        phrase = "list.confirm_clear" + {0: "_empty", 1: "_one", 2: "_both"}.get(len(items), "")
        about = replace(request, label=name)
        return asking(
            Wanted.CONSENT, about, phrase, name=name, count=len(items), item="".join(items[:1])
        )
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


def _clear_but(request: Request, kept: Record, locale: Locale) -> Plan:
    if isinstance(spared := _spared(request, kept, locale), Plan):
        return spared
    left = [item for item in _items(kept) if item in spared]
    if left == _items(kept):
        return saying("spared.all")
    if not request.confirmed:
        return asking(Wanted.CONSENT, request, "list.confirm_but", name=_name(kept), items=left)
    return Plan(say=_about("list.cleared_but", left, kept), keep=(_holding(kept, left),))


def _spared(request: Request, kept: Record, locale: Locale) -> list[str] | Plan:
    """All that may be meant is spared. If nothing is, it was misheard, and nothing is to go."""
    spared, items = [], _items(kept)
    for name in _names_of(request.sparing, locale):
        words = locale.key_words(name).keys()
        found = [item for item in items if words and words <= locale.key_words(item).keys()]
        if not (found := found or matching(name, items, locale)):
            return refusing("spared.unknown", thing=name)
        spared += found
    return spared


def _names_of(things: Sequence[Request], locale: Locale) -> tuple[str, ...]:
    return tuple(
        thing.text
        if thing.text and thing.sentence not in locale.vocabulary("lists")["last_item"]
        else thing.sentence
        for thing in things
    )


def _meant(request: Request, world: World) -> Record:
    """The list that was named, else the one just spoken of, the only one, or the shopping."""
    lists = world.kept("list")
    vocabulary = world.locale.vocabulary("lists")
    usual = {other: name for name, others in vocabulary["names"].items() for other in others}
    name = " ".join(world.locale.plain_words(request.label or ""))
    if not name:
        obvious = [record for record in world.touched if record.kind == "list"] or lists
        name = _name(obvious[0]) if len(obvious) == 1 else vocabulary["default"]
    elif name not in usual:
        name = (request.label or "").strip()
    name = usual.get(" ".join(world.locale.plain_words(name)), name)
    key = "".join(map(world.locale.singular, world.locale.plain_words(name)))
    # The usual lists have one key in every language, and the others are also known by their names.
    new = Record(
        "list", key, {"name": vocabulary["called"].get(name, name), "items": []}, world.user
    )
    found = [kept for kept in lists if kept.key == key]
    found = found or [kept for kept in lists if _name(kept).lower() == name.lower()]
    if not found and request.intent not in _STARTING and name not in usual.values():
        words = world.locale.key_words(name).keys()  # "the camping list" is the camping trip list
        found = [
            kept for kept in lists if words and words < world.locale.key_words(_name(kept)).keys()
        ]
    return found[0] if len(found) == 1 else new


def _holder(request: Request, world: World) -> Record:
    """With no list named, an item is looked for on all of them."""
    meant = _meant(request, world)
    for kept in () if request.label else (meant, *world.kept("list")):
        if any(
            matching(item, _items(kept), world.locale) for item in items_in(request, world.locale)
        ):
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


def _changed(old: str, new: str, kept: Record) -> Act:
    return Act("list.changed", {"old": old, "new": new, "name": _name(kept)})


def _holding(kept: Record, items: list[str]) -> Record:
    return replace(kept, fields={**kept.fields, "items": items})


def _name(kept: Record) -> str:
    return str(kept.fields["name"])


def _items(kept: Record) -> list[str]:
    return list(kept.fields["items"])
