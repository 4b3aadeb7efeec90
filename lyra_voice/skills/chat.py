"""Greetings, and open questions: from memory if it knows, else from a language model."""

from dataclasses import replace

from lyra_voice.core.calls import Call, Outcome
from lyra_voice.core.cues import LONGEST_REQUEST, has_cue
from lyra_voice.core.meaning import Request
from lyra_voice.skills.memory import or_else
from lyra_voice.skills.plan import Plan, World, refusing, saying

_FAILURES = ("unreachable", "slow", "busy", "refused", "no_token", "misdirected", "missing")
_EMBEDDED_SECONDS = 120  # it may have to load first, on a slow machine


def greet(request: Request, _world: World) -> Plan:
    return saying("chat.well" if has_cue("how_are_you", request.sentence) else "chat.hello")


def introduce(_request: Request, world: World) -> Plan:
    return saying("chat.identity", name=world.config.attention.name.title())


def ask(request: Request, world: World) -> Plan:
    question = request.text or request.sentence
    unremembered = _answer(question, world)
    plan = or_else(question, world, unremembered)
    if plan is unremembered or (recalled := plan.then) is None:
        return plan

    def then(outcome: Outcome, later: World) -> Plan:
        # Afresh, as it may only now be known how much of the last reply was heard.
        rest = recalled(outcome, later)
        return _answer(question, later) if rest is unremembered else rest

    return replace(plan, then=then)


def _answer(question: str, world: World) -> Plan:
    if len(question) > LONGEST_REQUEST:
        return refusing("service.too_long")
    settings = world.config.chat
    if not (settings.url or settings.embedded):
        return refusing("chat.no_model")
    arguments = {"question": question, "history": world.history, "today": world.now.wall.date()}
    patience = world.config.timeouts.chat + (_EMBEDDED_SECONDS if settings.embedded else 5)
    return Plan(call=Call("chat", arguments, patience), then=_close)


def _close(outcome: Outcome, _world: World) -> Plan:
    if outcome.failure is None:
        return Plan() if outcome.values.get("text") else refusing("chat.no_answer")
    if outcome.failure == "claimed":
        return refusing("chat.claimed")
    if outcome.values.get("text"):
        return refusing("chat.cut_short")
    return refusing(f"chat.{outcome.failure if outcome.failure in _FAILURES else 'failed'}")


INTENTS = {"chat.ask": ask, "chat.greet": greet, "chat.identity": introduce}
