"""The two sides of the decision to speak unprompted: what urges Lyra to, and what holds it back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from lyra_voice.core.priority import Priority

_INTENSITY = {Priority.LOW: 0.4, Priority.MEDIUM: 0.6, Priority.HIGH: 0.8, Priority.CRITICAL: 1.0}


class DriveType(StrEnum):
    GOAL = "goal"
    INSIGHT = "insight"
    QUESTION = "question"
    EMOTIONAL = "emotional"
    SOCIAL = "social"
    ACKNOWLEDGEMENT = "acknowledgement"


class InhibitionType(StrEnum):
    LOW_VALUE = "low_value"
    BAD_TIMING = "bad_timing"
    REDUNDANCY = "redundancy"
    RESPECT_SILENCE = "respect_silence"
    STILL_WORKING = "still_working"
    UNCERTAINTY = "uncertainty"
    TOO_OFTEN = "too_often"


@dataclass(frozen=True)
class Urge:
    """A reason to speak. Its intensity and its priority lie between 0 and 1."""

    drive: DriveType
    content: str
    intensity: float
    priority: float = 1.0
    critical: bool = False
    """It meets no inhibition."""
    id: str = ""

    @classmethod
    def of(
        cls, content: str, priority: Priority, drive: DriveType = DriveType.GOAL, id: str = ""
    ) -> "Urge":
        """The urge to speak a notice of this priority."""
        critical = priority is Priority.CRITICAL
        return cls(drive, content, _INTENSITY[priority], critical=critical, id=id)

    @property
    def weight(self) -> float:
        return self.intensity * self.priority


@dataclass(frozen=True)
class Inhibition:
    """A reason not to. Its strength and its priority lie between 0 and 1."""

    kind: InhibitionType
    reason: str
    strength: float
    priority: float = 1.0

    @property
    def weight(self) -> float:
        return self.strength * self.priority


@dataclass
class CommunicationDriveSystem:
    """The urges that are felt now."""

    urges: Sequence[Urge] = ()

    def add(self, urge: Urge) -> None:
        self.urges = (*self.urges, urge)

    def clear(self) -> None:
        self.urges = ()

    @property
    def strongest(self) -> Urge | None:
        return max(self.urges, key=lambda urge: (urge.critical, urge.weight), default=None)

    @property
    def total(self) -> float:
        return _total(urge.weight for urge in self.urges)


@dataclass
class CommunicationInhibitionSystem:
    """The inhibitions that hold now."""

    inhibitions: Sequence[Inhibition] = ()

    def add(self, inhibition: Inhibition) -> None:
        self.inhibitions = (*self.inhibitions, inhibition)

    def clear(self) -> None:
        self.inhibitions = ()

    @property
    def strongest(self) -> Inhibition | None:
        return max(self.inhibitions, key=lambda inhibition: inhibition.weight, default=None)

    @property
    def total(self) -> float:
        return _total(inhibition.weight for inhibition in self.inhibitions)


def _total(weights: Iterable[float]) -> float:
    """The strongest counts in full, the second by half, the third by a third."""
    ranked = enumerate(sorted(weights, reverse=True), 1)
    return round(min(sum(weight / rank for rank, weight in ranked), 1.0), 6)
