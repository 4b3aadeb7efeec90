"""Taking back what a turn stored, whichever skill stored it."""

from dataclasses import replace

from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.stored.conversation import Exchange
from lyra_voice.core.stored.edits import Edits
from lyra_voice.skill.plan import Plan, World, refusing, saying


def undo(_request: Request, world: World) -> Plan:
    turn = next((turn for turn in reversed(world.exchanges) if turn.undo or turn.final), None)
    return taking_back(turn, turn.undo, world) if turn else saying("undo.nothing")


def taking_back(turn: Exchange, edits: Edits | None, world: World) -> Plan:
    if not edits:
        return saying("undo.cannot")
    if _has_changed_since(turn, edits, world):
        return refusing("undo.changed")
    say = _told(replace(edits, keep=(), drop=()), world)
    # Beside a timer, or after a correction, "that" would not say what.
    is_plain = not say and len(world.with_corrected(turn)) == 1
    if changes := () if is_plain else _told(replace(edits, save=(), delete=()), world):
        say += changes
    elif edits.record_keys:
        own = f"undone.{turn.intent}"
        say += (Act(own if own in world.phrases else "undone"),)
    return Plan(say=say or (Act("undone"),), undoes=turn.id).editing(edits)


def _told(edits: Edits, world: World) -> tuple[Act, ...]:
    after = world.after(edits)
    return tuple(
        act for skill in world.skills if skill.undone for act in skill.undone(world, after)
    )


def _has_changed_since(turn: Exchange, edits: Edits, world: World) -> bool:
    """A record goes back whole, which would lose what was done to it elsewhere meanwhile."""
    return any(
        now.key == left.key and now.fields != left.fields
        for left in turn.records
        if (left.kind, left.key) in edits.record_keys
        for now in world.kept(left.kind)
    )
