"""Plans for what is filled in on the page. No sentence is read, so they hold in any language."""

from collections.abc import Callable
from dataclasses import replace

from lyra_voice.skill import Kind, Plan, Request, World, refusing
from lyra_voice.skill.undoing import taking_back
from lyra_voice.skills.forms import lists, records, timers
from lyra_voice.skills.forms.form import Form as Form
from lyra_voice.skills.media import choosing

_PLANNERS: dict[str, Callable[[Form, World], Plan | None]] = {
    **dict.fromkeys(Kind, timers.plan),
    "ring": timers.answer_ring,
    "list": lists.plan,
    "item": lists.plan_item,
    **dict.fromkeys(records.TITLES, records.plan),
}


def plan_for(form: Form, world: World) -> Plan | None:
    """None if the thing has changed or gone since the page showed it."""
    if form.do == "undo":
        return _undo(form.key, world)
    # What was just said in the room has no bearing on which thing is meant.
    planner = _PLANNERS.get(form.kind)
    return planner(form, replace(world, exchanges=(), question=None)) if planner else None


def play(name: str, world: World) -> Plan:
    """It is found as a spoken name is. With no name, it is anything at all."""
    return choosing.play(Request("media.play", text=name), world)


def _undo(key: str, world: World) -> Plan:
    turn = next((turn for turn in world.exchanges if str(turn.id) == key), None)
    if not (turn and turn.undo):
        return refusing("undo.cannot")
    later = world.exchanges[world.exchanges.index(turn) + 1 :]
    if any(other.undo and other.undo.overlaps(turn.undo) for other in later):
        return refusing("undo.changed")
    return taking_back(turn, turn.undo, world)
