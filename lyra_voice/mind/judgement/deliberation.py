"""Scores every way to respond, and staying silent. The highest utility wins, with no rule in front.

What Lyra believes comes from `addressee.py`, and the goal is whatever the request would achieve.
The winner becomes its intention, which `feedback.py` later holds against what happened.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from lyra_voice.core.meaning import Request
from lyra_voice.core.reports import Action, Score
from lyra_voice.mind.dialogue.policy import Proposal, propose
from lyra_voice.mind.judgement import addressee, explaining
from lyra_voice.mind.judgement.responses import Response, responses
from lyra_voice.mind.judgement.state import STOPS, Beliefs
from lyra_voice.mind.state import State
from lyra_voice.skill import refusing


class Attributes(NamedTuple):
    """Each from 0 to 1."""

    goal: float
    emotional: float
    identity: float
    context: float


WEIGHTS = Attributes(goal=0.35, emotional=0.25, identity=0.20, context=0.20)
# Lyra's persona: helping suits it best, and silence suits it better than a useless remark.
_HELPING, _SILENCE, _NEEDLESS_QUESTION, _FALLING_SHORT = 1.0, 0.9, 0.8, 0.7
_UNFINISHED = 0.2  # how much of a sentence that broke off there is to answer


@dataclass(frozen=True)
class Choice:
    proposal: Proposal
    beliefs: Beliefs
    goal: str
    response: Response
    """The best one, even if WAIT beat it."""
    scores: list[Score]
    """Best first. An action that has nothing to work on scores 0."""

    @property
    def action(self) -> Action:
        return self.scores[0].action


def deliberate(state: State, request: Request) -> Choice:
    proposal = explaining.propose(state, request) or propose(state, request)
    if addressee.is_misread(state, request, proposal):  # it may still have been meant for Lyra
        request = replace(request, intent=None)
        proposal = Proposal(request, refusing("say_it_whole"))
    return choose(state, proposal, addressee.believe(state, request, proposal))


def choose(state: State, proposal: Proposal, beliefs: Beliefs) -> Choice:
    goal = addressee.goal_of(state, proposal.request)
    wanted = beliefs.meant * (_UNFINISHED if beliefs.unfinished else 1)
    options = {each.action: each for each in responses(state, proposal.request, proposal.plan)}
    # Mood and learning decide when to speak up. They have no say in being told to stop.
    stopping = proposal.request.intent in STOPS
    readiness = 0.5 if stopping else _readiness(state)
    silence = _HELPING if state.config.judgement.brief else _SILENCE
    candidates = {Action.WAIT: Attributes(1 - wanted, 1 - readiness, silence, 1 - wanted)}
    for action, response in options.items():
        candidates[action] = _attributes(state, response, wanted, readiness)

    utilities = dict.fromkeys(Action, 0.0)
    for action, attributes in candidates.items():
        learned = 0 if stopping else state.judgement.learned(goal, action, beliefs.situation)
        weighed = sum(weight * value for weight, value in zip(WEIGHTS, attributes, strict=True))
        utilities[action] = round(weighed + learned, 4)
    ranked = sorted(Action, key=lambda action: (action not in candidates, -utilities[action]))
    best = options[next(action for action in ranked if action in options)]
    return Choice(proposal, beliefs, goal, best, [Score(a, utilities[a]) for a in ranked])


def _readiness(state: State) -> float:
    """Bounded, so that no mood outweighs a clear request by name."""
    return min(max(state.affect.readiness - 0.1 * state.judgement.cortisol, 0.25), 0.75)


def _attributes(state: State, response: Response, wanted: float, readiness: float) -> Attributes:
    if response.serves < 1:  # a check that is not strictly needed
        care = 0.2 * (state.judgement.cortisol + state.affect.doubt)
        emotional = min(readiness + care, 1)
        return Attributes(wanted * response.serves, emotional, _NEEDLESS_QUESTION, wanted)
    identity = _FALLING_SHORT if response.falls_short else _HELPING
    return Attributes(wanted, readiness, identity, wanted)


def reason(state: State, choice: Choice) -> str:
    """What tipped the decision, as a key of `[reasons]`."""
    beliefs = choice.beliefs
    if choice.action is not Action.WAIT:
        return beliefs.reason if beliefs.meant > 0.5 else "chanced"
    if beliefs.meant <= 0.5 or beliefs.reason == "unclear":
        return beliefs.reason
    if beliefs.unfinished:
        return "unfinished"
    wait, respond = (
        state.judgement.learned(choice.goal, action, beliefs.situation)
        for action in (Action.WAIT, choice.response.action)
    )
    margin = choice.scores[0].utility - choice.scores[1].utility
    if wait - respond > margin:
        return "learned"
    return "mood" if WEIGHTS.emotional * (1 - 2 * _readiness(state)) > margin else "close"
