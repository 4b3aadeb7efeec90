"""Runs one of the household's fixed commands. Nothing that was said becomes an argument."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path
from threading import Event
from typing import Any

from lyra_voice.config import Config
from lyra_voice.core.calls import Service, ServiceError


def open(config: Config) -> Service:
    def run(arguments: Mapping[str, Any], _cancelled: Event) -> Mapping[str, Any]:
        """Ignores cancellation: a program that is stopped midway can do more harm."""
        _run(arguments["phrase"], config.commands[arguments["phrase"]], config.timeouts.commands)
        return {}

    return run


def _run(phrase: str, argv: tuple[str, ...], seconds: float) -> None:
    # Messages name only the phrase and the program, as an argument may be a secret.
    try:
        process = subprocess.Popen(
            [str(Path.home()) + word[1:] if word.startswith("~/") else word for word in argv],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # Lyra's own may be carrying sound
            start_new_session=True,
        )
    except OSError as error:
        raise ServiceError("not_started", f"cannot run {argv[0]}: {error.strerror}") from None
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        raise ServiceError("stopped", f'"{phrase}" ran for over {seconds:g} seconds') from None
    if status:
        raise ServiceError("status", f'"{phrase}" ended with status {status}')
