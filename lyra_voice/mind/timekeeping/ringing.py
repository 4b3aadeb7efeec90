"""Timers, alarms and reminders going off: the ring, its end, and the news of a missed one."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from lyra_voice.core.commands import Command, Interpret, Store, Tone
from lyra_voice.core.meaning import Act
from lyra_voice.core.reports import Rang
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.timers import ACKNOWLEDGED, Kind, Timer
from lyra_voice.language.wording import timer_name
from lyra_voice.mind import floor
from lyra_voice.mind.state import Medium, Purpose, State
from lyra_voice.mind.timekeeping import waking
from lyra_voice.mind.timekeeping.state import Ring

GAP = 3.0  # between rounds: room to say "stop"
_PATIENCE = 3.0  # how long a ring waits for a sentence to end, Lyra's or a person's
_ROUNDS_TO_FULL_VOLUME = 6
_ROUNDS_OF_A_REMINDER = 3
_AGAIN_AFTER = (300, 900, 1800, 3600)  # seconds since a reminder that nobody answered fell due
_DRIFT, _STEP = 0.5, 30.0  # seconds by which the wall clock has moved against the steady one
_ROUTINE_WAITS = 900.0  # seconds
_WEEK = timedelta(days=7)


def restore(state: State, timers: Sequence[Timer]) -> None:
    state.timekeeping.origin = state.now.origin
    state.timekeeping.deadlines = {
        t.id: state.timekeeping.origin + t.due for t in timers if t.at is None and t.due < math.inf
    }
    state.timers = tuple(_by_the_clock(state, timer) for timer in timers)
    state.last_id = max([state.last_id, *(timer.id for timer in timers)])
    if ring := state.timekeeping.ring:
        ids = {timer.id for timer in ring.timers}
        ringing = tuple(timer for timer in state.timers if timer.id in ids)
        state.timekeeping.ring = replace(ring, timers=ringing) if ringing else None


def tick(state: State) -> Iterator[Command]:
    now = state.now.elapsed
    if abs(moved := state.now.origin - state.timekeeping.origin) > _DRIFT:
        yield from _follow_the_clock(state, moved)
    if not state.timekeeping.ring:
        _remind_again(state)
    due = sorted((t for t in state.timers if t.due <= now and not t.rung), key=lambda t: t.due)
    if rings := [timer for timer in due if timer.kind is not Kind.ROUTINE]:
        yield from _go_off(state, rings)
    elif due:
        yield from _prompt(state, due[0])
    ring = state.timekeeping.ring
    if ring is None or (state.floor.reply and state.floor.reply.purpose is Purpose.RING):
        return
    if _has_reminded(state, ring):  # it is brief, so an answer may come just after it
        keeping = state.timekeeping
        keeping.ring, keeping.just_stopped, keeping.stopped_at = None, ring.timers, now
    elif ring.rounds and now >= ring.began + state.config.ring.seconds:
        state.timekeeping.ring = None
    elif state.media.wakes:
        return
    elif now >= ring.next_at and not (ring.rounds and state.medium is Medium.TYPED):
        impatient = now >= ring.next_at + _PATIENCE
        cuts_in = impatient and not ring.rounds
        if (cuts_in or not state.floor.reply) and (impatient or not state.attention.utterances):
            yield from _sound(state, ring)


def next_deadline(state: State) -> float:
    moments = [timer.due for timer in state.timers if not timer.rung]
    if not (ring := state.timekeeping.ring):
        moments += (moment for moment, _ in _next_tries(state))
    elif not state.floor.reply:
        moments += (ring.next_at, ring.began + state.config.ring.seconds)
    return min(moments, default=math.inf)


def dismiss(state: State) -> Iterator[Command]:
    """A ring that has not sounded yet cannot be what the person meant to stop."""
    if (ring := state.timekeeping.ring) and ring.rounds:
        state.timekeeping.ring, state.timekeeping.just_stopped, state.timekeeping.stopped_at = (
            None,
            ring.timers,
            state.now.elapsed,
        )
        yield from forget(state, [timer.id for timer in ring.timers])


def acknowledge(state: State, *, done: bool) -> Iterator[Command]:
    """Dismisses the ring. That a reminder was answered is history, and is kept for as long.

    "I've done it" may also be for the last reminder that rang in vain.
    """
    ring, at = state.timekeeping.ring, state.now.wall.timestamp()
    timers = ring.timers if ring and ring.rounds else ()
    yield from dismiss(state)
    if done and not timers:
        missed = (t for t in state.missed_timers if t.kind is Kind.REMINDER)
        lately = (t for t in missed if state.now.elapsed - t.due < _AGAIN_AFTER[0])
        timers = tuple(sorted(lately, key=lambda timer: timer.due)[-1:])
        yield from forget(state, [timer.id for timer in timers])
    answered = tuple(
        Record(
            ACKNOWLEDGED, f"{at:.0f}{t.id}", {"text": t.label, "at": at, "done": done}, state.user
        )
        for t in timers
        if t.kind is Kind.REMINDER and t.label and state.config.history.days
    )
    if answered:
        state.apply(Edits(keep=answered))
        yield Store(None, keep=answered)


def forget(state: State, ids: Collection[int]) -> Iterator[Command]:
    if ids:
        state.apply(Edits(delete=tuple(ids)))
        yield Store(None, delete=tuple(ids))


def news_of(state: State, missed: Sequence[Timer]) -> Iterator[Act]:
    for timer in missed:
        ago = max(round(state.now.elapsed - timer.due), 1)
        step = next(
            size
            for least, size in ((3 * 86_400, 86_400), (3 * 3600, 3600), (60, 60), (0, 1))
            if ago >= least
        )
        values = {"timer": timer, "label": timer.label, "ago": round(ago / step) * step}
        yield Act(f"{timer.kind}.missed", values)


def _follow_the_clock(state: State, moved: float) -> Iterator[Command]:
    """Alarms keep their time of day and timers their length, so their stored deadlines move."""
    state.timekeeping.origin, stepped = state.now.origin, abs(moved) > _STEP
    state.timers = tuple(_by_the_clock(state, t) if t.at or stepped else t for t in state.timers)
    believed = not (state.timekeeping.trust and state.timekeeping.trust.doubted)
    if stepped and believed and (lengths := tuple(t for t in state.timers if t.at is None)):
        yield Store(None, save=lengths)


def _by_the_clock(state: State, timer: Timer) -> Timer:
    now = state.now
    if timer.at and timer.rule and timer.at - now.local > _WEEK * 2:
        timer = (
            timer.next_after(now.wall, now) or timer
        )  # the clock that set it may have been ahead
    if timer.at:
        return timer.set_for(timer.at, now)
    if timer.id in state.timekeeping.deadlines:
        # A Pi with no clock wakes in the past and is put right later, so for one that an earlier
        # run set, the wall clock is all there is. None has more left than its length, though.
        due = min(state.timekeeping.deadlines[timer.id] - now.origin, now.elapsed + timer.seconds)
        return replace(timer, due=due)
    return timer


def _go_off(state: State, due: Sequence[Timer]) -> Iterator[Command]:
    now = state.now.elapsed
    later = [t.next_after(state.now.wall, state.now) if t.rule else None for t in due]
    rung = [_occurrence(state, t, goes_on=bool(then)) for t, then in zip(due, later, strict=True)]
    edits = Edits(save=(*rung, *filter(None, later)))
    state.apply_for_good(edits)
    yield Store(None, save=edits.save)  # first, so that a crash cannot make it ring twice
    for timer in rung:
        yield Rang(str(timer.kind), timer_name(timer, state.locale))
    if state.medium is Medium.CALLS:
        return  # nobody is listening between turns, so the next answer tells of it

    # After a power cut or a suspend, a timer may be long past the time for ringing.
    late = [timer for timer in rung if now - timer.due >= state.config.ring.seconds]
    if fresh := [timer for timer in rung if timer not in late]:
        state.timekeeping.ring = Ring(
            (*(state.timekeeping.ring.timers if state.timekeeping.ring else ()), *fresh),
            now,
            next_at=now,
        )
        yield from waking.begin(state, due)
    elif not state.floor.reply and not state.config.quiet.covers(state.now.wall.time()):
        speech = floor.phrase(state, list(news_of(state, late)), Tone.CHIME)
        # The room may be empty, so a reminder stays missed until somebody speaks.
        ids = tuple(timer.id for timer in late if timer.kind is not Kind.REMINDER)
        yield from floor.speak(state, speech, Purpose.ANNOUNCEMENT, tells_of=ids)


def _prompt(state: State, routine: Timer) -> Iterator[Command]:
    """It waits for a ring or a turn to end. Long after its time, it would be a surprise."""
    is_stale = state.now.elapsed - routine.due > _ROUTINE_WAITS or state.medium is Medium.CALLS
    in_a_turn = state.attention.utterances or state.turn.work or state.turn.intention
    is_busy = state.timekeeping.ring or state.floor.reply or state.dialogue.question or in_a_turn
    if is_busy and not is_stale:
        return
    later = routine.next_after(state.now.wall, state.now) if routine.rule else None
    edits = Edits(save=(later,)) if later else Edits(delete=(routine.id,))
    state.apply_for_good(edits)
    yield Store(None, edits.save, edits.delete)
    if not is_stale:
        yield Interpret(routine.label or "")


def _occurrence(state: State, timer: Timer, *, goes_on: bool) -> Timer:
    """One that repeats leaves a copy to ring: of all the times that were missed, the last."""
    if not (timer.rule and timer.at):
        return replace(timer, rung=True)
    now = state.now
    since = min(now.local, timer.rule.until or now.local) - max(timer.rule.period, _WEEK)
    times = timer.upcoming(max(since, timer.at))
    missed = takewhile(lambda at: at.timestamp() <= now.wall.timestamp(), times)
    last = replace(timer.set_for(max(missed, default=timer.at), now), rung=True, rule=None)
    # An unheard ring of the time before is old news now.
    stale = (
        t.id
        for t in state.missed_timers
        if t.at
        and (t.kind, t.label) == (timer.kind, timer.label)
        and timer.clock in (None, t.clock)
    )
    return replace(last, id=next(stale, None) or state.new_id()) if goes_on else last


def _next_tries(state: State) -> Iterator[tuple[float, Timer]]:
    """Counted from when each fell due, so that a restart changes nothing."""
    for timer in state.missed_timers if state.medium is not Medium.CALLS else ():
        if timer.kind is Kind.REMINDER:
            moments = (timer.due + wait for wait in _AGAIN_AFTER)
            yield from (
                (moment, timer) for moment in moments if moment > state.timekeeping.reminded_until
            )


def _remind_again(state: State) -> None:
    """It follows nobody into the quiet hours, unless it was set for them."""
    now, wall, quiet = state.now.elapsed, state.now.wall, state.config.quiet
    again = {
        timer.id: timer
        for moment, timer in _next_tries(state)
        if 0 <= now - moment < state.config.ring.seconds
        and (
            not quiet.covers(wall.time())
            or quiet.covers((wall - timedelta(seconds=now - timer.due)).time())
        )
    }
    state.timekeeping.reminded_until = now
    if again:
        state.timekeeping.ring = Ring(tuple(again.values()), now, next_at=now)


def _has_reminded(state: State, ring: Ring) -> bool:
    """A reminder is not there to wake anyone."""
    only_reminders = all(timer.kind is Kind.REMINDER for timer in ring.timers)
    return (
        only_reminders
        and ring.rounds >= _ROUNDS_OF_A_REMINDER
        and state.now.elapsed >= ring.next_at
    )


def _sound(state: State, ring: Ring) -> Iterator[Command]:
    first = max(state.config.ring.min_volume, 0.75 * state.config.speaking.volume)
    volume = first + (1 - first) * min(ring.rounds / _ROUNDS_TO_FULL_VOLUME, 1)
    acts = [_announcement(state, timer) for timer in ring.timers]
    state.timekeeping.ring = replace(ring, rounds=ring.rounds + 1)
    speech = replace(floor.phrase(state, acts, Tone.RING), volume=volume)
    yield from floor.speak(state, speech, Purpose.RING, invites_follow_up=False)


def _announcement(state: State, timer: Timer) -> Act:
    labelled = "_labelled" if timer.kind is Kind.ALARM and timer.label else ""
    values = {"timer": timer, "label": timer.label, "now": state.now.wall}
    return Act(f"{timer.kind}.done{labelled}", values)
