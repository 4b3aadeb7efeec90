"""`lyra run`."""

import contextlib
import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lyra_voice.adapters.systemd.sd_notify import Notifier
from lyra_voice.cli import options
from lyra_voice.cli.talking.demo import demo
from lyra_voice.core.errors import LyraError, NoDeviceError

if TYPE_CHECKING:
    from lyra_voice.cli.display import Display
    from lyra_voice.runtime.daemon.loop import Daemon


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
    on_pipes = audio is AudioPath.STDIO
    read_settings = partial(options.settings, config, overrides)
    systemd, signals, settings = Notifier(), _Signals(), read_settings()
    if on_pipes and (sys.stdin.isatty() or sys.stdout.isatty()):
        raise LyraError("--audio stdio carries raw sound. Pipe it in and out, not to a terminal.")
    from lyra_voice.cli.display import Display
    from lyra_voice.config.loading import from_option
    from lyra_voice.runtime.daemon import reloading
    from lyra_voice.runtime.daemon.launch import launched

    folder, display = options.state_folder(state_dir), Display(settings)
    try:
        with (
            _event_log(events) as log,
            launched(settings, folder, log, on_pipes=on_pipes, needs_devices=or_demo) as daemon,
            display,
        ):
            daemon.conductor.listeners.append(display.show)
            daemon.config_file = options.config_file(config).absolute()
            daemon.overridden = [from_option(each).key for each in overrides or ()]
            reloading.begin(daemon, read_settings)
            _serve(daemon, display, signals, systemd)
    except NoDeviceError as error:
        print(f"{str(error).partition('.')[0]}, so here is the demo instead.", file=sys.stderr)
        demo(config=config, overrides=overrides)


class _Signals:
    """SIGHUP asks for a reload, unless it means that the terminal has closed."""

    def __init__(self) -> None:
        self.stop = self.reload = False
        self._terminals = [descriptor for descriptor in range(3) if os.isatty(descriptor)]
        signal.signal(signal.SIGHUP, self._hang_up)

    def stop_gently(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "stop", True))

    def _hang_up(self, *_: object) -> None:
        self.stop |= not all(map(os.isatty, self._terminals))
        self.reload = not self.stop


def _serve(daemon: "Daemon", display: "Display", signals: _Signals, systemd: Notifier) -> None:
    def keep_going() -> bool:
        if signals.reload:
            signals.reload = False
            daemon.ask_to_reload()
        systemd.follow(well=daemon.watchdog.all_well, status=daemon.status_line)
        if not signals.stop:
            display.show_level(daemon.level_db)
        return not signals.stop

    signals.stop_gently()
    try:
        daemon.run(keep_going)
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
