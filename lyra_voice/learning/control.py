"""What to do about a passage: the sensors, the gate and the bandit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from lyra_voice.core.vocabulary import key_words

_GATE = 0.085
_RATE = 0.05
_EXPLORATION = 0.3


class Action(StrEnum):
    MEMORY_OP = "MEMORY_OP"
    SASS = "SASS"
    VERIFY = "VERIFY"


@dataclass(frozen=True)
class Senses:
    new: float
    """NEW: the share of token pairs that were never seen."""
    uncertainty: float
    """The model's surprisal, as a share of the entropy of the token counts."""

    @property
    def worth_a_step(self) -> bool:
        return self.uncertainty * self.new > _GATE


def aim(text: str, goals: Collection[str]) -> float:
    """AIM: the share of its key words that are among those of the household's open goals."""
    stems = key_words(text)
    return sum(stem in goals for stem in stems) / max(len(stems), 1)


@dataclass
class Bandit:
    values: dict[str, float] = field(default_factory=lambda: dict.fromkeys(Action, 0.01))
    """The fall in surprisal, in bits a character, that each action has been bringing."""

    def choose(self, senses: Senses, random: np.random.Generator) -> Action:
        allowed: Sequence[Action] = [a for a in Action if a != Action.SASS or senses.worth_a_step]
        if random.random() < _EXPLORATION:
            return allowed[int(random.integers(len(allowed)))]
        return max(allowed, key=self.values.__getitem__)

    def reward(self, action: Action, fall: float) -> None:
        self.values[action] += _RATE * (fall - self.values[action])
