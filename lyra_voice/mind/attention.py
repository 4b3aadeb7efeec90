"""Was that meant for Lyra? The answer is a probability for deliberation, not a decision."""

from typing import NamedTuple

from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.mind.state import State
from lyra_voice.skills import BY_INTENT

_SURE_RECOGNITION, _SURE_AMID_TALK = 0.75, 0.98
_LONGEST_FOLLOW_UP = 10  # words
_WARY_SECONDS = 12.0
_A_SENTENCE = 3  # words
_A_SPEECH = 14
# People say these to each other all the time.
_ONLY_IN_AN_EXCHANGE = {
    "timer.correct",
    *(intent for intent in BY_INTENT if intent.startswith(("control.", "chat."))),
}


class Address(NamedTuple):
    probability: float
    evidence: str


_CALLED = Address(0.97, "it was called by name")


def address(state: State, request: Request, *, answers_question: bool) -> Address:
    if request.naming is Naming.MENTIONED:
        return Address(0.1, "its name was mentioned, not called")
    called = request.naming is Naming.CALLED
    probability, evidence = _CALLED if called else _unnamed(state, request, answers_question)
    # Distant talk comes out of the recogniser as a request, or as the name, but seldom confidently.
    clarity = 1.0 if called else min(request.confidence / _SURE_RECOGNITION, 1)
    if state.wary and not (state.ring and request.intent == "control.stop"):
        sure = _SURE_RECOGNITION if called and request.intent else _SURE_AMID_TALK
        clarity = min(request.confidence / sure, 1) ** 2
    if probability > 0.5 >= probability * clarity:
        evidence = "the words were too unclear"
    return Address(probability * clarity, evidence)


def _unnamed(state: State, request: Request, answers_question: bool) -> Address:
    now, known = state.now.elapsed, request.intent in BY_INTENT
    sounding = state.reply is not None or state.ring is not None
    in_exchange = sounding or now < state.attentive_until
    if answers_question:
        return Address(0.95, "it answers the open question")
    if request.intent == "control.stop" and sounding:
        return Address(0.95, "it was said over Lyra's voice")
    if request.intent == "chat.thanks" and (state.reply or state.wary) and not state.ring:
        return Address(0.3, "it needs no answer")
    if request.intent == "timer.correct" and state.just_set is None:
        return Address(0.1, "there is nothing to correct")
    if known and in_exchange:
        return Address(0.9, "it follows up on an exchange")
    if request.form in (Form.BACKCHANNEL, Form.EMPTY):
        return Address(0.05, "it asks for nothing")
    if now < state.summoned_until:
        return Address(0.9, "it follows the name")
    open_mode = state.config.attention.mode == "open"
    if known and open_mode and request.intent not in _ONLY_IN_AN_EXCHANGE:
        return Address(0.85, "it is a request that Lyra knows")
    is_short_request = request.form is Form.REQUEST and len(request.words) <= _LONGEST_FOLLOW_UP
    if is_short_request and (in_exchange or open_mode) and not state.wary:
        return Address(0.58, "it is worded like a request")
    return Address(0.15 if in_exchange or open_mode else 0.03, "nobody called Lyra")


def may_become_a_request(request: Request) -> bool:
    """For a partial transcript: it is too early to say that this is not for Lyra."""
    opening = request.form is Form.REQUEST and len(request.words) <= 2 * _A_SENTENCE
    return opening or len(request.words) < _A_SENTENCE


def note_overheard(state: State, request: Request) -> None:
    """One remark is nothing unusual. More, or talk over a reply, is a television or company."""
    if len(request.words) < _A_SENTENCE or request.form is Form.BACKCHANNEL:
        return
    now = state.now.elapsed
    again = now - state.overheard_at < _WARY_SECONDS
    if again or state.reply or len(request.words) >= _A_SPEECH:
        grow_wary(state)
    state.overheard_at = now


def grow_wary(state: State) -> None:
    state.wary_until = state.now.elapsed + _WARY_SECONDS
