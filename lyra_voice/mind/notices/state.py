"""What the communication loop remembers. Times are on the steady clock."""

import copy
import math
from dataclasses import dataclass, field
from functools import cached_property

from lyra_voice.core.meaning import Request
from lyra_voice.core.messaging.notices import Ailing, Fate, RoomsChanged
from lyra_voice.core.priority import Priority
from lyra_voice.mind.notices.decision import CommunicationDecisionLoop
from lyra_voice.mind.notices.pressure import DriveType, Inhibition, Urge
from lyra_voice.text.locale import Locale


@dataclass(frozen=True)
class Notice:
    """Something to say unprompted. A remark of Lyra's own has another drive, and no sender."""

    id: str
    sender: str
    text: str
    locale: Locale
    priority: Priority
    arrived: float
    expires: float
    drive: DriveType = DriveType.GOAL
    fate: Fate | None = None
    """None until it is first judged."""
    reason: str = ""
    shelved: Inhibition | None = None
    """Why it now waits only to be asked for."""
    attempts: int = 0
    """How often it was cut off."""
    missed: bool = False
    """It expired unheard, and nobody has been told of it since."""
    asks: Request | None = None
    """It is a question, and this is what the answer completes. It is not stored."""

    @property
    def critical(self) -> bool:
        return self.priority is Priority.CRITICAL

    @property
    def is_remark(self) -> bool:
        return self.drive is not DriveType.GOAL

    @property
    def urge(self) -> Urge:
        return Urge.of(self.text, self.priority, self.drive, self.id)

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """Only case and the stops after words do not count: a sign, a symbol and the order do."""
        return tuple(word.rstrip(".,;:!") for word in self.text.casefold().split())

    @cached_property
    def subject(self) -> frozenset[str]:
        return frozenset(self.locale.key_words(self.text))

    def overtakes(self, other: "Notice") -> bool:
        """It came later and seems to be about the same thing, so the other may be untrue by now."""
        shared = len(self.subject & other.subject)
        alike = shared > 0 and 2 * shared >= min(len(self.subject), len(other.subject))
        return alike and self.arrived > other.arrived and self.wording != other.wording


@dataclass(frozen=True)
class Reading:
    """One reply that reads notices out."""

    reply: int
    notices: tuple[Notice, ...]
    ends: tuple[int, ...]
    """How many of the reply's words it takes to finish each."""
    reason: str
    played: int = 0
    ended: float = math.inf

    @property
    def unplayed(self) -> tuple[Notice, ...]:
        return tuple(n for n, end in zip(self.notices, self.ends, strict=True) if end > self.played)


@dataclass
class Notices:
    """As with `State`, every step that changes it works on a copy."""

    loop: CommunicationDecisionLoop = field(default_factory=CommunicationDecisionLoop)
    storing: tuple[tuple[int, Notice], ...] = ()
    """With the turn of the `Store` that each waits for."""
    waiting: tuple[Notice, ...] = ()
    missed: tuple[Notice, ...] = ()
    readings: tuple[Reading, ...] = ()
    """Those whose closure is still to come."""
    last_reading: Reading | None = None
    """Until someone has reacted to it."""
    lately_spoken: tuple[tuple[float, Notice], ...] = ()
    spoke_up_at: tuple[float, ...] = ()
    stop_wanted: bool = False
    missed_wanted: bool = False
    """Both wait for the closure that tells how much was heard."""
    answer: int = 0
    """The latest reply that a person asked for."""
    just_answered: bool = False
    """So someone is there to be told what they missed."""

    situation: tuple[Inhibition, ...] = ()
    review_at: float = math.inf
    wake_at: float = math.inf
    talk_at: float = -math.inf
    sound_at: float = -math.inf
    breath_until: float = -math.inf

    ailing: Ailing = field(default_factory=Ailing)
    owned_up: bool = False
    """To being deaf."""
    rooms: RoomsChanged | None = None
    obeyed: Request | None = None
    question_open: bool = False
    reminders: frozenset[int] = frozenset()
    counted_reply: int = 0
    failures: int = 0
    """Replies in a row that were apologies."""
    apologised_at: float = -math.inf

    @property
    def urgent(self) -> bool:
        """A critical notice is being spoken."""
        return bool(self.readings) and self.readings[-1].notices[0].critical

    @property
    def unread(self) -> list[Notice]:
        """Those that wait, and are in no reading."""
        being_read = {notice.id for reading in self.readings for notice in reading.notices}
        return [notice for notice in self.waiting if notice.id not in being_read]

    def copy(self) -> "Notices":
        twin = copy.copy(self)
        twin.loop = copy.copy(self.loop)
        return twin
