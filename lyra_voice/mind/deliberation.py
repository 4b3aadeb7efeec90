"""Scores the proposal against staying silent. The higher utility wins, with no rule in front."""

from dataclasses import dataclass

from lyra_voice.core.meaning import Request
from lyra_voice.core.reports import Action, Score
from lyra_voice.mind.attention import Address, address
from lyra_voice.mind.dialogue import Proposal, propose
from lyra_voice.mind.state import State

# Lyra's persona: helping suits it best, and silence suits it better than a useless remark.
_IDENTITY_OF_HELPING, _IDENTITY_OF_SILENCE, _IDENTITY_OF_FALLING_SHORT = 1.0, 0.9, 0.8


@dataclass(frozen=True)
class Choice:
    proposal: Proposal
    address: Address
    scores: list[Score]
    """Best first."""

    @property
    def action(self) -> Action:
        return self.scores[0].action


def utility(goal: float, emotional: float, identity: float, context: float) -> float:
    return round(0.35 * goal + 0.25 * emotional + 0.20 * identity + 0.20 * context, 4)


def deliberate(state: State, request: Request) -> Choice:
    proposal = propose(state, request)
    addressed = address(state, request, answers_question=proposal.answers_question)
    meant, readiness = addressed.probability, state.affect.readiness
    identity = _IDENTITY_OF_FALLING_SHORT if proposal.falls_short else _IDENTITY_OF_HELPING
    scores = [
        Score(Action.WAIT, utility(1 - meant, 1 - readiness, _IDENTITY_OF_SILENCE, 1 - meant)),
        Score(proposal.action, utility(meant, readiness, identity, meant)),
    ]
    return Choice(proposal, addressed, sorted(scores, key=lambda score: -score.utility))
