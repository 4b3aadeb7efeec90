"""A routine is kept as a reminder is. Its words are a request, which is carried out when due."""

from dataclasses import replace

from lyra_voice.skill import Kind, Plan, Request, Timer, When, World, refusing
from lyra_voice.skills.timers.setting import setting

_STEP = "step"
"""The slot that holds the intent of its words."""


def at_set_times(due: When | int, text: str, meant: Request) -> Request:
    """A number is the seconds from now."""
    request = Request("routine.set", text=text, slots={_STEP: str(meant.intent)})
    return replace(request, when=due) if isinstance(due, When) else replace(request, seconds=due)


def set_routine(request: Request, world: World) -> Plan:
    if not (text := request.text):
        return refusing("unable")
    intent = request.slots.get(_STEP)
    step = world.skills[intent]
    is_missing = step.is_set_up and not step.is_set_up(world.config)
    if is_missing and (plan := step.plan(Request(intent, text=text, sentence=text), world)).unable:
        return plan  # it says so now, and not every morning
    timer = Timer(world.next_timer_id, text[0].lower() + text[1:], 0, 0, kind=Kind.ROUTINE)
    return setting(request, timer, world)
