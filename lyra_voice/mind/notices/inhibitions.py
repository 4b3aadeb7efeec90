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

_SPEAKING = Inhibition(Kind.BAD_TIMING, "Lyra is speaking or ringing.", 0.8)
_VOICE = Inhibition(Kind.BAD_TIMING, "Someone is speaking.", 0.7)
_TALK = Inhibition(Kind.BAD_TIMING, "People are talking.", 0.7)
_JUST_SPOKE = Inhibition(Kind.BAD_TIMING, "Lyra has only just spoken.", 0.55)
_WORKING = Inhibition(Kind.STILL_WORKING, "Lyra is in the middle of a request.", 0.7)
_UNCLEAR = Inhibition(Kind.UNCERTAINTY, "There was a sound that may be talk.", 0.55)
_NIGHT = Inhibition(Kind.RESPECT_SILENCE, "These are the quiet hours.", 1.0)
_HUSHED = Inhibition(Kind.RESPECT_SILENCE, "Lyra was asked to be quiet.", 1.0)
_INAUDIBLE = Inhibition(Kind.RESPECT_SILENCE, "The volume is at 0.", 1.0)
VOICELESS = Inhibition(Kind.BAD_TIMING, "Lyra cannot speak at the moment.", 1.0)
_TOO_OFTEN = tuple(
    (count, Inhibition(Kind.TOO_OFTEN, f"Lyra has spoken up {count} times in 5 minutes.", strength))
    for count, strength in ((15, 0.55), (10, 0.35), (6, 0.15))
)
OFFERED = Inhibition(Kind.REDUNDANCY, "Lyra has said that it can be asked for.", 1.0)
STOPPED = Inhibition(Kind.RESPECT_SILENCE, "Lyra was told to stop.", 1.0)
CUT_OFF = Inhibition(Kind.TOO_OFTEN, "It could not be finished in three tries.", 1.0)


def shelve(notice: Notice, why: Inhibition) -> Notice:
    return replace(notice, shelved=why, fate=Fate.SILENCED, reason=why.reason)


def situation(state: State) -> tuple[Inhibition, ...]:
    """Those that hold for any notice."""
    return tuple(filter(None, (_timing(state), silence(state), _frequency(state))))


def against(state: State, notice: Notice) -> Iterator[Inhibition]:
    if notice.drive is DriveType.ACKNOWLEDGEMENT:  # someone is waiting for it
        yield from (held for held in state.notices.situation if held in (_SPEAKING, _VOICE))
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
    reason = f"Notices from {notice.sender} keep being dismissed."
    return Inhibition(Kind.LOW_VALUE, reason, min(3 * (_GOOD_STANDING - standing), 1))


def is_mid_turn(state: State) -> bool:
    return _timing(state) in (_SPEAKING, _VOICE, _WORKING)


def ends(state: State) -> Iterator[float]:
    """The moments at which time alone may end one."""
    notices, now, pause = state.notices, state.now.elapsed, state.config.notices.pause_seconds
    yield from (notices.talk_at + pause, notices.sound_at + pause)
    yield from (notices.breath_until, state.attention.summoned_until)
    yield from (now + quiet.hush_left(state), now + quiet.night_left(state))
    yield from (moment + OFTEN_SECONDS for moment in notices.spoke_up_at)


def _timing(state: State) -> Inhibition | None:
    """Only the strongest, since these are one obstacle seen from several sides."""
    notices, now, pause = state.notices, state.now.elapsed, state.config.notices.pause_seconds
    if state.floor.reply or state.floor.cancelled or state.timekeeping.ring:
        return _SPEAKING
    if state.attention.utterances:
        return _VOICE
    if (
        state.dialogue.question
        or state.turn.intention
        or state.turn.work
        or now < state.attention.summoned_until
    ):
        return _WORKING
    if now < notices.talk_at + pause:
        return _TALK
    if now < notices.sound_at + pause:
        return _UNCLEAR
    return _JUST_SPOKE if now < notices.breath_until else None


def silence(state: State) -> Inhibition | None:
    if state.config.quiet.covers(state.now.wall.time()):
        return _NIGHT
    if quiet.hush_left(state):
        return _HUSHED
    if state.notices.ailing.voiceless:
        return VOICELESS
    return None if floor.phrase(state, ()).volume else _INAUDIBLE


def _frequency(state: State) -> Inhibition | None:
    now = state.now.elapsed
    lately = sum(now < moment + OFTEN_SECONDS for moment in state.notices.spoke_up_at)
    return next((inhibition for count, inhibition in _TOO_OFTEN if lately >= count), None)
