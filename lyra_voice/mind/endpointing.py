"""How much silence ends a turn. Sound alone cannot tell; the words so far can."""

import re

from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.core.reports import Action
from lyra_voice.core.sound import WHOLE_REQUEST
from lyra_voice.mind.judgement.deliberation import deliberate
from lyra_voice.mind.state import State
from lyra_voice.skill import Trait, Wanted

# Seconds after the last speech.
_AFTER_A_SHORT_WORD = 0.12
_A_BREATH = 0.35
_AFTER_FREE_WORDS = 0.7
_IN_DOUBT = 0.9
_AFTER_THE_NAME = 1.1
_MID_SENTENCE = 1.4
_EXACT_MATCH = 0.97
_A_WHOLE_THOUGHT = 3  # words


def patience(state: State, request: Request) -> float:
    if request.unfinished:
        return _MID_SENTENCE
    if request.form is Form.EMPTY and request.naming is Naming.CALLED:
        return _AFTER_THE_NAME
    if state.floor.paused and not request.intent and request.form is not Form.REQUEST:
        return _A_BREATH  # the reply is waiting to go on
    choice = deliberate(state, request)
    proposal = choice.proposal
    asks = proposal.plan.asks
    only_checks = asks is not None and asks.wanted in (Wanted.CONSENT, Wanted.CHOICE)
    lacks_something = choice.action is Action.ASK and not only_checks
    if choice.action is Action.WAIT or lacks_something or proposal.request.intent is None:
        return _IN_DOUBT  # the name, or the rest of the request, may be still to come
    if request.intent == "control.stop" and state.wary and request.naming is Naming.CALLED:
        return 0.0  # with a television on, no silence is coming
    if proposal.request.slots.get("reply") == "any":
        return _AFTER_FREE_WORDS  # "yes... but only in the kitchen"
    if request.intent == "control.repeat" and len(request.words) == 1:
        return _IN_DOUBT  # "what?" is also how most questions begin
    if state.skills.has(request.intent, Trait.OPENING):  # "cancel... the timer"
        is_expected = state.floor.reply or state.timekeeping.ring or state.dialogue.question
        if is_expected or (state.media.playing and request.intent == "control.stop"):
            return _AFTER_A_SHORT_WORD if is_expected else WHOLE_REQUEST
        return _IN_DOUBT
    if state.skills.has(request.intent, Trait.ENDS_SOON) and not _is_loose(request):
        return _A_BREATH
    return _after_a_request(state, request)


def _after_a_request(state: State, request: Request) -> float:
    """No grammar sees the end of a loose match or of free words, least of all a few of them."""
    if request.then:
        return _after_a_request(state, request.then)
    if _is_loose(request) or state.skills.has(request.intent, Trait.ENDS_FREELY):
        return _IN_DOUBT
    free = (request.text or "") if request.intent else ""
    if not _last_word(free) or _last_word(free) != _last_word(request.sentence):
        return WHOLE_REQUEST
    return _AFTER_FREE_WORDS if len(free.split()) >= _A_WHOLE_THOUGHT else _IN_DOUBT


def _is_loose(request: Request) -> bool:
    return request.confidence < _EXACT_MATCH * request.clarity


def _last_word(text: str) -> str:
    return "".join(re.findall(r"\w+", text.lower())[-1:])
