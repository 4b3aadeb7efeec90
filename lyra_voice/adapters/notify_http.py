"""`POST /notify`, for senders that cannot run a command."""

import contextlib
import hmac
import json
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from lyra_voice.adapters.few_threads import FewThreads
from lyra_voice.core.config.notices import Notices
from lyra_voice.core.errors import ConfigError, LyraError
from lyra_voice.core.messages import LARGEST_MESSAGE, MessageRefusedError, Refusal, too_large

Take = Callable[[bytes], dict[str, Any]]

_SHORTEST_TOKEN = 16
_TIMEOUT_SECONDS = 10
_DISCARDED_BYTES = 1_000_000
_STATUS = {
    Refusal.BUSY: HTTPStatus.TOO_MANY_REQUESTS,
    Refusal.FAILED: HTTPStatus.SERVICE_UNAVAILABLE,
}


class _Server(FewThreads, socketserver.TCPServer):
    allow_reuse_address = True

    def __init__(self, address: str, port: int, token: str, take: Take) -> None:
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        self.token = token.encode()
        self.take = take
        super().__init__((address, port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = _TIMEOUT_SECONDS

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        self._refuse(HTTPStatus.METHOD_NOT_ALLOWED, "Send notices with POST.", {"Allow": "POST"})

    def do_POST(self) -> None:
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        known = hmac.compare_digest(token.strip().encode("latin-1", "replace"), self.server.token)
        length = self.headers.get("Content-Length", "").strip()
        size = int(length) if length.isdecimal() and len(length) < 20 else None
        # What is left unread would reset the connection before the refusal is seen.
        body = self.rfile.read(size) if size and size <= _DISCARDED_BYTES else b""
        if scheme.lower() != "bearer" or not known:
            fix = "Send notices.http_token in the header Authorization: Bearer TOKEN."
            self._refuse(HTTPStatus.UNAUTHORIZED, fix, {"WWW-Authenticate": "Bearer"})
        elif self.path.partition("?")[0].rstrip("/") != "/notify":
            self._refuse(HTTPStatus.NOT_FOUND, "Send notices to /notify.")
        elif size is None:
            self._refuse(HTTPStatus.LENGTH_REQUIRED, "Send the body with a Content-Length.")
        elif size > LARGEST_MESSAGE:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, str(too_large()))
        elif len(body) == size:
            self._take(body)

    def _take(self, body: bytes) -> None:
        try:
            self._answer(HTTPStatus.ACCEPTED, self.server.take(body), {})
        except MessageRefusedError as error:
            again = {"Retry-After": "1"} if error.refusal is Refusal.BUSY else {}
            self._refuse(_STATUS.get(error.refusal, HTTPStatus.BAD_REQUEST), str(error), again)
        except LyraError as error:
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, str(error))

    def _refuse(self, status: HTTPStatus, why: str, headers: dict[str, str] | None = None) -> None:
        self._answer(status, {"error": why}, headers or {})

    def _answer(self, status: HTTPStatus, fields: dict[str, Any], headers: dict[str, str]) -> None:
        body = json.dumps(fields).encode() + b"\n"
        self.send_response(status)
        described = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        for name, value in (described | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


@contextlib.contextmanager
def serving(settings: Notices, take: Take) -> Iterator[None]:
    """Calls `take` with each body, from other threads."""
    token = settings.http_token.reveal("notices.http_token")
    if len(token) < _SHORTEST_TOKEN:
        raise ConfigError(
            f"notices.http_port needs a notices.http_token of {_SHORTEST_TOKEN} characters or more."
            " Make one with `openssl rand -hex 16`."
        )
    address, port = settings.http_address, settings.http_port
    try:
        server = _Server(address, port, token, take)
    except (OSError, TypeError) as error:
        raise LyraError(
            f"Cannot listen on {address}, port {port}: {error}. "
            "Change notices.http_port or notices.http_address."
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.2,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
