"""What rings, and how the timers stand to the wall clock."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lyra_voice.core.clock import NEVER
from lyra_voice.core.stored.clock_trust import Trust
from lyra_voice.core.stored.timers import Timer


@dataclass(frozen=True)
class Ring:
    timers: tuple[Timer, ...]
    began: float
    next_at: float
    rounds: int = 0


@dataclass(slots=True)
class Timekeeping:
    ring: Ring | None = None
    origin: float = 0.0
    """`now.origin`, as it was when the timers were last set against the wall clock."""
    deadlines: Mapping[int, float] = field(default_factory=dict)
    """In UTC, for the timers that an earlier run set."""
    trust: Trust | None = None
    doubted_from: int = 0
    """Timers with later ids were set by a clock that was doubted."""
    just_stopped: tuple[Timer, ...] = ()
    stopped_at: float = NEVER
    reminded_until: float = 0.0
    """Missed reminders have had every further try that fell before this."""
