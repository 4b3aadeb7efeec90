"""Typed talk, on the real clock."""

import contextlib
import os
import select
from collections.abc import Callable, Iterator
from pathlib import Path

from lyra_voice.adapters.database import Database
from lyra_voice.core.clock import RealClock
from lyra_voice.core.config import Config
from lyra_voice.core.limits import LONGEST_TEXT
from lyra_voice.mind.state import Medium
from lyra_voice.runtime.conductor import Publish
from lyra_voice.runtime.silent import SilentLyra

_TICK_SECONDS = 0.1


def chat(config: Config, state_dir: Path, publish: Publish, prompt: Callable[[], None]) -> None:
    """Until standard input ends. What is typed is always meant for Lyra, so it needs no name."""
    with contextlib.closing(Database(state_dir)) as database:
        lyra = SilentLyra(config, database, RealClock(), publish, medium=Medium.TYPED)
        prompt()
        for line in _typed_lines():
            if line:
                lyra.hear(line[:LONGEST_TEXT], called=True)
            lyra.finish()
            if line is not None:
                prompt()
        lyra.conductor.fall_silent()


def _typed_lines() -> Iterator[str | None]:
    """Yields None now and then while nothing is typed, so that timers can ring."""
    pending = b""
    while True:
        if not select.select([0], [], [], _TICK_SECONDS)[0]:
            yield None
            continue
        data = os.read(0, 65536)
        *lines, pending = (pending[:LONGEST_TEXT] + (data or b"\n")).split(b"\n")
        yield from (line.decode("utf-8-sig", "replace").strip() for line in lines)
        if not data:
            return
