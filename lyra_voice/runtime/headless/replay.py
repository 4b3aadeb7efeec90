"""Runs a scenario on a virtual clock."""

import contextlib
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from lyra_voice.adapters.store.database import Database
from lyra_voice.config import Config
from lyra_voice.core.clock import RealClock, VirtualClock
from lyra_voice.core.messaging.messages import MessageRefusedError, notice_message
from lyra_voice.core.messaging.notices import Fate
from lyra_voice.mind.notices.outputs import Noticed
from lyra_voice.runtime.headless.scenario import read_scenario
from lyra_voice.runtime.headless.silent import STEP, SilentLyra
from lyra_voice.runtime.messaging.intake import Intake


def replay(
    scenario: Path | str,
    *,
    config: Config | None = None,
    state_dir: Path | str | None = None,
    start: datetime | None = None,
) -> Iterator[dict[str, Any]]:
    """Yields the events of a scenario file, as `lyra replay` prints them.

    With no `state_dir`, nothing is kept. `start` is the wall clock at the first moment; without
    a zone it is local time. Raises `LyraError` for a bad file.
    """
    lines = read_scenario(Path(scenario))
    clock = VirtualClock(start or RealClock()().wall)
    published: list[dict[str, Any]] = []
    with contextlib.ExitStack() as stack:
        folder = Path(state_dir or stack.enter_context(tempfile.TemporaryDirectory())).expanduser()
        database = stack.enter_context(contextlib.closing(Database(folder)))
        lyra = SilentLyra(config or Config(), database, clock, published.append)
        intake = Intake(lyra.conductor, lambda work: work(), lambda: clock().wall.timestamp())
        for line in lines:
            lyra.pass_until(line.at)
            if line.hear is not None:
                lyra.hear(line.hear, line.confidence)
            if line.notify is not None:
                message = notice_message(line.notify, intake.mailbox.name, clock().wall.timestamp())
                try:
                    intake.submit(message)
                except MessageRefusedError as error:
                    lyra.conductor.report(Noticed(message.id, Fate.SILENCED, f"Refused. {error}"))
                lyra.play(0)
            yield from published
            published.clear()
        while lyra.speaking:
            lyra.pass_until(clock.elapsed + STEP)
        lyra.conductor.fall_silent()
        yield from published
