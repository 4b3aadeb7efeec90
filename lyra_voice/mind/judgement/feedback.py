"""Learning from how a turn ended, and from what the person did next."""

from dataclasses import replace

from lyra_voice.core.events import ReplyEnded, Status
from lyra_voice.core.meaning import Request
from lyra_voice.core.reports import Action, Directive
from lyra_voice.mind.judgement import addressee, affect, evidence
from lyra_voice.mind.judgement.responses import CLEAR, can_be_corrected
from lyra_voice.mind.judgement.state import STOPS, Episode
from lyra_voice.mind.state import Purpose, Reply, State
from lyra_voice.skill import Trait

MOST_UTILITY = 0.1
"""Rewards run from -1 to 1, and are scaled to this."""

# These come a few times a day at most, so each counts as several turns.
_COMPLAINT, _MISSED = 3, 4
_REMEMBERED_INTENTS = 5
_HEARTFELT = 0.5  # sentiment


def on_request(state: State, request: Request, meant: float) -> None:
    """`request` was judged to be meant for Lyra, and is as it was heard."""
    judgement, intent = state.judgement, request.intent
    if (ignored := judgement.ignored) and _is_recent(state, ignored):
        _after_silence(state, ignored, request)
    if acted := judgement.acted:
        _after_response(state, acted, request)
    if state.skills.has(intent, Trait.HUSHES):
        state.judgement = state.judgement.raised("cortisol", 0.2)
    if (novelty := request.novelty) is None:
        novelty = 0.1 if intent in state.dialogue.recent_intents else 0.5
    if _is_pleased(state, request):
        state.affect = state.affect.after(affect.THANKED)
    elif _feeling(state, request) < -_HEARTFELT:
        _upset(state, affect.SCOLDED)
    else:
        state.affect = state.affect.after(affect.Appraisal(relevance=meant, novelty=novelty))
    state.dialogue.recent_intents = (*state.dialogue.recent_intents, intent)[-_REMEMBERED_INTENTS:]


def on_closure(state: State, reply: Reply, ended: ReplyEnded) -> None:
    acted = state.judgement.acted
    replaced = state.floor.reply or state.turn.busy
    if replaced or reply.purpose not in (Purpose.ANSWER, Purpose.APOLOGY):
        acted = None  # this reply is not the one that it led to
    if acted:
        state.judgement = replace(state.judgement, acted=replace(acted, at=state.now.elapsed))
    was_scolded = acted and _feeling(state, acted.request) < -_HEARTFELT
    if ended.status is Status.TRUNCATED:
        unheard = 1 - len(ended.played) / max(len(reply.text), len(ended.played), 1)
        state.affect = state.affect.after(affect.CUT_OFF)
        state.judgement = state.judgement.raised("cortisol", 0.1 * unheard)
        if acted and not acted.settled:
            _reward(state, acted, -0.5 * unheard)
            _settle(state, was_right=None)
    elif ended.status is Status.FAILED or reply.purpose is Purpose.APOLOGY or was_scolded:
        state.affect = state.affect.after(affect.FELL_SHORT)
        if acted and ended.status is Status.FAILED:
            _settle(state, was_right=None)  # nobody heard it, so no complaint means nothing
    elif ended.status is Status.COMPLETED:
        state.affect = state.affect.after(affect.DONE)


def _feeling(state: State, request: Request) -> float:
    """The words of an errand, an item or a question say nothing of how the person feels."""
    if evidence.is_open_ended(state, request):
        is_their_own = addressee.goal_of(state, request) in ("personal", "statement")
    else:  # a complaint is weighed as one already
        is_their_own = not (request.text or request.items or request.intent == "feedback.wrong")
    return request.sentiment * is_their_own


def _is_pleased(state: State, request: Request) -> bool:
    return _feeling(state, request) > _HEARTFELT or state.skills.has(request.intent, Trait.THANKS)


def _is_recent(state: State, episode: Episode) -> bool:
    return bool(state.floor.reply) or state.now.elapsed - episode.at < addressee.REACTION_SECONDS


