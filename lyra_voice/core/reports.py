"""The events that Lyra publishes, one JSON object a line. Their names and fields are public."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, ClassVar

from lyra_voice.core.events import Status
from lyra_voice.core.media import Playing


class Action(StrEnum):
    SPEAK = "SPEAK"
    ASK = "ASK"
    WAIT = "WAIT"
    RETRIEVE = "RETRIEVE"
    REFLECT = "REFLECT"


class Directive(StrEnum):
    PROCEED = "PROCEED"
    HEDGE = "HEDGE"
    VERIFY = "VERIFY"
    ASK_CLARIFICATION = "ASK_CLARIFICATION"
    ABSTAIN = "ABSTAIN"


@dataclass(frozen=True)
class Report:
    event: ClassVar[str]

    def as_json(self, t: float) -> dict[str, Any]:
        return {"t": round(t, 3), "event": self.event, **asdict(self, dict_factory=_plain)}


def _plain(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: str(value) if isinstance(value, StrEnum) else value for name, value in fields}


@dataclass(frozen=True)
class Ready(Report):
    event = "ready"


@dataclass(frozen=True)
class Transcribed(Report):
    event = "heard"
    text: str
    final: bool
    stable: str
    """The opening words that are unlikely to change."""


@dataclass(frozen=True)
class Score:
    action: Action
    utility: float


@dataclass(frozen=True)
class Decided(Report):
    event = "decision"
    action: Action
    intent: str | None
    directive: Directive
    confidence: float
    candidates: list[Score]
    affect: dict[str, float]
    reason: str
    addressed: float
    """The probability that the sentence was meant for Lyra."""
    evidence: dict[str, float]
    """What that was added up from, in log-odds, the weightiest first. Empty for a plain case."""


@dataclass(frozen=True)
class Saying(Report):
    event = "say"
    text: str


@dataclass(frozen=True)
class Ducked(Report):
    event = "duck"
    sound: str = "voice"
    """Or "music"."""


@dataclass(frozen=True)
class Resumed(Report):
    event = "resume"
    sound: str = "voice"


@dataclass(frozen=True)
class NowPlaying(Report):
    event = "media"
    state: Playing
    title: str
    artist: str
    album: str


@dataclass(frozen=True)
class MusicVolume(Report):
    event = "music_volume"
    percent: int


@dataclass(frozen=True)
class Closed(Report):
    event = "closure"
    status: Status
    played: str


@dataclass(frozen=True)
class Rang(Report):
    event = "ring"
    kind: str
    label: str


@dataclass(frozen=True)
class Recovered(Report):
    event = "recovered"
    message: str


@dataclass(frozen=True)
class Reloaded(Report):
    event = "reloaded"


@dataclass(frozen=True)
class Failed(Report):
    event = "error"
    message: str
