"""Says the sentences of a language's trials.txt to a silent Lyra, and checks the replies.

A line is what is said, an arrow, and a part of the reply, or several joined by " & ". An indented
line goes on from the one above. Any other begins with nothing stored, at `START`.
"""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from lyra_voice.adapters.store.database import Database
from lyra_voice.config import Config
from lyra_voice.core.clock import VirtualClock
from lyra_voice.runtime.headless.silent import SilentLyra

START = datetime(2027, 3, 2, 9)  # noqa: DTZ001 (a Tuesday, in any zone)
_ARROW = " \N{RIGHTWARDS ARROW} "
_BETWEEN_TURNS = 5  # seconds


class Trial(NamedTuple):
    said: str
    expected: str
    reply: str = ""

    @property
    def passed(self) -> bool:
        """A part that opens with ! must not be there."""
        reply = " ".join(self.reply.split())
        parts = self.expected.split(" & ")
        return all((part.removeprefix("!") in reply) != part.startswith("!") for part in parts)


def conversations(file: Path) -> list[list[Trial]]:
    found: list[list[Trial]] = []
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            if not (found and line.startswith(" ")):
                found.append([])
            said, _, expected = line.strip().partition(_ARROW)
            found[-1].append(Trial(said, expected))
    return found


def tried(conversation: Sequence[Trial], config: Config) -> Iterator[Trial]:
    clock, events = VirtualClock(START), list[dict[str, Any]]()
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Database(Path(folder))) as kept,
    ):
        lyra = SilentLyra(config, kept, clock, events.append)
        for trial in conversation:
            clock.elapsed += _BETWEEN_TURNS
            events.clear()
            lyra.hear(trial.said, called=True)
            lyra.finish()
            said = (event["played"] for event in events if event["event"] == "closure")
            yield trial._replace(reply=" ".join(said))