def _after_silence(state: State, ignored: Episode, request: Request) -> None:
    if request.intent == "feedback.why" or evidence.repeats(state, request, ignored.request):
        _reward(state, ignored, 1, weight=_MISSED)
        _reward(state, ignored, -1, Action.WAIT, _MISSED)
        # That was nobody else's conversation after all.
        state.judgement = replace(state.judgement, company=state.judgement.company / 2)


def _after_response(state: State, acted: Episode, request: Request) -> None:
    intent = request.intent if _is_recent(state, acted) else None
    corrects = intent == "control.undo" or state.skills.has(intent, Trait.CORRECTION)
    if intent == "feedback.not_you":
        _reward(state, acted, -1, weight=_COMPLAINT)
        _reward(state, acted, 1, Action.WAIT, _COMPLAINT)
        _upset(state, affect.INTRUDED)
        _settle(state, was_right=None)
    elif intent == "feedback.wrong" or (corrects and acted.request.confidence < 1):
        # It was right to respond, so WAIT gains nothing. It would have been better to check.
        _reward(state, acted, 0.6, Action.ASK, _COMPLAINT)
        for action in (Action.SPEAK, Action.WAIT):
            _reward(state, acted, -0.6, action, _COMPLAINT)
        _upset(state, affect.CORRECTED)
        _settle(state, was_right=False, complained=True)
    elif _is_recent(state, acted) and _is_pleased(state, request):
        _please(state, acted, 1)
        _settle(state, was_right=None if acted.misheard else True)
    elif acted.settled or intent in STOPS:
        return  # a stop is judged at closure, by how much was left unsaid
    elif acted.directive is Directive.VERIFY:
        if intent in ("answer.yes", "answer.no"):
            _reward(state, acted, 1 if intent == "answer.no" else -0.3)
        _settle(state, was_right={"answer.yes": True, "answer.no": False}.get(intent or ""))
    elif acted.misheard:
        # A second try that is heard clearly shows whether the first would have been right.
        known = intent is not None and request.confidence >= CLEAR
        _settle(state, was_right=_means(request) == _means(acted.request) if known else None)
    else:
        if intent and acted.directive is not Directive.ABSTAIN:
            _please(state, acted, -0.3 if _means(request) == _means(acted.request) else 0.3)
        _settle(state, was_right=True)


def _means(request: Request) -> tuple[object, ...]:
    fields = ("intent", "seconds", "label", "number", "when", "items", "place", "slots")
    return (*(getattr(request, name) for name in fields), (request.text or "").lower())


def _please(state: State, acted: Episode, reward: float) -> None:
    """Being right about a plain case says little about the doubtful ones that U decides."""
    beliefs = acted.beliefs
    expected = state.judgement.learned(acted.goal, acted.action, beliefs.situation) / MOST_UTILITY
    state.judgement = state.judgement.raised("dopamine", 0.35 * max(reward - expected, 0) ** 2)
    doubt = 4 * beliefs.meant * (1 - beliefs.meant)
    _reward(state, acted, reward, weight=doubt)
    _reward(state, acted, -abs(reward), Action.WAIT, weight=doubt)


def _upset(state: State, appraisal: affect.Appraisal) -> None:
    state.affect = state.affect.after(appraisal)
    state.judgement = state.judgement.raised("cortisol", 0.15)


def _reward(
    state: State, episode: Episode, reward: float, action: Action | None = None, weight: float = 1
) -> None:
    judgement = state.judgement
    rate = min(state.config.judgement.learning_rate * (1 + judgement.dopamine) * weight, 1)
    state.judgement = judgement.taught(
        episode, action or episode.action, MOST_UTILITY * reward, rate
    )


def _settle(state: State, *, was_right: bool | None, complained: bool = False) -> None:
    """Each turn counts once towards calibration, if it put a reading of the words to the test."""
    acted, calibration = state.judgement.acted, state.judgement.calibration
    assert acted
    tested = acted.misheard or acted.directive is not Directive.ABSTAIN
    counts = tested and can_be_corrected(state, acted.request) and not acted.settled
    if was_right is not None and counts:
        calibration = calibration.after(acted.request.confidence, was_right, complained=complained)
    settled = replace(acted, settled=True)
    state.judgement = replace(state.judgement, calibration=calibration, acted=settled)
