"""The page's routes, which are private: its files, a stream of news, and what its buttons do."""

import contextlib
import hmac
import ipaddress
import json
import os
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

from lyra_voice.adapters.http import server as http_server
from lyra_voice.core.errors import LyraError

Message = dict[str, Any]

MOST_VIEWERS = 8
_AT_FIRST = 50
_BEAT_SECONDS = 0.1
_LARGEST_BODY = 20_000
_ONCE, _ONCE_SECONDS = "/once/", 120
_TIME_WAIT = "06"  # a closed socket, which no longer has an owner
_UNSENT_BYTES = 65_536  # once a browser is this far behind, the socket's timeout drops it
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_ALWAYS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def single_use(link: str) -> str:
    """A link that leads to `link` once, and only for this user, since others may see it."""
    place, _, token = link.partition("/#")
    return place + _ticket(token, str(time.time_ns()))


def _ticket(token: str, issued: str) -> str:
    return f"{_ONCE}{issued}/{hmac.new(token.encode(), issued.encode(), 'sha256').hexdigest()}"


@dataclass(frozen=True)
class Page:
    """Its functions are called from other threads."""

    folder: Path
    language: Callable[[], Message]
    news: Callable[[int], Iterator[Message]]
    """For each viewer, with at most so many things of a kind."""
    act: Callable[[Message], Message]


class Pairing(Protocol):
    def pair(self, code: str, name: str) -> str | None: ...

    def knows(self, key: str) -> bool: ...


class PageServer(http_server.Server):
    """With a `pairing`, it is for phones: their keys let them in, and the token does not."""

    def __init__(
        self, address: str, port: int, token: str, page: Page, pairing: Pairing | None = None
    ) -> None:
        paths = (path for path in page.folder.rglob("*") if path.suffix in _TYPES)
        self.files = {f"/{path.relative_to(page.folder)}": path for path in paths}
        self.files["/"] = page.folder / "index.html"
        self.page, self.pairing = page, pairing
        self.seats = threading.BoundedSemaphore(MOST_VIEWERS)
        self.closed = threading.Event()
        self._redeemed: set[str] = set()
        self._redeeming = threading.Lock()
        super().__init__(address, port, token, _Handler)

    @property
    def place(self) -> tuple[str, int]:
        address, port = self.socket.getsockname()[:2]
        return address, port

    @property
    def origin(self) -> str:
        address, port = self.place
        everywhere = ipaddress.ip_address(address).is_unspecified
        return f"http://{_local_name() if everywhere else _as_host(address)}:{port}"

    def redeem(self, ticket: str) -> bool:
        issued = ticket.removeprefix(_ONCE).partition("/")[0]
        if not hmac.compare_digest(ticket.encode(), _ticket(self.token, issued).encode()):
            return False
        with self._redeeming:
            unused = ticket not in self._redeemed
            self._redeemed.add(ticket)
        return unused and abs(time.time() - int(issued) / 1e9) < _ONCE_SECONDS

    def server_close(self) -> None:
        self.closed.set()
        super().server_close()


