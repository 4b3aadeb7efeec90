"""Judgement's view of every event."""

import math
from collections.abc import Iterator

from lyra_voice.core.commands import Command
from lyra_voice.core.events import Event, Startled
from lyra_voice.mind.affect import STARTLED
from lyra_voice.mind.state import State


def observe(state: State, event: Event) -> Iterator[Command]:
    if isinstance(event, Startled):
        state.affect = state.affect.after(STARTLED)
    yield from ()


def alarmed(state: State) -> None:
    """For a critical notice."""
    state.affect = state.affect.after(STARTLED)


def next_deadline(state: State) -> float:
    return math.inf
