"""Facts, notes and the other records that are one line each, by hand."""

from dataclasses import replace

from lyra_voice.skill import EVENT, Erasure, Outcome, Plan, Record, Request, World
from lyra_voice.skill.shared import dyads, phrasings
from lyra_voice.skills import notes
from lyra_voice.skills.forms.form import Form
from lyra_voice.skills.memory import facts

TITLES = {
    "fact": "text",
    "note": "text",
    EVENT: "title",
    phrasings.KIND: "phrase",
    dyads.KIND: "name",
}
"""By kind, the field that holds its words."""
_WRITERS = {"fact": facts.remember, "note": notes.add}


def plan(form: Form, world: World) -> Plan | None:
    old = () if form.do == "add" else _shown(form, world)
    if form.do != "add" and not old:
        return None
    if form.do == "delete":  # as when it is asked aloud, the history loses a fact too
        erasure = Erasure(quoted=(form.was,), asked_by=world.skills.of_memory)
        return Plan(drop=old, erases=erasure if form.kind == "fact" else None)
    if form.kind not in _WRITERS:
        return None
    without = Plan(drop=old).edits
    new = _WRITERS[form.kind](Request(text=form.text), world.after(without))

    def in_its_place(plan: Plan) -> Plan:
        return Plan(say=plan.say).editing(without.then(plan.edits)) if plan.keep else plan

    def once_found(outcome: Outcome, world: World) -> Plan:
        assert new.then
        return in_its_place(new.then(outcome, world.after(without)))

    return replace(new, then=once_found) if new.call else in_its_place(new)


def _shown(form: Form, world: World) -> tuple[Record, ...]:
    """An event of a series is the server's."""
    return tuple(
        kept
        for kept in world.kept(form.kind)
        if (kept.key, kept.fields[TITLES[form.kind]]) == (form.key, form.was)
        and not kept.fields.get("repeats")
    )
