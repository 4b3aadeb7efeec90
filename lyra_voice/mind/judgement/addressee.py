"""Was that meant for Lyra? The answer is a probability for deliberation, not a decision.

Where neither the name nor the moment settles it, the evidence of `evidence.py` is added up.
"""

from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.mind.dialogue import emergency
from lyra_voice.mind.dialogue.policy import Proposal
from lyra_voice.mind.judgement.evidence import (
    A_SENTENCE,
    Evidence,
    gather,
    is_open_ended,
    logistic,
    wording,
)
from lyra_voice.mind.judgement.state import STOPS, Beliefs, Situation
from lyra_voice.mind.state import Purpose, State
from lyra_voice.skill import Trait

REACTION_SECONDS = 30.0
"""For this long, a sentence may be a reaction to the last turn."""

_CALLED, _EXPECTED = 0.97, 0.95
_MOST_WITHOUT_THE_NAME, _MOST_IF_PERSONAL = 0.92, 0.78
_SURE_RECOGNITION, _SURE_AMID_TALK = 0.75, 0.98
_WARY_SECONDS = 12.0
_A_SPEECH = 14  # words


def believe(state: State, request: Request, proposal: Proposal) -> Beliefs:
    now, called = state.now.elapsed, request.naming is Naming.CALLED
    in_exchange = state.in_exchange
    situation = Situation.FOLLOW_UP if in_exchange else Situation.UNNAMED
    if called or now < state.attention.summoned_until:
        situation = Situation.NAMED
    # Someone in a panic is unclear, rambles, and has been shouting already.
    listening = (in_exchange or state.config.attention.mode == "open") and not state.wary
    if request.naming is not Naming.ABSENT or situation is Situation.NAMED:
        if emergency.calls_for_help(state, request):
            return Beliefs(situation, _CALLED, "emergency")
    elif listening and emergency.is_beyond_doubt(state, request):
        return Beliefs(situation, _EXPECTED, "emergency")
    evidence: Evidence = {}
    if request.naming is not Naming.ABSENT:
        meant, reason = _by_name(state, request)
    elif plain := _plain_case(state, request, proposal):
        meant, reason = plain
    else:
        evidence = gather(state, request, proposal)
        could_be_for_anyone = goal_of(state, proposal.request) in ("personal", "statement")
        most = _MOST_IF_PERSONAL if could_be_for_anyone else _MOST_WITHOUT_THE_NAME
        meant = most * logistic(sum(evidence.values()))
        reason = (max if meant > 0.5 else min)(evidence, key=evidence.__getitem__)
    clarity = _clarity(state, request)
    if meant > 0.6 >= meant * clarity:
        reason = "unclear"
    unfinished = _broke_off(state, request) and not proposal.answers_question
    return Beliefs(situation, meant * clarity, reason, unfinished, evidence)


def _by_name(state: State, request: Request) -> tuple[float, str]:
    if request.naming is Naming.MENTIONED:
        return 0.03, "mentioned"
    if not request.name_said:
        return _CALLED, "direct"
    # The recogniser sometimes imagines the name in a long stretch of talk.
    is_long = len(request.sentence.split()) >= _A_SPEECH
    is_talk = is_long and is_open_ended(state, request) and (request.directed or 0) < 0.8
    return (0.3, "remark") if is_talk and request.clarity < 0.95 else (_CALLED, "called")


def _broke_off(state: State, request: Request) -> bool:
    """Too early for Lyra even to ask for the rest, as it does after "set a timer for"."""
    if not (request.unfinished and is_open_ended(state, request)):
        return False
    words = state.locale.plain_words(request.sentence)
    return 0 < len(words) <= 2 * A_SENTENCE and words[-1] in state.locale["judgement"]["broken_off"]


def goal_of(state: State, request: Request) -> str:
    """What feedback is generalised over: the skill or, if any might do, the kind of sentence."""
    if request.intent and not is_open_ended(state, request):
        return request.intent.partition(".")[0]
    lists, words = state.locale["judgement"], [word.partition("'")[0] for word in request.words]
    if not set(words).isdisjoint(lists["personal"]):
        return "personal"
    opening = words[0] if words else ""
    return next((kind for kind in ("question", "statement") if opening in lists[kind]), "order")


