"""`lyra run`."""

import contextlib
import json
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lyra_voice.cli import options
from lyra_voice.cli.demo import demo
from lyra_voice.core.errors import LyraError, NoDeviceError

if TYPE_CHECKING:
    from lyra_voice.core.config import Config


class AudioPath(StrEnum):
    DEVICE = "device"
    STDIO = "stdio"


def run(
    audio: Annotated[
        AudioPath, typer.Option(help="stdio: raw 16 kHz mono signed 16-bit, in and out.")
    ] = AudioPath.DEVICE,
    events: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Append events here, as JSON Lines.")
    ] = None,
    or_demo: Annotated[
        bool, typer.Option("--or-demo", help="Run the demo if there is no microphone.")
    ] = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Listen and answer, until Ctrl-C."""
    settings = options.settings(config, overrides)
    on_pipes = audio is AudioPath.STDIO
    if on_pipes and (sys.stdin.isatty() or sys.stdout.isatty()):
        raise LyraError("--audio stdio carries raw sound. Pipe it in and out, not to a terminal.")
    try:
        with _event_log(events) as log:
            _serve(settings, options.state_folder(state_dir), log, on_pipes=on_pipes)
    except NoDeviceError as error:
        if not or_demo:
            raise
        print(f"{str(error).partition('.')[0]}, so here is the demo instead.", file=sys.stderr)
        demo(config=config, overrides=overrides)


def _serve(
    config: "Config", folder: Path, log: Callable[[dict[str, Any]], None], *, on_pipes: bool
) -> None:
    from lyra_voice.adapters.systemd import Notifier
    from lyra_voice.cli.display import Display
    from lyra_voice.runtime.launch import launched

    systemd, display, stop = Notifier(), Display(config), threading.Event()

    def publish(event: dict[str, Any]) -> None:
        log(event)
        display.show(event)
        if event["event"] == "ready":
            systemd.ready()

    with launched(config, folder, publish, on_pipes=on_pipes) as daemon, display:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())

        def keep_going() -> bool:
            systemd.alive()
            display.show_level(daemon.level_db)
            return not stop.is_set()

        try:
            daemon.run(keep_going)
        except LyraError as error:
            if stop.is_set():  # the signal reached a child first
                return
            log({"t": daemon.conductor.state.now.elapsed, "event": "error", "message": str(error)})
            raise
        finally:
            systemd.stopping()


@contextlib.contextmanager
def _event_log(path: Path | None) -> Iterator[Callable[[dict[str, Any]], None]]:
    if path is None:
        yield lambda _event: None
        return
    try:
        if not path.exists():
            path.touch(mode=0o600)  # it will hold all that is heard
        file = path.open("ab", buffering=0)
    except OSError as error:
        raise LyraError(f"Cannot write {path}: {error.strerror}. Correct --events.") from None

    def append(event: dict[str, Any]) -> None:
        try:
            file.write(json.dumps(event).encode() + b"\n")
        except OSError as error:  # a full disk must not make Lyra deaf
            print(f"lyra: cannot write {path}: {error.strerror}.", file=sys.stderr)

    with file:
        yield append