class _Handler(http_server.Handler):
    server: PageServer

    def end_headers(self) -> None:
        for name, value in _ALWAYS.items():
            self.send_header(name, value)
        super().end_headers()

    def has_token(self) -> bool:
        pairing = self.server.pairing
        with contextlib.suppress(LyraError):
            return pairing.knows(self.bearer) if pairing else super().has_token()
        return False

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        file, once = self.server.files.get(path), path.startswith(_ONCE) and not self.server.pairing
        # These hold nothing of the household's.
        if not self._admits(needs_token=not (file or once or path == "/hello")):
            return
        if once:
            self._lead_in()
        elif file:
            kind = {"Content-Type": f"{_TYPES[file.suffix]}; charset=utf-8"}
            self.send(HTTPStatus.OK, file.read_bytes(), kind)
        elif path == "/hello":
            pairs = bool(self.server.pairing)
            self.answer(HTTPStatus.OK, {"language": self.server.page.language(), "pairs": pairs})
        elif path != "/news":
            self.refuse(HTTPStatus.NOT_FOUND, "There is no such page. Open the link again.")
        elif self.server.seats.acquire(blocking=False):
            try:
                asked = re.fullmatch("most=([0-9]{1,6})", query)
                self._stream(int(asked[1]) if asked else _AT_FIRST)
            finally:
                self.server.seats.release()
        else:
            why = f"The page is open in {MOST_VIEWERS} other places. Close one of them."
            self.refuse(HTTPStatus.TOO_MANY_REQUESTS, why)

    def do_POST(self) -> None:
        size, body = self.read_body()
        pairing = self.server.pairing if self.path == "/pair" else None
        if not self._admits(needs_token=not pairing):
            return
        if self.path != "/act" and not pairing:
            self.refuse(HTTPStatus.NOT_FOUND, "There is no such action. Reload the page.")
        elif size and size > _LARGEST_BODY:
            why = f"That is over the limit of {_LARGEST_BODY:,} bytes. Send less."
            self.refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, why)
        else:
            try:
                if pairing:
                    self._pair(pairing, _message(body))
                else:
                    self.answer(HTTPStatus.OK, self.server.page.act(_message(body)))
            except LyraError as error:
                self.refuse(HTTPStatus.BAD_REQUEST, str(error))

    def _pair(self, pairing: Pairing, message: Message) -> None:
        if key := pairing.pair(str(message.get("code")), str(message.get("name") or "")):
            self.answer(HTTPStatus.OK, {"key": key})
        else:
            why = "That code is wrong, used or too old. Run `lyra ui --pair` for a new one."
            self.refuse(HTTPStatus.UNAUTHORIZED, why, {"WWW-Authenticate": "Bearer"})

    def _admits(self, *, needs_token: bool) -> bool:
        host = self.headers.get("Host", "").lower()
        if not self._is_ours(host):
            self.refuse(HTTPStatus.FORBIDDEN, "That is not Lyra's address. Use `lyra ui`'s link.")
        elif self.headers.get("Origin", f"http://{host}").lower() != f"http://{host}":
            self.refuse(HTTPStatus.FORBIDDEN, "Other sites may not use Lyra's page.")
        elif self.server.closed.is_set() or (needs_token and not self.has_token()):
            command = "lyra ui --pair" if self.server.pairing else "lyra ui"
            why = f"This link is incomplete or out of date. Run `{command}`, and open its link."
            self.refuse(HTTPStatus.UNAUTHORIZED, why, {"WWW-Authenticate": "Bearer"})
        else:
            return True
        return False

    def _lead_in(self) -> None:
        if not _is_own_user(self.connection):
            why = "This link is only for Lyra's own user. Open the one that `lyra ui` printed."
            self.refuse(HTTPStatus.FORBIDDEN, why)
        elif self.server.redeem(self.path):
            self.send(HTTPStatus.SEE_OTHER, b"", {"Location": f"/#{self.server.token}"})
        else:
            self.refuse(HTTPStatus.GONE, "This link is used up or too old. Run `lyra ui` again.")

    def _is_ours(self, host: str) -> bool:
        """Another site may point its own name at this address. A tunnel may change the port."""
        name, _, port = host.rpartition(":")
        reached = self.connection.getsockname()[0].removeprefix("::ffff:")
        names = {"localhost", "127.0.0.1", "[::1]", _as_host(reached)}
        if not ipaddress.ip_address(self.server.socket.getsockname()[0]).is_loopback:
            names |= {socket.gethostname().lower(), _local_name()}
        return (name if port.isdecimal() else host) in names

    def _stream(self, most: int) -> None:
        """Each line is made only once the last has gone, so nothing queues for a slow browser."""
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _UNSENT_BYTES)
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.begin(HTTPStatus.OK, {"Content-Type": "application/x-ndjson"})
        for news in self.server.page.news(most):
            self.wfile.write(json.dumps(news, separators=(",", ":")).encode() + b"\n")
            if self.server.closed.wait(_BEAT_SECONDS) or not self.has_token():
                return


def _is_own_user(connection: socket.socket) -> bool:
    """TCP carries no credentials, but the kernel lists whose each socket of this machine is."""
    theirs, ours = connection.getpeername(), connection.getsockname()
    address = ipaddress.ip_address(theirs[0].removeprefix("::ffff:"))
    tables = (path.read_text().splitlines()[1:] for path in Path("/proc/net").glob("tcp*"))
    owners = {
        int(user)
        for _, near, far, state, _, _, _, user, *_ in map(str.split, chain(*tables))
        if (int(near[-4:], 16), int(far[-4:], 16)) == (theirs[1], ours[1]) and state != _TIME_WAIT
    }
    return (address.is_loopback or theirs[0] == ours[0]) and owners == {os.getuid()}


def _message(body: bytes) -> Message:
    try:
        message = json.loads(body)
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        raise LyraError("That is not a message. Send one JSON object.")
    return message


def _as_host(address: str) -> str:
    return f"[{address}]" if ":" in address else address


def _local_name() -> str:
    return f"{socket.gethostname().partition('.')[0].lower()}.local"
