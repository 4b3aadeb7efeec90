"""Requests about the conversation itself."""

from lyra_voice.core.meaning import Request
from lyra_voice.skills.plan import Plan, World, saying


def stop(_request: Request, _world: World) -> Plan:
    """Any request ends the reply in progress. This one puts nothing in its place."""
    return Plan(ends_ring=True)


def repeat(_request: Request, world: World) -> Plan:
    if not world.last_reply:
        return saying("nothing_to_repeat")
    return saying("verbatim", text=world.last_reply)


def go_on(_request: Request, world: World) -> Plan:
    if world.speaking:
        return Plan(keeps_reply=True)
    return saying("verbatim", text=world.unsaid) if world.unsaid else saying("nothing_to_continue")


def explain(_request: Request, _world: World) -> Plan:
    return saying("help")


def take_thanks(_request: Request, world: World) -> Plan:
    return Plan(ends_ring=True) if world.ringing else saying("welcome")


INTENTS = {
    "control.stop": stop,
    "control.repeat": repeat,
    "control.continue": go_on,
    "control.help": explain,
    "chat.thanks": take_thanks,
}
