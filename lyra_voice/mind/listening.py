"""Muting, being summoned without words, and the cue that a request is being worked on."""

import math
from collections.abc import Iterator

from lyra_voice.core.clock import NEVER
from lyra_voice.core.commands import Command, Sound, Store, Tone
from lyra_voice.core.events import Event, MuteSwitched, Summoned, Tick
from lyra_voice.core.meaning import Act
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.muting import MUTE, muting
from lyra_voice.core.stored.records import Record
from lyra_voice.mind import floor
from lyra_voice.mind.state import SUMMONS_SECONDS, Purpose, State
from lyra_voice.mind.timekeeping import ringing

_CUE_AFTER = 1.0


def observe(state: State, event: Event) -> Iterator[Command]:
    match event:
        case Tick() if state.attention.muted_until > NEVER and not state.muted:
            quietly = state.floor.reply or state.config.quiet.covers(state.now.wall.time())
            yield from _unmute(state)
            if not quietly:
                yield from _announce(state, Act("listening.again"))
        case Tick() if (
            since := state.working_since
        ) is not None and since != state.attention.cued_for:
            if state.now.elapsed - since >= _CUE_AFTER:
                state.attention.cued_for = since
                yield Sound(Tone.CUE, floor.phrase(state, []).volume)
        case MuteSwitched(True, seconds):
            record, announcement = muting(state.now, seconds)
            state.apply(Edits(keep=(record,)))
            yield Store(None, keep=(record,))
            yield from _announce(state, announcement)
        case MuteSwitched() if state.muted:
            yield from _unmute(state)
            yield from _announce(state, Act("listening.again"))
        case Summoned():
            yield from _attend(state)
    for record in state.records.get(MUTE, ()):  # however it came to be stored
        if record is not state.attention.mute_obeyed:
            _follow(state, record)


def next_deadline(state: State) -> float:
    return state.attention.muted_until if state.muted else math.inf


def _follow(state: State, record: Record) -> None:
    state.attention.mute_obeyed = record
    left = record.fields["until"] - state.now.wall.timestamp() if record.fields else math.inf
    # A clock that has stepped back must not make a short mute a long one.
    state.attention.muted_until = state.now.elapsed + min(
        left, record.fields.get("seconds", math.inf)
    )
    state.attention.summoned_until = NEVER


def _unmute(state: State) -> Iterator[Command]:
    if state.attention.muted_until > NEVER:
        state.attention.muted_until = NEVER
        state.apply(edits := Edits(drop=(Record(MUTE, "", {}),)))
        yield Store(None, drop=edits.drop)


def _announce(state: State, act: Act) -> Iterator[Command]:
    speech = floor.phrase(state, [act])
    yield from floor.speak(state, speech, Purpose.ANNOUNCEMENT, invites_follow_up=False)


def _attend(state: State) -> Iterator[Command]:
    """A button also ends a mute and a ring, which a muted Lyra could not be told to stop."""
    state.attention.summoned_until = state.now.elapsed + SUMMONS_SECONDS
    yield from _unmute(state)
    yield from ringing.dismiss(state)
    speech = floor.phrase(state, [], Tone.CHIME)
    yield from floor.speak(state, speech, Purpose.ANNOUNCEMENT, invites_follow_up=False)
