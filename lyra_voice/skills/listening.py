"""Muting the microphone."""

from lyra_voice.core.clock import Moment
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.records import Record
from lyra_voice.skills.plan import Plan, World

MUTE = "mute"
_DAY = 86_400


def muting(now: Moment, seconds: float | None) -> tuple[Record, Act]:
    """It is stored, so that a restart does not open the microphone."""
    if not seconds:
        return Record(MUTE, "", {}), Act("listening.muted")
    fields = {"until": now.wall.timestamp() + seconds, "seconds": seconds}
    return Record(MUTE, "", fields), Act("listening.muted_for", {"seconds": max(round(seconds), 1)})


def mute(request: Request, world: World) -> Plan:
    seconds = request.seconds
    if (when := request.when) and when.time:
        now = world.now.wall
        ahead = (when.time.hour - now.hour) * 3600 + (when.time.minute - now.minute) * 60
        seconds = ahead % (_DAY // 2 if when.either_half else _DAY)
    record, announcement = muting(world.now, seconds)
    return Plan(say=(announcement,), keep=(record,))


INTENTS = {"listening.mute": mute}
