"""Weighs drive against inhibition. It reads no clock: `now` is in seconds, from any origin."""

import math
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from typing import Any

from lyra_voice.config.locale import LocaleSection
from lyra_voice.locale.loading import load_locale
from lyra_voice.mind.notices.pressure import (
    CommunicationDriveSystem,
    CommunicationInhibitionSystem,
    Urge,
)

_WORTH_DEFERRING = 0.3
_ATTEMPTS = 3
_QUEUE = 10
_HISTORY = 100
_RECEPTION_STEP, _MOST_RELUCTANCE, _MOST_EAGERNESS = 0.04, 0.12, 0.04
_RECEPTION_HALF_LIFE = 1800.0


class CommunicationDecision(StrEnum):
    SPEAK = "SPEAK"
    SILENCE = "SILENCE"
    DEFER = "DEFER"


@dataclass(frozen=True)
class DecisionResult:
    decision: CommunicationDecision
    reason: str
    confidence: float
    """0.5 on a threshold, and 1 far from any."""
    drive_level: float
    inhibition_level: float
    net_pressure: float
    urge: Urge | None
    defer_until: float | None
    timestamp: float


@dataclass(frozen=True)
class DeferredCommunication:
    urge: Urge
    reason: str
    deferred_at: float
    defer_until: float
    attempts: int = 0
    """How often it has come due and been held back again."""
    expires_at: float = math.inf


@dataclass
class CommunicationDecisionLoop:
    """Its methods replace fields and never change them, so `copy.copy` gives a loop of its own."""

    drives: CommunicationDriveSystem = field(default_factory=CommunicationDriveSystem)
    inhibitions: CommunicationInhibitionSystem = field(
        default_factory=CommunicationInhibitionSystem
    )
    _: KW_ONLY
    speak_threshold: float = 0.3
    silence_threshold: float = -0.2
    defer_seconds: float = 30.0
    language: str = LocaleSection().language
    """Of its reasons."""
    deferred: tuple[DeferredCommunication, ...] = field(default=(), init=False)
    history: tuple[DecisionResult, ...] = field(default=(), init=False, repr=False)
    _reluctance: float = field(default=0.0, init=False, repr=False)
    _received_at: float = field(default=0.0, init=False, repr=False)

    def evaluate(self, now: float, *, shift: float = 0.0) -> DecisionResult:
        """Decides, and keeps the result in the history. `shift` raises the bar for this once."""
        urge, obstacle = self.drives.strongest, self.inhibitions.strongest
        critical = urge is not None and urge.critical
        drive, inhibition = self.drives.total, 0.0 if critical else self.inhibitions.total
        net, bar = round(drive - inhibition, 6), round(self.threshold(now) + shift, 6)
        words = load_locale(self.language)["verdicts"]
        reason = obstacle.reason if obstacle else words["weak"]
        decision, margin = CommunicationDecision.SILENCE, bar - net
        if urge is None:
            reason, margin = words["nothing"], 1.0
        elif critical:
            decision, reason, margin = CommunicationDecision.SPEAK, words["critical"], 1.0
        elif net > bar:
            decision, margin = CommunicationDecision.SPEAK, net - bar
            reason = words["outweighs"].format(reason=reason) if obstacle else words["unopposed"]
        elif net >= self.silence_threshold and min(drive, inhibition) > _WORTH_DEFERRING:
            decision = CommunicationDecision.DEFER
            margin = min(margin, net - self.silence_threshold)
        until = now + self.defer_seconds if decision is CommunicationDecision.DEFER else None
        confidence = round(min(0.5 + margin, 1.0), 3)
        result = DecisionResult(
            decision, reason, confidence, drive, inhibition, net, urge, until, now
        )
        self.history = (*self.history[1 - _HISTORY :], result)
        return result

    def defer_communication(
        self, urge: Urge, reason: str, now: float, *, expires_at: float = math.inf
    ) -> DeferredCommunication | None:
        """Queues the urge, strongest first. Returns the one that no longer fits, if any."""
        self.withdraw(urge)
        new = DeferredCommunication(urge, reason, now, now + self.defer_seconds, 0, expires_at)
        live = (item for item in (*self.deferred, new) if now < item.expires_at)
        queue = sorted(live, key=lambda item: -item.urge.weight)
        self.deferred = tuple(queue[:_QUEUE])
        return queue[_QUEUE] if len(queue) > _QUEUE else None

    def check_deferred_queue(self, now: float) -> DeferredCommunication | None:
        """Releases the strongest urge that is due and now outweighs the inhibitions.

        One that is due and does not is deferred again. After three attempts, or when it has
        expired, it leaves the queue.
        """
        bar, inhibition = round(self.threshold(now), 6), self.inhibitions.total
        released, kept = None, []
        for item in self.deferred:
            free = item.urge.critical or round(item.urge.weight - inhibition, 6) > bar
            if now >= item.expires_at:
                continue
            if now < item.defer_until or (free and released):
                kept.append(item)
            elif free:
                released = item
            elif (attempts := item.attempts + 1) < _ATTEMPTS:
                kept.append(replace(item, attempts=attempts, defer_until=now + self.defer_seconds))
        self.deferred = tuple(kept)
        return released

    def withdraw(self, urge: Urge) -> None:
        self.deferred = tuple(item for item in self.deferred if item.urge != urge)

    def note_reception(self, now: float, *, welcome: bool) -> None:
        """A remark that was dismissed raises the bar for a while, and a welcome one lowers it."""
        moved = self._faded_reluctance(now) + (-_RECEPTION_STEP if welcome else _RECEPTION_STEP)
        self._reluctance = min(max(moved, -_MOST_EAGERNESS), _MOST_RELUCTANCE)
        self._received_at = now

    def threshold(self, now: float) -> float:
        """The net pressure above which it speaks."""
        return self.speak_threshold + self._faded_reluctance(now)

    def get_decision_summary(self) -> dict[str, Any]:
        """Of the last 100 decisions."""
        decisions = [result.decision for result in self.history]
        last = self.history[-1] if self.history else None
        return {
            "decisions": {str(kind): decisions.count(kind) for kind in CommunicationDecision},
            "deferred": len(self.deferred),
            "speak_threshold": round(self.threshold(last.timestamp if last else 0), 3),
            "silence_threshold": self.silence_threshold,
            "last_decision": str(last.decision) if last else None,
            "last_reason": last.reason if last else None,
        }

    def _faded_reluctance(self, now: float) -> float:
        kept: float = 0.5 ** (max(now - self._received_at, 0) / _RECEPTION_HALF_LIFE)
        return self._reluctance * kept
