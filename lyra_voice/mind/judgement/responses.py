"""The ways to respond to a request, given how sure Lyra is of it."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from lyra_voice.core.calls import Outcome
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.reports import Action, Directive
from lyra_voice.mind.dialogue import emergency
from lyra_voice.mind.judgement.rivals import which_value
from lyra_voice.mind.judgement.state import STOPS
from lyra_voice.mind.state import State
from lyra_voice.skill import Plan, Trait, Wanted, World, asking, saying
from lyra_voice.text.locale import Locale

CLEAR, _HEDGE, _CLARIFY = 0.75, 0.5, 0.3
# Nothing is lost by these that the next sentence cannot bring back.
_HARMLESS = (*STOPS, "control.continue", "feedback.not_you")


@dataclass(frozen=True)
class Response:
    action: Action
    directive: Directive
    plan: Plan
    serves: float = 1.0
    """From 0 to 1: how far it gets the person what they want."""
    misheard: bool = False
    """It holds back because the words are in doubt."""

    @property
    def falls_short(self) -> bool:
        return self.directive in (Directive.ASK_CLARIFICATION, Directive.ABSTAIN)


def confidence(state: State, request: Request) -> float:
    """However often Lyra has been corrected, it still acts on a request that it heard clearly."""
    calibrated = state.judgement.calibration.of(request.confidence)
    return max(calibrated, _HEDGE) if request.confidence >= CLEAR else calibrated


def responses(state: State, request: Request, plan: Plan) -> list[Response]:
    sure = confidence(state, request)
    harmless = _is_harmless(state, request)
    is_lost = plan.unable or (sure < _HEDGE and not harmless)
    if is_lost and emergency.may_call_for_help(state, request):
        return [Response(Action.SPEAK, Directive.ABSTAIN, emergency.advice(state, request))]
    if limitation := _limitation(state, request, plan):
        return [Response(Action.SPEAK, Directive.ABSTAIN, limitation)]
    if sure < _CLARIFY and not harmless:
        return [Response(Action.SPEAK, Directive.ABSTAIN, saying("inaudible"), misheard=True)]
    if which := which_value(request, plan, state.dialogue.question):
        return [Response(Action.ASK, Directive.VERIFY, which)]
    if sure < _HEDGE and not harmless:
        return [Response(Action.ASK, Directive.ASK_CLARIFICATION, saying("unclear"), misheard=True)]
    if plan.unable:
        return [Response(Action.SPEAK, Directive.ABSTAIN, plan)]
    if plan.asks and plan.asks.wanted is Wanted.CONSENT:
        return [Response(Action.ASK, Directive.VERIFY, plan)]
    if plan.costly and not plan.asks and not request.confirmed:
        return [Response(Action.ASK, Directive.VERIFY, _verifying(request))]

    action = _action(request, plan)
    care = 0.1 * (state.judgement.cortisol + state.affect.doubt)
    if sure >= CLEAR + care:
        return [Response(action, Directive.PROCEED, plan)]
    if action is not Action.SPEAK or request.confirmed or not can_be_corrected(state, request):
        return [Response(action, Directive.HEDGE, plan)]
    found = [Response(action, Directive.HEDGE, _hedged(request, plan))]
    if plan.edits and request.confidence < CLEAR:
        # Asking first is worth more the likelier a mistake is. Mood and learning tip the balance.
        serves = 1.8 * (1 - sure)
        found.append(Response(Action.ASK, Directive.VERIFY, _verifying(request), serves))
    return found


def _is_harmless(state: State, request: Request) -> bool:
    return request.intent in _HARMLESS or state.skills.has(request.intent, Trait.HARMLESS)


def _action(request: Request, plan: Plan) -> Action:
    if plan.looks_up:
        return Action.RETRIEVE
    if request.intent == "feedback.not_you" and not plan.say:
        return Action.REFLECT
    return Action.ASK if plan.asks else Action.SPEAK


def can_be_corrected(state: State, request: Request) -> bool:
    intent = request.intent
    return intent is not None and not state.skills.has(intent, Trait.ASIDE | Trait.MUTES)


def _sentence(request: Request) -> str:
    return (request.sentence or " ".join(request.words) or request.text or "").strip(" ,.?!")


def _verifying(request: Request) -> Plan:
    return asking(Wanted.CONSENT, request, "verify", sentence=_sentence(request))


def _hedged(request: Request, plan: Plan) -> Plan:
    """The hedge comes last, so that it does not hold up the answer."""
    if plan.call and (then := plan.then):

        def hedged_later(outcome: Outcome, world: World) -> Plan:
            return _hedged(request, then(outcome, world))

        return replace(plan, then=hedged_later)
    if not plan.say or plan.asks or plan.call:
        return plan
    # The reply to a change says what was understood already.
    echoes = request.clarity < CLEAR and not plan.edits
    if plan.mentions and not plan.edits and not echoes:
        return plan  # so does one that quotes what is kept
    hedge = Act("hedge.heard", {"sentence": _sentence(request)}) if echoes else Act("hedge.check")
    return replace(plan, say=(*plan.say, hedge))


def _limitation(state: State, request: Request, plan: Plan) -> Plan | None:
    locale, own = state.locale, state.config.judgement.limitations
    # What the household has asked Lyra to remember may hold the answer, so that is tried first.
    is_open = state.skills.has(request.intent, Trait.OPEN_ENDED)
    unanswered = plan.unable or (is_open and plan.call and not plan.looks_up)
    if _is_harmless(state, request) or not (own or unanswered):
        return None
    text = " ".join(locale.plain_words(_sentence(request)))
    for name, pattern in locale["limitations"].items() if unanswered else ():
        if re.search(pattern, text):
            return saying(f"limitation.{name}")
    if not own:
        return None
    stems = _stems(
        locale, " ".join([text, request.text or "", request.label or "", *request.items])
    )
    subject = next((phrase for phrase in own if _configured_stems(locale, phrase) in stems), None)
    return saying("limitation.own", subject=subject) if subject else None


def _stems(locale: Locale, text: str) -> str:
    return f" {' '.join(map(locale.singular, locale.plain_words(text)))} "


_configured_stems = lru_cache(256)(_stems)  # what people say must not linger in a cache
