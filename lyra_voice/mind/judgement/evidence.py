"""What speaks for and against a sentence without the name, in log-odds.

It may be for Lyra as a follow-up or as a request of its own, and the likelier account is taken.
Each key is a reason in `judgement.toml`. The weights were set by trial, on those of the
benchmark's sentences that are not reported on.
"""

import math

from lyra_voice.core.meaning import Form, Request
from lyra_voice.mind.dialogue.policy import Proposal
from lyra_voice.mind.judgement import voices
from lyra_voice.mind.state import State
from lyra_voice.skill import Trait

A_SENTENCE = 3  # words
_TOPIC_SECONDS = 60.0
Evidence = dict[str, float]


def gather(state: State, request: Request, proposal: Proposal) -> Evidence:
    accounts = [_as_a_request(state, request, proposal)]
    if state.in_exchange:
        accounts.append(_as_a_follow_up(state, request, proposal))
    evidence = max(accounts, key=lambda account: sum(account.values()))
    evidence["to_another"] = 2 * math.log(max(1 - request.to_another, 0.02))
    ignored = state.judgement.ignored
    if ignored and not state.wary and repeats(state, request, ignored.request):
        evidence["repeated"] = 1.5
    else:
        evidence["company"] = -6.5 * state.judgement.company
    if state.in_exchange and is_open_ended(state, proposal.request):
        evidence["run"] = -0.5 * state.judgement.run
        # An apology or a guess is no reason to break off a reply, or to risk intruding.
        evidence["company"] = evidence.get("company", 0) - 3.0 * state.wary
        evidence["speaking"] = -1.0 * bool(state.floor.reply)
    return evidence | voices.evidence(state)


def _as_a_request(state: State, request: Request, proposal: Proposal) -> Evidence:
    words, plan, has = wording(state, request), proposal.plan, state.skills.has
    evidence = {"open": 0.1} if state.config.attention.mode == "open" else {"unrelated": -2.0}
    if _is_a_reply(state, request):
        words -= 2.0
    elif not is_open_ended(state, request):
        evidence["known"] = 2.0 if _is_exact(request) else 0.7
        if _is_exact(request) and not request.text:
            evidence["known"] += 0.5
            # A few words fit a template, and little is at stake or they are too few to judge.
            is_brief = len(request.sentence.split()) <= 2 * A_SENTENCE
            if is_brief and (not plan.edits or len(request.words) < A_SENTENCE):
                words = max(words, 0.0 if state.in_exchange else -1.5)
    hearer, errand = state.locale["judgement"]["hearer"], request.text or ""
    if has(request.intent, Trait.SCHEDULES) and hearer in state.locale.plain_words(errand):
        words -= 3.0  # "remind me to tell you"
    is_for_good = has(proposal.intent, Trait.COSTLY | Trait.IRREVERSIBLE) and not plan.unable
    if plan.costly or is_for_good:
        evidence["stakes"] = -1.2
    elif plan.edits:
        evidence["stakes"] = -0.7 if _is_exact(request) else -1.2
    return evidence | {"request" if words > 0 else "remark": words}


def _as_a_follow_up(state: State, request: Request, proposal: Proposal) -> Evidence:
    # The dialogue policy may have found an earlier request that it goes on from.
    skill = _topic(state)
    skills = {skill, _skill_of(proposal.intent)} if proposal.answers_question else {skill}
    follows = request.follows or {"any": 0.35}  # such as a phrase that was taught
    fit = _log_odds(max(follows.get(each, follows["any"]) for each in skills))
    evidence = _expectation(state)
    is_reply = _is_a_reply(state, request) or _is_a_reply(state, proposal.request)
    is_plain = _is_exact(request) and len(request.words) <= A_SENTENCE + 2
    if (is_reply or proposal.answers_question) and not proposal.plan.unable:
        evidence["continues"] = 3.0 if is_plain else 1.5
        # "Thanks" and "thirty" are the same words, whoever they are said to.
        if is_plain and (is_reply or len(request.words) == 1):
            fit = max(fit, -1.0)
    elif proposal.plan.ends_ring and state.timekeeping.ring:
        evidence["continues"] = 3.0
    elif not is_open_ended(state, request) and _skill_of(request.intent) == skill:
        evidence["continues"] = 2.0 if proposal.plan.looks_up else 1.0
    elif (acted := state.judgement.acted) and acted.request.intent == "control.never_mind":
        evidence["unrelated"] = -6.0
    elif proposal.plan.edits:  # by another skill
        evidence["unrelated"] = -1.5
    return evidence | {"follow_up" if fit > 0 else "remark": fit}


def _topic(state: State) -> str:
    """The skill that the exchange is about."""
    if ring := state.timekeeping.ring:
        return str(ring.timers[0].kind)
    for turn in reversed(state.dialogue.exchanges):
        if state.now.elapsed - turn.at > _TOPIC_SECONDS:
            break
        if turn.intent and not state.skills.has(turn.intent, Trait.ASIDE):
            return _skill_of(turn.intent)
    return ""


def _skill_of(intent: str | None) -> str:
    return (intent or "").partition(".")[0]


def _expectation(state: State) -> Evidence:
    """A follow-up is likeliest at once, and after Lyra has asked for one."""
    acted = state.judgement.acted
    if acted and acted.misheard:
        return {"asked_again": 1.5}
    window = max(state.config.attention.follow_up_seconds, 1)
    left = (state.attention.attentive_until - state.now.elapsed) / window
    return {"late": 0.0 if state.floor.reply else -0.4 * (1 - min(max(left, 0), 1))}


def wording(state: State, request: Request) -> float:
    if request.directed is None:
        is_short_request = request.form is Form.REQUEST and len(request.words) <= 10
        return 1.0 if is_short_request or not is_open_ended(state, request) else -2.5
    return 0.8 * _log_odds(request.directed)


def is_open_ended(state: State, request: Request) -> bool:
    """Anything at all might be understood as this, so being understood is no evidence."""
    intent = request.intent
    return not intent or intent.startswith("answer.") or state.skills.has(intent, Trait.OPEN_ENDED)


def _is_a_reply(state: State, request: Request) -> bool:
    asks_for_help = request.intent == "control.help" and not state.in_exchange
    stands_alone = is_open_ended(state, request) or asks_for_help
    return state.skills.has(request.intent, Trait.REPLY) and not stands_alone


def _is_exact(request: Request) -> bool:
    return request.confidence > 0.95 * request.clarity


def repeats(state: State, request: Request, earlier: Request) -> bool:
    """It is the same request again, in the same words or nearly."""
    if not is_open_ended(state, request) and request.intent == earlier.intent:
        return True
    words, others = set(request.words), set(earlier.words)
    return len(words) >= A_SENTENCE and len(words & others) >= 0.7 * len(words | others)


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 0.002), 0.99)
    return math.log(bounded / (1 - bounded))


def logistic(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))
