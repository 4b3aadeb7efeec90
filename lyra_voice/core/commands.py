"""Everything that the mind can ask for."""

from dataclasses import dataclass
from enum import StrEnum

from lyra_voice.core.calls import Call
from lyra_voice.core.errors import DialogueError
from lyra_voice.core.media import Order
from lyra_voice.core.reports import Report
from lyra_voice.core.stored.conversation import Summary, Turn
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.timers import Timer


class Tone(StrEnum):
    CHIME = "chime"
    RING = "ring"
    CUE = "cue"


@dataclass(frozen=True)
class Speech:
    """Words, and how to deliver them."""

    text: str
    rate: float
    volume: float
    tone: Tone | None = None
    """Sounded before the words."""
    liveliness: float = 1.0
    """Scales how much the pitch and the rhythm vary."""
    passages: tuple[tuple[str, int, int], ...] = ()
    """A name, a first word and an end. If the speaker has a recording of that name, it is used."""


@dataclass(frozen=True)
class Prepare:
    """This may be wanted soon. Nothing is played."""

    speech: Speech


@dataclass(frozen=True)
class Speak:
    """Answered by one `ReplyEnded`."""

    reply: int
    speech: Speech
    more_to_come: bool = False


@dataclass(frozen=True)
class Extend:
    """More sentences, or none, for a reply that was begun with `more_to_come`."""

    reply: int
    text: str
    more_to_come: bool


@dataclass(frozen=True)
class Sound:
    """A tone that is no reply. It is dropped if a reply is playing."""

    tone: Tone
    volume: float


@dataclass(frozen=True)
class Pause:
    reply: int


@dataclass(frozen=True)
class Resume:
    reply: int


@dataclass(frozen=True)
class Cancel:
    reply: int


@dataclass(frozen=True)
class Store:
    """One transaction, answered by `Stored` unless `turn` is None."""

    turn: int | None
    save: tuple[Timer, ...] = ()
    delete: tuple[int, ...] = ()
    keep: tuple[Record, ...] = ()
    drop: tuple[Record, ...] = ()
    erase: Erasure | None = None
    """From the log. `Forgotten` then comes before `Stored`."""


@dataclass(frozen=True)
class Log:
    """For the history. It is written when no reply is waiting for the disk."""

    conversation: Summary | None = None
    turn: Turn | None = None


@dataclass(frozen=True)
class Discard:
    """A reply that held forgotten words has ended, and no cache may keep it."""


@dataclass(frozen=True)
class Fault:
    error: DialogueError


@dataclass(frozen=True)
class BeginCall:
    """Answered by any number of `Streamed`, and then by one `Returned`."""

    turn: int
    call: Call


@dataclass(frozen=True)
class AbandonCall:
    turn: int


class Errand:
    """A command for whichever part has registered its type with the conductor."""


@dataclass(frozen=True)
class Interpret(Errand):
    """A routine's words. Answered by `Prompted`."""

    sentence: str


@dataclass(frozen=True)
class Perform(Errand):
    """For the player, which answers with `DeckChanged` if that changes anything."""

    order: Order


SpeakerCommand = Prepare | Sound | Speak | Extend | Pause | Resume | Cancel
Command = SpeakerCommand | Store | Log | Discard | Fault | BeginCall | AbandonCall | Report | Errand
