"""The dialogue acts that steer the conversation itself."""

from collections.abc import Mapping
from dataclasses import replace

from lyra_voice.core.meaning import Request
from lyra_voice.skill import Plan, Planner, Wanted, World, asking, refusing, saying
from lyra_voice.skill.undoing import taking_back, undo

_SECOND_THOUGHTS, _LATE_THOUGHTS = 20.0, 60.0  # seconds


def stop(request: Request, world: World) -> Plan:
    """Any request ends the reply in progress. This one puts nothing in its place."""
    rings = world.ringing and not (world.rang and world.media.playing)
    taken = None if rings else world.skills.take("control.stop", request, world)
    return taken or Plan(ends_ring=True)


def wait(request: Request, world: World) -> Plan:
    return saying("waiting") if world.question and not world.speaking else stop(request, world)


def repeat(request: Request, world: World) -> Plan:
    if request.slots.get("whose") == "mine":
        heard = world.exchanges[-1].heard.strip(" ,.?!") if world.exchanges else ""
        return saying("hedge.heard", sentence=heard) if heard else saying("why.nothing")
    if not world.last_reply:
        return saying("nothing_to_repeat")
    return saying("verbatim", text=world.last_reply)


def go_on(request: Request, world: World) -> Plan:
    if world.speaking or world.working:
        return Plan(keeps_reply=True)
    if world.unsaid:
        return saying("verbatim", text=world.unsaid)
    return world.skills.take("control.continue", request, world) or saying("nothing_to_continue")


def explain(request: Request, world: World) -> Plan:
    names = (phrase.removeprefix("help.") for phrase in world.phrases if phrase.startswith("help."))
    topics = {world.locale.singular(name): name for name in names}
    topics |= {
        world.locale.singular(word): name
        for name, words in world.locale.vocabulary("dialogue")["help"].items()
        for word in words
    }
    asked = map(world.locale.singular, world.locale.plain_words(request.label or ""))
    return saying(next((f"help.{topics[word]}" for word in asked if word in topics), "help"))


def never_mind(request: Request, world: World) -> Plan:
    """It withdraws the open question, or what was done a moment ago."""
    if world.question:
        return saying("okay")
    turn = world.exchanges[-1] if world.exchanges else None
    if turn and turn.undo and not world.ringing:
        if (age := world.now.elapsed - turn.at) < _SECOND_THOUGHTS:
            return taking_back(turn, world.undo_of(turn), world)
        if age < _LATE_THOUGHTS and not world.speaking:  # "okay" would sound as if it were undone
            return asking(Wanted.CONSENT, replace(request, intent="control.undo"), "undo.offer")
    return stop(request, world) if world.speaking or world.ringing else saying("okay")


def cancel_it(request: Request, world: World) -> Plan:
    turn = world.last_turn
    if request.sparing:
        unknown = refusing("spared.unknown", thing=request.sparing[0].sentence)
        return world.skills.take("control.cancel", request, world) or unknown
    if world.question or world.ringing:
        return never_mind(request, world)
    if plan := world.skills.first(lambda skill: skill.cancel, request, world):
        return plan
    if turn and turn.records and (turn.undo or turn.final):
        return taking_back(turn, world.undo_of(turn), world)
    if world.speaking or world.working:
        return stop(request, world)
    if turn and turn.final:
        return taking_back(turn, world.undo_of(turn), world)
    return world.skills.take("control.cancel", request, world) or saying("nothing_to_cancel")


def take_done(_request: Request, _world: World) -> Plan:
    """It answers a reminder. One that has stopped ringing is cleared by the news that follows."""
    return replace(saying("okay"), ends_ring=True)


ACTS: Mapping[str | None, Planner] = {
    "control.stop": stop,
    "control.done": take_done,
    "control.wait": wait,
    "control.repeat": repeat,
    "control.continue": go_on,
    "control.help": explain,
    "control.undo": undo,
    "control.never_mind": never_mind,
    "control.cancel": cancel_it,
    "control.decline": lambda _request, _world: saying("declined"),
}
