"""What holds Lyra back, read from the state of the mind.

Against drives of 0.4, 0.6 and 0.8 and a bar of 0.3, a strength of 0.15 holds a low notice, 0.35
a medium one, and 0.55 a high one, unless adrenaline has lowered the bar. None gets past 0.7.
"""

from collections.abc import Iterator
from dataclasses import replace

from lyra_voice.core.messaging.notices import Fate
from lyra_voice.mind import floor
from lyra_voice.mind.notices import ledger, quiet
from lyra_voice.mind.notices.pressure import DriveType, Inhibition
from lyra_voice.mind.notices.pressure import InhibitionType as Kind
from lyra_voice.mind.notices.state import Notice
from lyra_voice.mind.state import State

OFTEN_SECONDS = 300.0
_GOOD_STANDING = 0.37  # just under where one dismissal leaves a new sender

_TOO_OFTEN = ((15, 0.55), (10, 0.35), (6, 0.15))  # how many times, and the strength
_KNOWN = {
    "speaking": (Kind.BAD_TIMING, 0.8),
    "voice": (Kind.BAD_TIMING, 0.7),
    "talk": (Kind.BAD_TIMING, 0.7),
    "just_spoke": (Kind.BAD_TIMING, 0.55),
    "voiceless": (Kind.BAD_TIMING, 1.0),
    "working": (Kind.STILL_WORKING, 0.7),
    "unclear": (Kind.UNCERTAINTY, 0.55),
    "night": (Kind.RESPECT_SILENCE, 1.0),
    "hushed": (Kind.RESPECT_SILENCE, 1.0),
    "inaudible": (Kind.RESPECT_SILENCE, 1.0),
    "stopped": (Kind.RESPECT_SILENCE, 1.0),
    "offered": (Kind.REDUNDANCY, 1.0),
    "cut_off": (Kind.TOO_OFTEN, 1.0),
}


def known(state: State, name: str) -> Inhibition:
    kind, strength = _KNOWN[name]
    return Inhibition(kind, state.locale["inhibitions"][name], strength)


def shelve(state: State, notice: Notice, name: str) -> Notice:
    why = known(state, name)
    return replace(notice, shelved=why, fate=Fate.SILENCED, reason=why.reason)


def situation(state: State) -> tuple[Inhibition, ...]:
    """Those that hold for any notice."""
    held = (known(state, name) for name in (_timing(state), silence(state)) if name)
    return (*held, *_frequency(state))


def against(state: State, notice: Notice) -> Iterator[Inhibition]:
    if notice.drive is DriveType.ACKNOWLEDGEMENT:  # someone is waiting for it
        if (name := _timing(state)) in ("speaking", "voice"):
            yield known(state, name)
        return
    yield from state.notices.situation
    if notice.shelved:
        yield notice.shelved
    if not notice.is_remark and (unwelcome := against_sender(state, notice)):
        yield unwelcome


def against_sender(state: State, notice: Notice) -> Inhibition | None:
    standing = ledger.dyad_with(state, notice.sender).standing(state.now.wall.timestamp())
    if standing >= _GOOD_STANDING:
        return None
    reason = state.locale["inhibitions"]["unwelcome"].format(sender=notice.sender)
    return Inhibition(Kind.LOW_VALUE, reason, min(3 * (_GOOD_STANDING - standing), 1))


def is_mid_turn(state: State) -> bool:
    return _timing(state) in ("speaking", "voice", "working")


def ends(state: State) -> Iterator[float]:
    """The moments at which time alone may end one."""
    notices, now, pause = state.notices, state.now.elapsed, state.config.notices.pause_seconds
    yield from (notices.talk_at + pause, notices.sound_at + pause)
    yield from (notices.breath_until, state.attention.summoned_until)
    yield from (now + quiet.hush_left(state), now + quiet.night_left(state))
    yield from (moment + OFTEN_SECONDS for moment in notices.spoke_up_at)


def _timing(state: State) -> str | None:
    """Only the strongest, since these are one obstacle seen from several sides."""
    notices, now, pause = state.notices, state.now.elapsed, state.config.notices.pause_seconds
    if state.floor.reply or state.floor.cancelled or state.timekeeping.ring:
        return "speaking"
    if state.attention.utterances:
        return "voice"
    if state.dialogue.question or state.turn.busy or now < state.attention.summoned_until:
        return "working"
    if now < notices.talk_at + pause:
        return "talk"
    if now < notices.sound_at + pause:
        return "unclear"
    return "just_spoke" if now < notices.breath_until else None


def silence(state: State) -> str | None:
    if state.config.quiet.covers(state.now.wall.time()):
        return "night"
    if quiet.hush_left(state):
        return "hushed"
    if state.notices.ailing.voiceless:
        return "voiceless"
    return None if floor.phrase(state, ()).volume else "inaudible"


def _frequency(state: State) -> Iterator[Inhibition]:
    now = state.now.elapsed
    lately = sum(now < moment + OFTEN_SECONDS for moment in state.notices.spoke_up_at)
    for count, strength in [limit for limit in _TOO_OFTEN if lately >= limit[0]][:1]:
        reason = state.locale["inhibitions"]["too_often"].format(count=count)
        yield Inhibition(Kind.TOO_OFTEN, reason, strength)