def _clarity(state: State, request: Request) -> float:
    """Distant talk comes out of the recogniser as a request, or as the name, but seldom surely."""
    called = request.naming is Naming.CALLED
    if state.wary and not (state.timekeeping.ring and request.intent in STOPS):
        is_request = not is_open_ended(state, request) or (request.directed or 0) > 0.8
        sure = _SURE_RECOGNITION if called and is_request else _SURE_AMID_TALK
        return min(request.clarity / sure, 1) ** 2
    return 1.0 if called else min(request.clarity / _SURE_RECOGNITION, 1)


def _plain_case(state: State, request: Request, proposal: Proposal) -> tuple[float, str] | None:
    """Where the moment says more than the wording can."""
    now, intent, reply = state.now.elapsed, request.intent, state.floor.reply
    acted, ignored = state.judgement.acted, state.judgement.ignored
    if proposal.answers_question and state.dialogue.question:
        return _EXPECTED, "answer"
    if intent in STOPS and (reply or state.timekeeping.ring):
        return _EXPECTED, "over_voice"
    if acted and (intent == "feedback.not_you" or (intent == "feedback.wrong" and not state.wary)):
        window = state.config.attention.follow_up_seconds
        if reply or now < acted.at + window:
            return _EXPECTED, "feedback"
    if intent == "feedback.why" and ignored and state.config.attention.mode == "open":
        return _MOST_WITHOUT_THE_NAME, "feedback"
    over_notice = reply and reply.purpose is Purpose.NOTICE
    is_thanks = state.skills.has(intent, Trait.THANKS)
    if is_thanks and (reply or state.wary) and not (state.timekeeping.ring or over_notice):
        return 0.3, "nothing_asked"
    asks_nothing = request.form in (Form.BACKCHANNEL, Form.EMPTY) and is_open_ended(state, request)
    if asks_nothing and not proposal.answers_question:
        return 0.05, "nothing_asked"
    if now < state.attention.summoned_until:
        return 0.9, "summoned"
    if not state.in_exchange and state.config.attention.mode != "open":
        return 0.03 * logistic(wording(state, request)), "unnamed"
    return None


def is_misread(state: State, request: Request, proposal: Proposal) -> bool:
    """With no name, a skill doubts its own reading: "oh, and your mother called" is no shopping."""
    is_talk = state.skills[proposal.intent].is_talk
    if not is_talk or request.naming is not Naming.ABSENT:
        return False
    if state.now.elapsed < state.attention.summoned_until:
        return False
    if proposal.answers_question and state.dialogue.question:
        return False
    return is_talk(request, proposal.request, proposal.answers_question, state.world())


def may_become_a_request(request: Request) -> bool:
    """For a partial transcript: it is too early to say that this is not for Lyra."""
    opening = request.form is Form.REQUEST and len(request.words) <= 2 * A_SENTENCE
    return opening or len(request.words) < A_SENTENCE


def note_overheard(state: State, request: Request) -> None:
    """One remark is nothing unusual. More, or talk over a reply, is a television or company."""
    if len(request.words) < A_SENTENCE or request.form is Form.BACKCHANNEL:
        return
    now = state.now.elapsed
    again = now - state.attention.overheard_at < _WARY_SECONDS
    if again or state.floor.reply or len(request.words) >= _A_SPEECH:
        grow_wary(state)
    state.attention.overheard_at, state.attention.overheard = now, state.attention.voice


def note_company(state: State, request: Request) -> None:
    """A "mm-hm" over Lyra's voice is for Lyra. Other words count if they sound like talk."""
    if request.form is not Form.BACKCHANNEL or not state.floor.reply:
        weight = 0.4 if len(request.words) >= A_SENTENCE else 0.2
        state.judgement = state.judgement.raised(
            "company", weight * logistic(-wording(state, request))
        )


def grow_wary(state: State) -> None:
    state.attention.wary_until = state.now.elapsed + _WARY_SECONDS
