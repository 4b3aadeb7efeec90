"""The household's fixed commands."""

from lyra_voice.skill import (
    Call,
    Config,
    Intent,
    Outcome,
    Plan,
    Request,
    Skill,
    Trait,
    World,
    refusing,
    saying,
)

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


def _sentences(config: Config) -> dict[str, Request]:
    return {phrase: Request("command.run", label=phrase) for phrase in config.commands}


SKILL = Skill({"command.run": Intent(run, Trait.IRREVERSIBLE)}, configured=_sentences)
