"""What to do about a passage: the sensors, the gate and the bandit."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

_GATE = 0.085
_RATE = 0.05
_EXPLORATION = 0.0007  # what an action that brings nothing is taken to bring
_WORTH_A_ROUND = 16  # words or ideas


class Action(StrEnum):
    MEMORY_OP = "MEMORY_OP"
    SASS = "SASS"
    VERIFY = "VERIFY"


_FIRST_HOPES: dict[str, float] = {Action.MEMORY_OP: 0.05, Action.SASS: 0.1, Action.VERIFY: 0.02}


@dataclass(frozen=True)
class Senses:
    new: float
    """NEW: the share of token pairs that were never seen."""
    uncertainty: float
    """The model's surprisal, as a share of the entropy of the token counts."""

    @property
    def worth_a_step(self) -> bool:
        return self.uncertainty * self.new > _GATE


def aim(stems: Collection[str], goals: Collection[str]) -> float:
    """AIM: the share of a turn's key words that are among those of the household's open goals."""
    return sum(stem in goals for stem in stems) / max(len(stems), 1)


@dataclass
class Bandit:
    values: dict[str, float] = field(default_factory=_FIRST_HOPES.copy)
    """The fall in surprisal, in bits a character, that each action has been bringing."""

    def choose(
        self, senses: Senses, waiting: Mapping[Action, int], random: np.random.Generator
    ) -> Action:
        """In proportion to their values, since the table and the weights need each other.

        Work on the table keeps and a training step does not, so while the gate is open the
        table waits until it has a round's worth.
        """
        allowed = list(waiting)
        if senses.worth_a_step:
            allowed = [Action.SASS, *(a for a in waiting if waiting[a] >= _WORTH_A_ROUND)]
        weights = np.array([max(self.values[action], 0) + _EXPLORATION for action in allowed])
        return allowed[int(random.choice(len(allowed), p=weights / weights.sum()))]

    def reward(self, action: Action, fall: float) -> None:
        self.values[action] += _RATE * (fall - self.values[action])
