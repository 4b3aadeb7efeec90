"""What Lyra does when it is told, or asked, about its last decision."""

from lyra_voice.core.meaning import Request
from lyra_voice.mind.dialogue import conversation, policy
from lyra_voice.mind.dialogue.policy import Proposal
from lyra_voice.mind.judgement.addressee import REACTION_SECONDS
from lyra_voice.mind.state import State
from lyra_voice.skill import Plan, Wanted, asking, saying

EXPLAINED_SECONDS = 300.0
_UNDO = Request("control.undo")


def propose(state: State, request: Request) -> Proposal | None:
    match request.intent:
        case "feedback.not_you":
            plan = policy.propose(state, _UNDO).plan if _changed_something(state) else Plan()
        case "feedback.wrong" if _has_just_acted(state) and _changed_something(state):
            plan = asking(Wanted.CONSENT, _UNDO, "feedback.undo")
        case "feedback.wrong":
            plan = saying("feedback.again")
        case "feedback.why":
            plan = _why(state)
        case _:
            return None
    return Proposal(request, plan)


def _has_just_acted(state: State) -> bool:
    acted = state.judgement.acted
    return acted is not None and state.now.elapsed - acted.at < REACTION_SECONDS


def _changed_something(state: State) -> bool:
    turn = conversation.last_request(state)
    return bool(turn and turn.undo and policy.propose(state, _UNDO).plan.edits)


def _why(state: State) -> Plan:
    judgement, reasons = state.judgement, state.locale["reasons"]
    if judgement.ignored:
        return saying("why.silent", reason=reasons[judgement.ignored.reason])
    acted = judgement.acted
    if acted is None or state.now.elapsed - acted.at > EXPLAINED_SECONDS:
        return saying("why.nothing")
    if acted.misheard:
        return saying("why.unclear")
    return saying("why.answered", reason=reasons[acted.reason])
