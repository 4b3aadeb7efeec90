"""Timers going off: the ring, its end, and the news of one that nobody stopped."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from lyra_voice.core.commands import Command, Store, Tone
from lyra_voice.core.meaning import Act, Timer
from lyra_voice.core.reports import Rang
from lyra_voice.language.wording import timer_name
from lyra_voice.mind import floor
from lyra_voice.mind.state import Purpose, Ring, State

GAP = 3.0  # between rounds: room to say "stop"
_PATIENCE = 3.0  # how long a ring waits for a sentence to end, Lyra's or a person's
_ROUNDS_TO_FULL_VOLUME = 6


def tick(state: State) -> Iterator[Command]:
    now = state.now.elapsed
    if due := [timer for timer in state.running_timers if timer.due <= now]:
        yield from _go_off(state, due)
    ring = state.ring
    if ring is None or (state.reply and state.reply.purpose is Purpose.RING):
        return
    if now >= ring.began + state.config.ring.seconds and ring.rounds:
        state.ring = None
    elif now >= ring.next_at:
        impatient = now >= ring.next_at + _PATIENCE
        cuts_in = impatient and not ring.rounds
        if (cuts_in or not state.reply) and (impatient or not state.utterances):
            yield from _sound(state, ring)


def dismiss(state: State) -> Iterator[Command]:
    """A ring that has not sounded yet cannot be what the person meant to stop."""
    if (ring := state.ring) and ring.rounds:
        state.ring, state.just_stopped, state.stopped_at = None, ring.timers, state.now.elapsed
        yield from forget(state, [timer.id for timer in ring.timers])


def forget(state: State, ids: Collection[int]) -> Iterator[Command]:
    if ids:
        state.timers = tuple(timer for timer in state.timers if timer.id not in ids)
        yield Store(None, delete=tuple(ids))


def news_of(state: State, missed: Sequence[Timer]) -> Iterator[Act]:
    for timer in missed:
        ago = max(round(state.now.elapsed - timer.due), 1)
        step = 3600 if ago >= 3 * 3600 else 60 if ago >= 60 else 1
        yield Act("timer.missed", {"timer": timer, "ago": round(ago / step) * step})


def _go_off(state: State, due: Sequence[Timer]) -> Iterator[Command]:
    now = state.now.elapsed
    rung = tuple(replace(timer, rung=True) for timer in due)
    state.timers = (*(timer for timer in state.timers if timer not in due), *rung)
    yield Store(None, save=rung)  # first, so that a crash cannot make it ring twice
    for timer in rung:
        yield Rang("timer", timer_name(timer))

    # After a power cut or a suspend, a timer may be long past the time for ringing.
    late = [timer for timer in rung if now - timer.due >= state.config.ring.seconds]
    if fresh := [timer for timer in rung if timer not in late]:
        state.ring = Ring((*(state.ring.timers if state.ring else ()), *fresh), now, next_at=now)
    elif not state.reply and not state.config.quiet.covers(state.now.wall.time()):
        speech = floor.phrase(state, list(news_of(state, late)), Tone.CHIME)
        ids = tuple(timer.id for timer in late)
        yield from floor.speak(state, speech, Purpose.ANNOUNCEMENT, tells_of=ids)


def _sound(state: State, ring: Ring) -> Iterator[Command]:
    first = max(state.config.ring.min_volume, 0.75 * state.config.speaking.volume)
    volume = first + (1 - first) * min(ring.rounds / _ROUNDS_TO_FULL_VOLUME, 1)
    acts = [Act("timer.done", {"timer": timer}) for timer in ring.timers]
    state.ring = replace(ring, rounds=ring.rounds + 1)
    speech = replace(floor.phrase(state, acts, Tone.RING), volume=volume)
    yield from floor.speak(state, speech, Purpose.RING, invites_follow_up=False)
