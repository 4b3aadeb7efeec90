"""How much silence ends a turn. Sound alone cannot tell; the words so far can."""

from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.core.reports import Action
from lyra_voice.mind.deliberation import deliberate
from lyra_voice.mind.state import State

# Seconds after the last speech.
_AFTER_A_SHORT_WORD = 0.1
_AFTER_A_WHOLE_REQUEST = 0.3
_IN_DOUBT = 0.6
_AFTER_THE_NAME = 0.9
_MID_SENTENCE = 1.3


def patience(state: State, request: Request) -> float:
    if request.unfinished:
        return _MID_SENTENCE
    if request.form is Form.EMPTY and request.naming is Naming.CALLED:
        return _AFTER_THE_NAME
    choice = deliberate(state, request)
    proposal = choice.proposal
    if state.paused and not request.intent and request.form is not Form.REQUEST:
        return _AFTER_A_WHOLE_REQUEST  # the reply is waiting to go on
    if choice.action is not Action.SPEAK or proposal.intent is None:
        return _IN_DOUBT  # the name, or the rest of the request, may be still to come
    if proposal.intent == "control.stop" and state.wary and request.naming is Naming.CALLED:
        return 0.0  # with a television on, no silence is coming
    if proposal.intent == "control.stop" or request.intent in ("answer.yes", "answer.no"):
        return _AFTER_A_SHORT_WORD if state.reply or state.question else _IN_DOUBT
    return _AFTER_A_WHOLE_REQUEST
