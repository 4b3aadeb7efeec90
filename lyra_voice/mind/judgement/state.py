"""What judgement remembers between turns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from lyra_voice.core.meaning import Request
from lyra_voice.core.reports import Action, Directive
from lyra_voice.mind.judgement.calibration import Calibration

STOPS = ("control.stop", "control.wait")
HORMONES = ("adrenaline", "dopamine", "cortisol")
_HALF_LIVES = {"adrenaline": 120.0, "dopamine": 90.0, "cortisol": 4500.0, "company": 20.0}


class Situation(StrEnum):
    NAMED = "named"
    FOLLOW_UP = "follow-up"
    UNNAMED = "unnamed"


@dataclass(frozen=True)
class Beliefs:
    """What Lyra takes to be so about one sentence."""

    situation: Situation
    meant: float
    """The probability that it was meant for Lyra."""
    reason: str
    """The weightiest evidence, as a key of `[reasons]` in `judgement.toml`."""
    unfinished: bool = False
    evidence: Mapping[str, float] = field(default_factory=dict)
    """The log-odds that were added up, if any were."""


@dataclass(frozen=True)
class Episode:
    """A decision, held until what the person does next shows how good it was. Never stored."""

    at: float
    """When it was made, or when its reply ended."""
    request: Request
    beliefs: Beliefs
    goal: str
    action: Action
    """After WAIT, the response that lost."""
    directive: Directive
    reason: str
    invites_follow_up: bool = True
    misheard: bool = False
    """It was not acted on, because the words were in doubt."""
    settled: bool = False


@dataclass(frozen=True)
class Judgement:
    adrenaline: float = 0.0
    dopamine: float = 0.0
    cortisol: float = 0.0
    company: float = 0.0
    """From 0 to 1: how much people have been talking among themselves."""
    decayed_at: float = 0.0

    utilities: Mapping[str, float] = field(default_factory=dict)
    calibration: Calibration = field(default_factory=Calibration)
    acted: Episode | None = None
    ignored: Episode | None = None
    run: int = 0
    """How many open questions in a row were answered without the name."""

    decisions: tuple[Mapping[str, Any], ...] = ()
    """For `lyra why`. They hold no words."""
    store_at: float = math.inf
    stores_spent_until: float = -math.inf

    def decayed(self, seconds: float) -> "Judgement":
        levels: dict[str, Any] = {
            name: getattr(self, name) * 0.5 ** (max(seconds, 0) / half_life)
            for name, half_life in _HALF_LIVES.items()
        }
        return replace(self, **levels)

    def raised(self, name: str, share: float) -> "Judgement":
        """Moves a level this share of the way to 1."""
        level = getattr(self, name)
        return replace(self, **{name: level + min(share, 1) * (1 - level)})

    def learned(self, goal: str, action: Action, situation: Situation) -> float:
        return self.utilities.get(f"{goal} {action} {situation}", 0.0)

    def taught(self, episode: Episode, action: Action, reward: float, rate: float) -> "Judgement":
        """The utility learning of ACT-R. U stays within the rewards' range."""
        goal, situation = episode.goal, episode.beliefs.situation
        old = self.learned(goal, action, situation)
        new = {f"{goal} {action} {situation}": old + rate * (reward - old)}
        return replace(self, utilities={**self.utilities, **new})
