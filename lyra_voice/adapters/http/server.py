"""What Lyra's HTTP servers share: a token, answers in JSON, and no log."""

import contextlib
import hmac
import json
from collections.abc import Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from lyra_voice.adapters.bounded_threads import PortServer

Headers = Mapping[str, str]

_TIMEOUT_SECONDS = 10
_DISCARDED_BYTES = 1_000_000


class Server(PortServer):
    def __init__(self, address: str, port: int, token: str, handler: "type[Handler]") -> None:
        self.token = token
        super().__init__(address, port, handler)


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = _TIMEOUT_SECONDS

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    @property
    def bearer(self) -> str:
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""

    def has_token(self) -> bool:
        given = self.bearer.encode("latin-1", "replace")
        return bool(given) and hmac.compare_digest(given, self.server.token.encode())

    def read_body(self) -> tuple[int | None, bytes]:
        """With the size that was announced. Call it before any refusal: what is left unread
        would reset the connection before the refusal is seen."""
        length = self.headers.get("Content-Length", "").strip()
        size = int(length) if length.isdecimal() and len(length) < 20 else None
        return size, self.rfile.read(size) if size and size <= _DISCARDED_BYTES else b""

    def refuse(self, status: HTTPStatus, why: str, headers: Headers | None = None) -> None:
        self.answer(status, {"error": why}, headers)

    def answer(
        self, status: HTTPStatus, fields: Mapping[str, Any], headers: Headers | None = None
    ) -> None:
        body = json.dumps(fields).encode() + b"\n"
        self.send(status, body, {"Content-Type": "application/json", **(headers or {})})

    def send(self, status: HTTPStatus, body: bytes, headers: Headers) -> None:
        self.begin(status, {"Content-Length": str(len(body)), **headers})
        self.wfile.write(body)

    def begin(self, status: HTTPStatus, headers: Headers) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
