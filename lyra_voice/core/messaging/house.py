"""What the mind is told of the other rooms."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lyra_voice.core.clock import NEVER
from lyra_voice.core.stored.timers import Timer


@dataclass(frozen=True)
class House:
    """The mind's part."""

    timers: Mapping[str, tuple[Timer, ...]] = field(default_factory=dict)
    """By room, with ids below 0. Those that have `rung` are ringing."""
    yielded_at: float = NEVER


@dataclass(frozen=True)
class Yielded:
    """In place of a final `Heard`: the sentence is another room's to answer, or that room's own."""

    room: str
    own_voice: bool


@dataclass(frozen=True)
class TimersElsewhere:
    timers: Mapping[str, tuple[Timer, ...]]


@dataclass(frozen=True)
class Followed:
    """A reminder that rang in vain in another room is stored here now."""

    reminder: Timer


HouseEvent = Yielded | TimersElsewhere | Followed
