"""Turns the page on and off: for its owner on loopback, and for paired phones on a second port."""

import contextlib
import errno
import secrets
import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lyra_voice.core import reports
from lyra_voice.core.errors import LyraError
from lyra_voice.runtime.daemon.loop import Daemon
from lyra_voice.runtime.page import phones

if TYPE_CHECKING:
    from lyra_voice.adapters.http.page_routes import PageServer
    from lyra_voice.runtime.page.recorder import Recorder

Place = tuple[str, int]
_FILES = Path(__file__).with_name("static")


class _Door:
    """A server that can be moved. If the new place will not do, it stays where it was."""

    def __init__(self, usual: Place, build: Callable[[str, int, str], "PageServer"]) -> None:
        self.server: PageServer | None = None
        self._usual, self._build = usual, build
        self._serving = contextlib.ExitStack()

    def open(self, address: str | None, port: int | None) -> "PageServer":
        token = secrets.token_urlsafe(18)
        if not (old := self.server):
            return self._listen(address or self._usual[0], port, token)
        host, number = old.place
        if address in (None, host) and port in (None, 0, number):
            return old
        self.close()  # first, since the new place may need the same port
        try:
            return self._listen(address or host, port, token)
        except LyraError:
            self._listen(host, number, old.token)
            raise

    def close(self) -> None:
        self.server = None
        self._serving.close()

    def _listen(self, address: str, port: int | None, token: str) -> "PageServer":
        try:
            server = self._build(address, self._usual[1] if port is None else port, token)
        except OSError as error:
            if port is None and error.errno == errno.EADDRINUSE:
                return self._listen(address, 0, token)
            raise LyraError(
                f"Cannot listen on {address}, port {port or self._usual[1]}: {error.strerror}. "
                "Give another --port, or an --address of this machine."
            ) from None
        self._serving.enter_context(server.running())
        self.server = server
        return server


class Switch:
    """For any thread but the daemon's loop."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._folder = daemon, daemon.conductor.database.folder
        self._lock = threading.RLock()
        self._pairing = phones.Pairing(self._folder)
        # 5972 is LYRA, on a telephone's keys.
        self._owner = _Door(("127.0.0.1", 5972), partial(self._build, None))
        self._phones = _Door(("0.0.0.0", 5973), partial(self._build, self._pairing))
        self._recorder: Recorder | None = None
        self._recording: contextlib.ExitStack | None = None

    def on(self, address: str | None, port: int | None) -> str:
        """Returns the link. A page that is on stays where it is, unless told another place."""
        with self._lock:
            server = self._owner.open(address, port)
            self._record(self._daemon.within_loop)
            return f"{server.origin}/#{server.token}"  # a browser never sends what follows the #

    def invite(self, address: str | None, port: int | None) -> tuple[str, str]:
        """Lets phones in from now on. Returns where, and a code by which one may pair."""
        with self._lock:
            was_at = phones.read(self._folder).place
            if was_at and not self._phones.server:
                address, port = address or was_at[0], was_at[1] if port is None else port
            server = self._phones.open(address, port)
            with phones.changing(self._folder) as access:
                access.place = server.place
            self._record(self._daemon.within_loop)
            return server.origin, self._pairing.invite()

    def resume(self) -> None:
        """Before the loop runs. A phone's pairing holds for one port, so no other will do."""
        try:
            if place := phones.read(self._folder).place:
                self._phones.open(*place)
                self._record(lambda attach: attach())
        except LyraError as error:
            why = f"Phones cannot reach the page until you run `lyra ui --pair`. {error}"
            self._daemon.conductor.report(reports.Failed(why))

    def off(self) -> None:
        with self._lock:
            self.stop_serving()
            if self._recording:
                self._daemon.within_loop(self._recording.close)
            self._recorder = self._recording = None
            phones.turn_off(self._folder)

    def stop_serving(self) -> None:
        """All that is needed once the loop has ended."""
        self._owner.close()
        self._phones.close()

    def _record(self, on_loop: Callable[[Callable[[], Any]], Any]) -> None:
        if self._recorder and not self._recording:
            stack, attached = contextlib.ExitStack(), self._recorder.attached()
            on_loop(lambda: stack.enter_context(attached))
            self._recording = stack

    def _build(
        self, pairing: phones.Pairing | None, address: str, port: int, token: str
    ) -> "PageServer":
        from lyra_voice.adapters.http.page_routes import Page, PageServer
        from lyra_voice.runtime.page import news
        from lyra_voice.runtime.page.actions import Actions
        from lyra_voice.runtime.page.recorder import Recorder
        from lyra_voice.runtime.page.wording import language_of

        daemon = self._daemon
        self._recorder = recorder = self._recorder or Recorder(daemon.conductor)
        page = Page(
            _FILES,
            lambda: language_of(daemon.conductor.state),
            partial(news.follow, daemon, recorder, overhears=not pairing),
            Actions(daemon.conductor, daemon.within_loop, recorder),
        )
        return PageServer(address, port, token, page, pairing)


_SWITCHES: dict[Daemon, Switch] = {}


def of(daemon: Daemon) -> Switch:
    return _SWITCHES[daemon]


@contextlib.contextmanager
def fitted(daemon: Daemon) -> Iterator[None]:
    _SWITCHES[daemon] = Switch(daemon)
    try:
        _SWITCHES[daemon].resume()
        yield
    finally:
        _SWITCHES.pop(daemon).stop_serving()
