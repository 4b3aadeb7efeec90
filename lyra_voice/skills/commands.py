"""The household's fixed commands."""

from lyra_voice.core.calls import Call, Outcome
from lyra_voice.core.meaning import Request
from lyra_voice.skills.plan import Plan, World, refusing, saying

_FAILURES = ("not_started", "stopped", "status")


def run(request: Request, world: World) -> Plan:
    if request.label not in world.config.commands:
        return refusing("command.unknown")
    call = Call("command", {"phrase": request.label}, world.config.timeouts.commands + 5)
    return Plan(call=call, then=_report)


def _report(outcome: Outcome, _world: World) -> Plan:
    if outcome.failure is None:
        return saying("command.done")
    kind = outcome.failure if outcome.failure in _FAILURES else "unsure"
    return refusing(f"command.{kind}")


INTENTS = {"command.run": run}
