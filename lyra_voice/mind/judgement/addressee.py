"""Was that meant for Lyra? The answer is a probability for deliberation, not a decision.

Without the name, each piece of evidence adds to the log-odds. The weights were set by trial, on
the half of the benchmark's sentences that is not reported on.
"""

import math

from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.language.naming import sound_of
from lyra_voice.mind.dialogue import emergency
from lyra_voice.mind.dialogue.policy import Proposal
from lyra_voice.mind.judgement.state import STOPS, Beliefs, Situation
from lyra_voice.mind.state import Purpose, State
from lyra_voice.skill import Trait

REACTION_SECONDS = 30.0
"""For this long, a sentence may be a reaction to the last turn."""

_CALLED, _EXPECTED = 0.97, 0.95
_MOST_WITHOUT_THE_NAME, _MOST_IF_PERSONAL = 0.92, 0.78
_SURE_RECOGNITION, _SURE_AMID_TALK = 0.75, 0.98
_WARY_SECONDS = 12.0
_A_SENTENCE = 3  # words
_A_SPEECH = 14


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
    meant, reason = (
        _by_name(state, request)
        if request.naming is not Naming.ABSENT
        else _plain_case(state, request, proposal) or _weigh(state, request, proposal, in_exchange)
    )
    clarity = _clarity(state, request)
    if meant > 0.6 >= meant * clarity:
        reason = "unclear"
    unfinished = _broke_off(state, request) and not proposal.answers_question
    return Beliefs(situation, meant * clarity, reason, unfinished)


def _by_name(state: State, request: Request) -> tuple[float, str]:
    directed = 0.5 if request.directed is None else request.directed
    if request.naming is Naming.CALLED:
        # The recogniser sometimes imagines the name in a long stretch of talk.
        is_long = len(request.sentence.split()) >= _A_SPEECH
        is_talk = is_long and is_open_ended(state, request) and directed < 0.8
        return (0.3, "remark") if is_talk and request.clarity < 0.95 else (_CALLED, "called")
    # With no comma, "Lyra is pepper spicy" opens just like "Lyra is slow".
    words, name = (
        state.locale.plain_words(request.sentence),
        state.locale.plain_words(state.config.attention.name),
    )
    ends = (words[: len(name)], words[-len(name) :])
    sound = sound_of("".join(name), state.locale)
    first, last = (sound_of("".join(end), state.locale) == sound for end in ends)
    verb, subject = [*words[len(name) :], "", ""][:2]
    if first and verb in state.locale["judgement"]["question"] and subject in ("i", "you", "we"):
        return _CALLED, "called"
    meant = max(0.1, _MOST_WITHOUT_THE_NAME * directed * (first or last))
    return meant, "request" if meant > 0.5 else "mentioned"


def _broke_off(state: State, request: Request) -> bool:
    """Too early for Lyra even to ask for the rest, as it does after "set a timer for"."""
    if not (request.unfinished and is_open_ended(state, request)):
        return False
    words = state.locale.plain_words(request.sentence)
    return (
        0 < len(words) <= 2 * _A_SENTENCE and words[-1] in state.locale["judgement"]["broken_off"]
    )


def is_open_ended(state: State, request: Request) -> bool:
    """Anything at all might be understood as this, so being understood is no evidence."""
    intent = request.intent
    return not intent or intent.startswith("answer.") or state.skills.has(intent, Trait.OPEN_ENDED)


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
    return (0.9, "summoned") if now < state.attention.summoned_until else None


def _weigh(
    state: State, request: Request, proposal: Proposal, in_exchange: bool
) -> tuple[float, str]:
    if not in_exchange and state.config.attention.mode != "open":
        return 0.03 * _logistic(_wording(state, request)), "unnamed"
    is_talk = state.skills[proposal.intent].is_talk
    if is_talk and is_talk(request, proposal.request, proposal.answers_question, state.world()):
        return 0.05, "remark"
    evidence = _evidence(state, request, proposal, in_exchange)
    could_be_for_anyone = goal_of(state, proposal.request) in ("personal", "statement")
    most = _MOST_IF_PERSONAL if could_be_for_anyone else _MOST_WITHOUT_THE_NAME
    meant = most * _logistic(sum(evidence.values()))
    return meant, (max if meant > 0.5 else min)(evidence, key=evidence.__getitem__)


