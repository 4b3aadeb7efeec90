"""Appraisal, and the pleasure, arousal and dominance that it moves.

An event is scored on six dimensions, after Ortony, Clore and Collins and after Lazarus. The
scores come from what happened and never from the present mood, or the mood would feed itself.
"""

from dataclasses import dataclass

_HALF_LIFE = 120.0


@dataclass(frozen=True)
class Appraisal:
    relevance: float = 0.0
    novelty: float = 0.0
    goal: float = 0.0
    """From -1, a goal was thwarted, to 1."""
    agency: float = 0.0
    """From -1, it was done to Lyra, to 1, Lyra did it."""
    norm: float = 0.0
    relationship: float = 0.0


DONE = Appraisal(relevance=0.4, goal=0.4, agency=1.0, norm=0.5, relationship=0.2)
THANKED = Appraisal(relevance=0.6, novelty=0.3, goal=1.0, agency=0.5, norm=1.0, relationship=1.0)
CUT_OFF = Appraisal(0.8, novelty=0.4, goal=-1.0, agency=-1.0, norm=-0.5, relationship=-0.5)
FELL_SHORT = Appraisal(0.8, novelty=0.4, goal=-1.0, agency=-0.5, norm=-0.5, relationship=-0.5)
CORRECTED = Appraisal(0.8, novelty=0.4, goal=-0.7, agency=-1.0, norm=-1.0, relationship=-0.2)
INTRUDED = Appraisal(0.8, novelty=0.6, goal=-1.0, agency=-0.5, norm=-1.0, relationship=-1.0)
SCOLDED = Appraisal(0.8, novelty=0.4, goal=-1.0, norm=-0.5, relationship=-1.0)
STARTLED = Appraisal(relevance=1.0, novelty=1.0, agency=-0.5)


@dataclass(frozen=True)
class Affect:
    pleasure: float = 0.0
    arousal: float = 0.0
    dominance: float = 0.0

    def after(self, event: Appraisal) -> "Affect":
        return Affect(
            0.7 * self.pleasure + 0.3 * (0.6 * event.goal + 0.4 * event.relationship),
            0.5 * self.arousal + 0.5 * (0.6 * event.novelty + 0.4 * event.relevance),
            0.8 * self.dominance + 0.2 * (0.6 * event.agency + 0.4 * event.norm),
        )

    def decayed(self, seconds: float) -> "Affect":
        kept = 0.5 ** (max(seconds, 0) / _HALF_LIFE)
        return Affect(self.pleasure * kept, self.arousal * kept, self.dominance * kept)

    @property
    def brief(self) -> bool:
        """After being cut off or falling short more than once, Lyra uses fewer words."""
        return self.pleasure < -0.2

    @property
    def roused(self) -> bool:
        """By a quick run of different requests, or by a surprise."""
        return self.arousal > 0.45

    @property
    def doubt(self) -> float:
        """From 0 to 1: how ready Lyra is to check what it heard."""
        return max(-self.dominance, 0)

    @property
    def readiness(self) -> float:
        """From 0 to 1: how well speaking up suits the mood."""
        return 0.5 + 0.2 * (self.pleasure + self.dominance)
