"""Muting the microphone."""

from lyra_voice.skill import (
    Act,
    Locale,
    Plan,
    Request,
    Skill,
    Trait,
    World,
    mentions,
    muting,
    refusing,
    schedule,
)

_A_WHILE = 1800  # seconds


def mute(request: Request, world: World) -> Plan:
    if schedule.is_put_off(request, world.locale):
        return refusing("time.only_from_now")
    if request.seconds or not request.when:
        record, announcement = muting(world.now, request.seconds or _a_while(request, world.locale))
        return Plan(say=(announcement,), keep=(record,))
    now = world.now.wall
    if isinstance(end := schedule.end_of_pause(request, now, world.locale), Plan):
        return end
    record, _ = muting(world.now, end.timestamp() - now.timestamp())
    until = schedule.occasion_at(end, world)
    return Plan(say=(Act("listening.muted_until", {"until": until}),), keep=(record,))


def _a_while(request: Request, locale: Locale) -> int | None:
    """A muted Lyra cannot be told to listen again, so "for a bit" must come to an end."""
    return _A_WHILE if mentions(request.words, "a_while", locale) else None


_APART = Trait.RESERVED | Trait.NO_TOPIC | Trait.NEVER_DICTATED
SKILL = Skill({"listening.mute": mute}, traits=Trait.MUTES | Trait.IRREVERSIBLE | _APART)
