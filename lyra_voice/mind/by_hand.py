"""A change that was made on the page: a turn with no words, which "undo" takes back as any other.

It leaves the talk in the room alone. Nothing is said, the open question stays open, and "it" goes
on meaning what it did, since whoever is speaking may know nothing of the change.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from lyra_voice.core.clock import NEVER
from lyra_voice.core.commands import Command
from lyra_voice.core.events import Edited
from lyra_voice.core.stored.conversation import Exchange
from lyra_voice.mind import floor
from lyra_voice.mind.dialogue import conversation
from lyra_voice.mind.state import Purpose, State
from lyra_voice.mind.timekeeping import ringing
from lyra_voice.skill import Plan

_MOST_IN_MIND = 12


@dataclass(frozen=True)
class ByHand(Edited):
    """The plan's changes have been stored."""

    plan: Plan


def take(state: State, plan: Plan) -> Iterator[Command]:
    if plan.ends_ring:
        yield from ringing.dismiss(state) if plan.edits else ringing.acknowledge(state, done=False)
        is_sounding = state.floor.reply and state.floor.reply.purpose is Purpose.RING
        if is_sounding and not state.timekeeping.ring:
            yield from floor.cancel(state)
    if plan.undoes:
        conversation.note(state, plan.undoes, undo=None, done=None, records=(), timers=())
    elif plan.edits and not plan.erases:
        _remember(state, plan)
    state.apply(plan.edits)


def pass_time(state: State) -> None:
    """With no conversation to end, they last as long as one would."""
    dialogue = state.dialogue
    is_old = state.now.elapsed - dialogue.last_turn_at > state.config.conversation.timeout_seconds
    if is_old and not dialogue.conversation:
        dialogue.exchanges = tuple(turn for turn in dialogue.exchanges if turn.at != NEVER)


def _remember(state: State, plan: Plan) -> None:
    timers = chain(state.timers, *state.house.timers.values())
    dialogue, undo = state.dialogue, plan.edits.inverse(tuple(timers), state.records)
    turn = Exchange(state.new_id(), NEVER, "", state.now.wall.timestamp(), undo=undo, logged=True)
    # A spoken turn that waits for its call is still to be written on, as the last.
    place = len(dialogue.exchanges) - state.turn.busy
    turns = (*dialogue.exchanges[:place], turn, *dialogue.exchanges[place:])
    dialogue.exchanges, dialogue.last_turn_at = turns[-_MOST_IN_MIND:], state.now.elapsed