def _evidence(
    state: State, request: Request, proposal: Proposal, in_exchange: bool
) -> dict[str, float]:
    judgement, wording = state.judgement, _wording(state, request)
    exact = request.confidence > 0.95 * request.clarity
    intent = request.intent or ""
    stands_alone = is_open_ended(state, request) or (intent == "control.help" and not in_exchange)
    of_exchange = state.skills.has(intent, Trait.REPLY) and not stands_alone
    continues = of_exchange or proposal.answers_question
    evidence = {"request": 0.95 if state.config.attention.mode == "open" else 0.0}
    if in_exchange:
        evidence["follow_up"] = _expectation(state)
    if continues and in_exchange and not proposal.plan.unable:
        # A few words that carry on from the last turn do not sound like a request on their own.
        short = len(request.words) <= _A_SENTENCE + 2
        evidence["follow_up"] += 4.0 if exact and short else 2.0
        wording *= 0.3 if short else 1
    elif of_exchange:
        evidence["remark"] = -2.0
    elif not is_open_ended(state, request):
        evidence["known"] = 2.0 if exact else 0.7
        if exact and not request.text:  # every word fits a template, however odd "softer" sounds
            wording = max(wording, -0.5 if in_exchange else -2.0)
    else:
        evidence["run"] = -0.5 * judgement.run if in_exchange else 0.0
        # An apology or a guess is no reason to break off a reply, or to risk intruding.
        evidence["company"] = (
            -3.0 if state.wary and in_exchange else -1.0 if state.floor.reply else 0.0
        )
        if proposal.plan.unable and state.config.attention.mode != "open":
            evidence["follow_up"] -= 1.0
    hearer, errand = state.locale["judgement"]["hearer"], request.text or ""
    if state.skills.has(intent, Trait.SCHEDULES) and hearer in state.locale.plain_words(errand):
        wording -= 3.0  # "remind me to tell you"
    kind = "request" if wording > 0 else "remark"
    evidence[kind] = evidence.get(kind, 0) + wording
    if judgement.ignored and not state.wary and repeats(state, request, judgement.ignored.request):
        evidence["repeated"] = 1.5
    else:
        evidence["company"] = evidence.get("company", 0) - 3.0 * judgement.company
    return evidence


def _expectation(state: State) -> float:
    """A follow-up is likeliest at once, and after Lyra has asked for one."""
    acted = state.judgement.acted
    if acted and acted.misheard:
        return 1.0
    window = max(state.config.attention.follow_up_seconds, 1)
    left = (
        1 if state.floor.reply else (state.attention.attentive_until - state.now.elapsed) / window
    )
    return -0.6 + 0.4 * min(max(left, 0), 1)


def _wording(state: State, request: Request) -> float:
    if request.directed is None:
        is_short_request = request.form is Form.REQUEST and len(request.words) <= 10
        return 1.0 if is_short_request or not is_open_ended(state, request) else -2.5
    directed = min(max(request.directed, 0.002), 0.998)
    return 0.7 * math.log(directed / (1 - directed))


def _logistic(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))


def repeats(state: State, request: Request, earlier: Request) -> bool:
    """It is the same request again, in the same words or nearly."""
    if not is_open_ended(state, request) and request.intent == earlier.intent:
        return True
    words, others = set(request.words), set(earlier.words)
    return len(words) >= _A_SENTENCE and len(words & others) >= 0.7 * len(words | others)


def may_become_a_request(request: Request) -> bool:
    """For a partial transcript: it is too early to say that this is not for Lyra."""
    opening = request.form is Form.REQUEST and len(request.words) <= 2 * _A_SENTENCE
    return opening or len(request.words) < _A_SENTENCE


def note_overheard(state: State, request: Request) -> None:
    """One remark is nothing unusual. More, or talk over a reply, is a television or company."""
    if len(request.words) < _A_SENTENCE or request.form is Form.BACKCHANNEL:
        return
    now = state.now.elapsed
    again = now - state.attention.overheard_at < _WARY_SECONDS
    if again or state.floor.reply or len(request.words) >= _A_SPEECH:
        grow_wary(state)
    state.attention.overheard_at = now


def note_company(state: State, request: Request) -> None:
    """A "mm-hm" over Lyra's voice is for Lyra. Other words count if they sound like talk."""
    if request.form is not Form.BACKCHANNEL or not state.floor.reply:
        weight = 0.4 if len(request.words) >= _A_SENTENCE else 0.2
        state.judgement = state.judgement.raised(
            "company", weight * _logistic(-_wording(state, request))
        )


def grow_wary(state: State) -> None:
    state.attention.wary_until = state.now.elapsed + _WARY_SECONDS
