"""Proposes what Lyra would do about a request, if it was meant for Lyra."""

from dataclasses import dataclass, replace

from lyra_voice.core.commands import Tone
from lyra_voice.core.meaning import Form, Request
from lyra_voice.core.reports import Action, Directive
from lyra_voice.mind.state import State
from lyra_voice.skills import BY_INTENT, timers
from lyra_voice.skills.plan import Plan, Wanted, saying

_PROCEED, _HEDGE, _CLARIFY = 0.75, 0.5, 0.3


@dataclass(frozen=True)
class Proposal:
    request: Request
    """Completed from the conversation so far."""
    plan: Plan
    directive: Directive
    answers_question: bool = False

    @property
    def intent(self) -> str | None:
        return self.request.intent

    @property
    def action(self) -> Action:
        asks = self.plan.asks or self.directive is Directive.ASK_CLARIFICATION
        return Action.ASK if asks else Action.SPEAK

    @property
    def falls_short(self) -> bool:
        return self.directive in (Directive.ASK_CLARIFICATION, Directive.ABSTAIN)


def propose(state: State, request: Request) -> Proposal:
    answer = _as_answer(state, request)
    request = answer or request
    return replace(_respond(state, request), answers_question=answer is not None)


def _respond(state: State, request: Request) -> Proposal:
    intent = request.intent
    # A wrong stop costs nothing that "go on" does not bring back.
    if request.confidence < _HEDGE and intent != "control.stop":
        unsure = Directive.ASK_CLARIFICATION if request.confidence >= _CLARIFY else None
        return Proposal(request, saying("unclear"), unsure or Directive.ABSTAIN)
    # Every reply says what was understood, so hedging takes no other words.
    directive = Directive.PROCEED if request.confidence >= _PROCEED else Directive.HEDGE
    if intent in BY_INTENT:
        plan = BY_INTENT[intent](request, state.world())
        verifies = plan.asks and plan.asks.wanted is Wanted.CONSENT
        return Proposal(request, plan, Directive.VERIFY if verifies else directive)
    if intent == "answer.no":
        return Proposal(request, saying("okay"), directive)
    if request.form in (Form.EMPTY, Form.BACKCHANNEL):
        return Proposal(replace(request, intent=None), Plan(tone=Tone.CHIME), directive)
    return Proposal(replace(request, intent=None), saying("unable"), Directive.ABSTAIN)


def _as_answer(state: State, request: Request) -> Request | None:
    """The request that the open question was about, completed by this one."""
    if state.question is None:
        return None
    if request.intent == "answer.no":
        return request
    about = replace(state.question.about, confidence=request.confidence)
    seconds = request.seconds if request.number is None else round(request.number * 60)
    match state.question.wanted:
        case Wanted.CONSENT if request.intent == "answer.yes":
            return replace(about, confirmed=True)
        case Wanted.LENGTH if request.intent in (None, "timer.correct") and seconds is not None:
            return replace(about, seconds=seconds)
        case Wanted.LENGTH if request.intent == about.intent and request.label is None:
            return replace(about, seconds=request.seconds)
        case Wanted.CHOICE if request.intent == "answer.all":
            return replace(about, intent="timer.cancel_all", confirmed=True)
        case Wanted.CHOICE if request.intent is None and (request.label or seconds):
            choice = replace(about, label=request.label, seconds=seconds)
            if not (about.intent or "").startswith("timer."):
                return replace(about, label=request.label)
            return choice if timers.matching(choice, state.running_timers) else None
        case Wanted.WHEN if request.intent is None and (request.when or request.seconds):
            return replace(about, when=request.when, seconds=request.seconds)
        case Wanted.TEXT if request.intent is None and request.words:
            return replace(about, text=request.text or " ".join(request.words))
        case Wanted.ITEMS if request.intent is None and request.words:
            return replace(about, items=request.items or (request.text or " ".join(request.words),))
        case Wanted.PLACE if request.intent is None and (request.place or request.label):
            return replace(about, place=request.place or request.label)
        case Wanted.LABEL if request.intent is None and request.label:
            return replace(about, label=request.label)
    return None
