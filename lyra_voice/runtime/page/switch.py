"""Turns the page on and off."""

import contextlib
import errno
import secrets
import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from lyra_voice.core.errors import LyraError
from lyra_voice.runtime.daemon.loop import Daemon

if TYPE_CHECKING:
    from lyra_voice.adapters.http.page_routes import PageServer
    from lyra_voice.runtime.page.recorder import Recorder

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = 5972  # LYRA, on a telephone's keys
_FILES = Path(__file__).with_name("static")


class Switch:
    """For any thread but the daemon's loop."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._lock = threading.RLock()
        self._server: PageServer | None = None
        self._recorder: Recorder | None = None
        self._serving = contextlib.ExitStack()
        self._recording = contextlib.ExitStack()

    def on(self, address: str | None, port: int | None) -> str:
        """Returns the link. A page that is on stays where it is, unless told another place."""
        with self._lock:
            if not self._server:
                return self._start(address or _LOOPBACK, port, _new_token())
            host, number = self._server.socket.getsockname()[:2]
            if address in (None, host) and port in (None, 0, number):
                return self._server.link
            token = self._server.token
            self.stop_serving()  # first, since the new place may need the same port
            try:
                return self._start(address or host, port, _new_token())
            except LyraError:
                self._start(host, number, token)
                raise

    def off(self) -> None:
        with self._lock:
            self.stop_serving()
            self._daemon.within_loop(self._recording.close)
            self._recorder = None

    def stop_serving(self) -> None:
        """All that is needed once the loop has ended."""
        self._server = None
        self._serving.close()

    def _start(self, address: str, port: int | None, token: str) -> str:
        from lyra_voice.adapters.http.page_routes import PageServer
        from lyra_voice.runtime.page import actions, news
        from lyra_voice.runtime.page.recorder import Recorder

        daemon = self._daemon
        recorder = self._recorder or Recorder(daemon.conductor)
        parts = partial(news.follow, daemon, recorder), partial(actions.act, daemon, recorder)
        try:
            server = PageServer(
                address, _USUAL_PORT if port is None else port, token, _FILES, *parts
            )
        except OSError as error:
            if port is None and error.errno == errno.EADDRINUSE:
                return self._start(address, 0, token)
            raise LyraError(
                f"Cannot listen on {address}, port {port or _USUAL_PORT}: {error.strerror}. "
                "Give another --port, or an --address of this machine."
            ) from None
        if not self._recorder:
            daemon.within_loop(lambda: self._recording.enter_context(recorder.attached()))
            self._recorder = recorder
        self._serving.enter_context(server.running())
        self._server = server
        return server.link


def _new_token() -> str:
    return secrets.token_urlsafe(18)


_SWITCHES: dict[Daemon, Switch] = {}


def of(daemon: Daemon) -> Switch:
    return _SWITCHES[daemon]


@contextlib.contextmanager
def fitted(daemon: Daemon) -> Iterator[None]:
    _SWITCHES[daemon] = Switch(daemon)
    try:
        yield
    finally:
        _SWITCHES.pop(daemon).stop_serving()
