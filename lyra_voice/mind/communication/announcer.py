"""The communication loop's view of every event."""

import math
from collections.abc import Iterator

from lyra_voice.core.commands import Command
from lyra_voice.core.events import Event
from lyra_voice.mind.state import State


def observe(state: State, event: Event) -> Iterator[Command]:
    yield from ()


def next_deadline(state: State) -> float:
    return math.inf
