"""Everything that can happen to the mind."""

from dataclasses import dataclass
from enum import StrEnum

from lyra_voice.core.calls import Outcome
from lyra_voice.core.clock import Moment
from lyra_voice.core.errors import DialogueError
from lyra_voice.core.meaning import Request
from lyra_voice.core.media import MediaEvent
from lyra_voice.core.messaging.notices import NoticeEvent
from lyra_voice.core.stored.clock_trust import Trust
from lyra_voice.core.stored.conversation import Summary
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.timers import Timer


@dataclass(frozen=True)
class Tick:
    now: Moment


@dataclass(frozen=True)
class Resumed:
    """The first event: where an earlier run left off."""

    conversations: tuple[Summary, ...]
    conversation: Summary | None
    """The one that is to go on."""
    context: str | None
    trust: Trust | None


@dataclass(frozen=True)
class Expired:
    """The store has deleted what was too old, or has dated it anew."""

    edits: Edits
    conversations: tuple[Summary, ...]
    """What is left of them."""


@dataclass(frozen=True)
class Edited:
    """The store was changed by hand, outside any turn."""

    edits: Edits


@dataclass(frozen=True)
class Restored:
    """The timers and records that the store holds."""

    timers: tuple[Timer, ...]
    records: tuple[Record, ...] = ()


@dataclass(frozen=True)
class Forgotten:
    """The store has been cleared of something. `Restored` follows if records were among it."""

    erasure: Erasure
    conversations: tuple[Summary, ...] = ()
    """What is left of them."""


@dataclass(frozen=True)
class JudgementReset:
    """What was learned from people's reactions is to be dropped."""


@dataclass(frozen=True)
class StartedAfresh:
    """What comes next answers no question, and follows no misunderstanding."""


@dataclass(frozen=True)
class Closing:
    """The last event before a shutdown."""


@dataclass(frozen=True)
class Faulted:
    """A step of a turn raised an exception, and so changed nothing."""

    error: DialogueError
    heard: Request | None = None
    """The sentence that it could not decide on."""


@dataclass(frozen=True)
class SpeechBegan:
    """Always followed, in the end, by a final `Heard` or `EchoHeard`, or by `NothingHeard`."""


@dataclass(frozen=True)
class Voiceprint:
    """How the sentence in the next final `Heard` sounded. It is never stored or reported."""

    pitch: float
    """In hertz."""
    timbre: tuple[float, ...]
    level: float
    """In dB. With the timbre, it says how far away the speaker was."""
    seconds: float
    """How much speech these are from."""


@dataclass(frozen=True)
class Heard:
    request: Request
    final: bool
    played: str = ""
    """As much of the reply in progress as was heard before it."""


@dataclass(frozen=True)
class NothingHeard:
    """What began like speech held no words."""


@dataclass(frozen=True)
class EchoHeard:
    """What began like speech is Lyra's own voice, which the canceller has let through."""

    final: bool


@dataclass(frozen=True)
class Startled:
    """A sudden loud noise."""


@dataclass(frozen=True)
class Summoned:
    """By a wake word, a hotkey or a button."""


@dataclass(frozen=True)
class MuteSwitched:
    on: bool
    seconds: float | None = None


@dataclass(frozen=True)
class SayRequested:
    text: str


@dataclass(frozen=True)
class Prompted:
    """A routine is due. Nobody said it now, so there is nothing to judge."""

    request: Request


@dataclass(frozen=True)
class Stored:
    """The result of a `Store` command."""

    turn: int
    ok: bool


@dataclass(frozen=True)
class Streamed:
    """A sentence from a call that is still running."""

    turn: int
    sentence: str


@dataclass(frozen=True)
class Returned:
    """The result of a `BeginCall` command."""

    turn: int
    outcome: Outcome


class Status(StrEnum):
    COMPLETED = "COMPLETED"
    TRUNCATED = "TRUNCATED"
    CANCELLED = "CANCELLED"
    FAILED = "FAILED"


@dataclass(frozen=True)
class ReplyEnded:
    """The result of a `Speak` command."""

    reply: int
    status: Status
    played: str
    rest: str = ""
    """What is left to say, from the start of the clause that was cut."""


Event = (
    Tick
    | Resumed
    | Expired
    | Edited
    | Restored
    | Forgotten
    | JudgementReset
    | StartedAfresh
    | Closing
    | Faulted
    | SpeechBegan
    | Voiceprint
    | Heard
    | NothingHeard
    | EchoHeard
    | Startled
    | Summoned
    | MuteSwitched
    | SayRequested
    | Prompted
    | Stored
    | Streamed
    | Returned
    | ReplyEnded
    | NoticeEvent
    | MediaEvent
)
