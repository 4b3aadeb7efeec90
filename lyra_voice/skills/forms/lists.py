"""Lists, by hand. What is typed is one item, just as it is written."""

from dataclasses import replace

from lyra_voice.skill import Plan, Record, Request, World, refusing, saying
from lyra_voice.skills.forms.form import Form
from lyra_voice.skills.lists import keeping
from lyra_voice.skills.lists.items import amount_of, same_entry


def plan(form: Form, world: World) -> Plan | None:
    if form.do == "add":
        return _create(form, world)
    kept = next((kept for kept in world.kept("list") if kept.key == form.key), None)
    if kept is None:
        return None
    if form.do == "delete":
        return Plan(drop=(kept,))
    created = _create(form, world.after(Plan(drop=(kept,)).edits))
    if not created.keep:
        return created
    renamed = _holding(created.keep[0], kept.fields["items"])
    return Plan(keep=(renamed,), drop=(kept,) if renamed.key != kept.key else ())


def usual(world: World) -> tuple[Record, ...]:
    """The list that goes without saying, started or not. There is none if there is no room."""
    name = world.locale.vocabulary("lists")["default"]
    started = keeping.create(Request("list.create", label=name), world)
    return started.keep or started.mentions


def plan_item(form: Form, world: World) -> Plan | None:
    """With no key, it is for the usual list."""
    named = tuple(kept for kept in world.kept("list") if kept.key == form.key)
    if not (found := named if form.key else usual(world)):
        return None
    items, name, new = list(found[0].fields["items"]), found[0].fields["name"], form.text or ""
    if form.do != "add" and form.was not in items:
        return None
    if form.do == "delete":
        plan = saying("list.removed", items=[form.was], name=name)
        return replace(plan, keep=(_holding(found[0], [i for i in items if i != form.was]),))
    if not world.locale.plain_words(new):
        return refusing("list.add_what")
    if len(new) > keeping.LONGEST:
        return refusing("list.too_long", most=keeping.LONGEST)
    alike = (item for item in items if item != form.was and same_entry(item, new, world.locale))
    same = next(alike, None)
    if same and (form.was or amount_of(new, world.locale) in ("", amount_of(same, world.locale))):
        return refusing("list.already", items=[same], name=name)
    if old := form.was or same:
        items[items.index(old)] = new
        plan = saying("list.changed", old=old, new=new, name=name)
    elif len(items) < keeping.MOST_ITEMS:
        items.append(new)
        plan = saying("list.added", items=[new], name=name)
    else:
        return refusing("list.full", most=keeping.MOST_ITEMS)
    return replace(plan, keep=(_holding(found[0], items),))


def _create(form: Form, world: World) -> Plan:
    name = form.text if world.locale.plain_words(form.text or "") else None
    return keeping.create(Request("list.create", label=name), world)


def _holding(kept: Record, items: list[str]) -> Record:
    return replace(kept, fields={**kept.fields, "items": items})
