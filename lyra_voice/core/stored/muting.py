"""A muted microphone is stored, so that a restart does not open it."""

from lyra_voice.core.clock import Moment
from lyra_voice.core.meaning import Act
from lyra_voice.core.stored.records import Record

MUTE = "mute"


def muting(now: Moment, seconds: float | None) -> tuple[Record, Act]:
    if not seconds:
        return Record(MUTE, "", {}), Act("listening.muted")
    fields = {"until": now.wall.timestamp() + seconds, "seconds": seconds}
    return Record(MUTE, "", fields), Act("listening.muted_for", {"seconds": max(round(seconds), 1)})
