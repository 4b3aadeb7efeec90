"""Muting the microphone."""

from lyra_voice.core.clock import Moment
from lyra_voice.core.meaning import Act, Request
from lyra_voice.core.records import Record
from lyra_voice.skills import schedule
from lyra_voice.skills.choosing import occasion_at
from lyra_voice.skills.plan import Plan, World, refusing

MUTE = "mute"


def muting(now: Moment, seconds: float | None) -> tuple[Record, Act]:
    """It is stored, so that a restart does not open the microphone."""
    if not seconds:
        return Record(MUTE, "", {}), Act("listening.muted")
    fields = {"until": now.wall.timestamp() + seconds, "seconds": seconds}
    return Record(MUTE, "", fields), Act("listening.muted_for", {"seconds": max(round(seconds), 1)})


def mute(request: Request, world: World) -> Plan:
    if request.seconds or not request.when:
        record, announcement = muting(world.now, request.seconds)
        return Plan(say=(announcement,), keep=(record,))
    now = world.now.wall
    if (end := schedule.end_of_pause(request, now)) is None:
        return refusing("time.passed")
    record, _ = muting(world.now, end.timestamp() - now.timestamp())
    until = occasion_at(end, world)
    return Plan(say=(Act("listening.muted_until", {"until": until}),), keep=(record,))


INTENTS = {"listening.mute": mute}
