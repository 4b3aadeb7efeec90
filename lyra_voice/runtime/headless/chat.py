"""Typed talk, on the real clock."""

import contextlib
import os
import select
from collections.abc import Callable, Iterator
from pathlib import Path

from lyra_voice.adapters.store.database import Database
from lyra_voice.config import Config
from lyra_voice.core.clock import RealClock
from lyra_voice.core.limits import LONGEST_TEXT
from lyra_voice.core.reports import Failed
from lyra_voice.mind.state import Medium
from lyra_voice.runtime.conductor import Publish
from lyra_voice.runtime.headless.silent import SilentLyra

_TICK_SECONDS = 0.1
_MOST_BYTES = 5 * LONGEST_TEXT  # so that a line that is cut is still too long, in any script
_TERMINAL_BYTES = 4095  # where Linux cuts a typed line


def chat(config: Config, state_dir: Path, publish: Publish, prompt: Callable[[], None]) -> None:
    """Until standard input ends. What is typed is always meant for Lyra, so it needs no name."""
    with contextlib.closing(Database(state_dir)) as database, contextlib.ExitStack() as stack:
        lyra = SilentLyra(config, database, RealClock(), publish, medium=Medium.TYPED)
        if config.mqtt.host:
            from lyra_voice.runtime.house.member import Member

            stack.enter_context(Member(config.mqtt, lyra.conductor)).catch_up()
        prompt()
        for line in _typed_lines():
            if line and (trouble := _too_long(line)):
                lyra.conductor.report(Failed(f"{trouble} Nothing was done. Split it up."))
            elif line and line.strip():
                lyra.hear(line.strip(), called=True)
            lyra.finish()
            if line is not None:
                prompt()
        lyra.conductor.fall_silent()


def _too_long(line: str) -> str | None:
    if len(line) > LONGEST_TEXT:
        return f"That line is over the limit of {LONGEST_TEXT:,} characters."
    if os.isatty(0) and len(line.encode()) >= _TERMINAL_BYTES:
        return f"The terminal cut that line at {_TERMINAL_BYTES:,} bytes."
    return None


def _typed_lines() -> Iterator[str | None]:
    """Yields None now and then while nothing is typed, so that timers can ring."""
    pending = b""
    while True:
        if not select.select([0], [], [], _TICK_SECONDS)[0]:
            yield None
            continue
        data = os.read(0, 65536)
        *lines, pending = (pending[:_MOST_BYTES] + (data or b"\n")).split(b"\n")
        yield from (line.decode("utf-8-sig", "replace").removesuffix("\r") for line in lines)
        if not data:
            return
