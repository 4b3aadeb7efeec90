"""A change to the store, whether or not the daemon is running."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from lyra_voice.adapters import control
from lyra_voice.adapters.control import Message
from lyra_voice.adapters.store.database import Database, FolderInUseError
from lyra_voice.core.errors import LyraError


def in_file_or_daemon(
    folder: Path, in_file: Callable[[Database], Message], request: Message
) -> Message:
    """`in_file` does what the daemon does for `request`, and answers as it does."""
    try:
        with contextlib.closing(Database(folder)) as database:
            return in_file(database)
    except FolderInUseError as in_use:
        try:
            return control.ask(folder, request)
        except control.NotRunningError:  # it is `lyra chat`, or a program
            raise LyraError(f"Another Lyra is using {folder}. End it, and try again.") from in_use
