"""Notices, and the events that only the communication loop reacts to."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from lyra_voice.core.messaging.messages import Message
from lyra_voice.core.priority import Priority
from lyra_voice.core.stored.records import Record

NOTICE_KIND = "notice"
QUIET_KIND = "quiet"
"""Of the record of a "be quiet", which lasts from `since` to `until`, in seconds since 1970."""
_STEP_BACK = 3600


class Fate(StrEnum):
    """A notice's outcome. One that is deferred or silenced may still be waiting."""

    SPOKEN = "spoken"
    DEFERRED = "deferred"
    SILENCED = "silenced"
    EXPIRED = "expired"
    DUPLICATE = "duplicate"


class Delivery(StrEnum):
    """What another room made of a message."""

    TAKEN = "taken"
    HELD = "held"
    REFUSED = "refused"
    UNANSWERED = "unanswered"


def quiet_until(records: Iterable[Record], now: float) -> float:
    """One that has not begun was dated by a clock that was ahead, and might last for years."""
    begun = (each for each in records if each.fields.get("since", 0) < now + _STEP_BACK)
    return max([now, *(float(each.fields["until"]) for each in begun)])


def words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", text.casefold()))


class NoticeEvent:
    """Only the communication loop reacts to these."""


@dataclass(frozen=True)
class NoticeArrived(NoticeEvent):
    message: Message

    @property
    def critical(self) -> bool:
        return self.message.priority is Priority.CRITICAL


@dataclass(frozen=True)
class Played(NoticeEvent):
    """So many of a reply's words have left the loudspeaker."""

    reply: int
    words: int


@dataclass(frozen=True)
class LastVoice(NoticeEvent):
    """Follows a final transcript, which on a slow machine comes long after the voice."""

    seconds_ago: float


@dataclass(frozen=True)
class Ailing(NoticeEvent):
    deaf: bool = False
    """For so long that the household should be told."""
    voiceless: bool = False


@dataclass(frozen=True)
class RoomsChanged(NoticeEvent):
    here: str
    others: tuple[str, ...]
    connected: bool


@dataclass(frozen=True)
class Told(NoticeEvent):
    """The result of a `Tell` errand, for each room."""

    deliveries: tuple[tuple[str, Delivery], ...]
