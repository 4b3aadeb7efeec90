"""The daemon's learning process. It studies what is new, and ends."""

import contextlib
import os
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any


def give_way() -> None:
    os.nice(19)
    with contextlib.suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def study(daemon: "Connection[Any, Any]", options: tuple[Path, str, bool]) -> None:
    """It gives way before its imports, which take longer than a few turns do."""
    give_way()
    from lyra_voice.learning import checkpoint
    from lyra_voice.locale.loading import load_locale
    from lyra_voice.runtime.learning.studying import catch_up

    folder, language, from_turns = options
    put_off = contextlib.suppress(checkpoint.BusyError, checkpoint.OvertakenError)
    with put_off, checkpoint.locked(folder):
        catch_up(checkpoint.load(folder, load_locale(language)), folder, from_turns=from_turns)
    daemon.send(None)
