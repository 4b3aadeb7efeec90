"""`POST /notify`, for senders that cannot run a command."""

import contextlib
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any

from lyra_voice.adapters.http import server as http_server
from lyra_voice.config.notices import Notices
from lyra_voice.core.errors import ConfigError, LyraError
from lyra_voice.core.messaging.messages import (
    LARGEST_MESSAGE,
    MessageRefusedError,
    Refusal,
    too_large,
)

Take = Callable[[bytes], dict[str, Any]]

_SHORTEST_TOKEN = 16
_STATUS = {
    Refusal.BUSY: HTTPStatus.TOO_MANY_REQUESTS,
    Refusal.FAILED: HTTPStatus.SERVICE_UNAVAILABLE,
}


class _Server(http_server.Server):
    def __init__(self, address: str, port: int, token: str, take: Take) -> None:
        self.take = take
        super().__init__(address, port, token, _Handler)


class _Handler(http_server.Handler):
    server: _Server

    def do_GET(self) -> None:
        self.refuse(HTTPStatus.METHOD_NOT_ALLOWED, "Send notices with POST.", {"Allow": "POST"})

    def do_POST(self) -> None:
        size, body = self.read_body()
        if not self.has_token():
            fix = "Send notices.http_token in the header Authorization: Bearer TOKEN."
            self.refuse(HTTPStatus.UNAUTHORIZED, fix, {"WWW-Authenticate": "Bearer"})
        elif self.path.partition("?")[0].rstrip("/") != "/notify":
            self.refuse(HTTPStatus.NOT_FOUND, "Send notices to /notify.")
        elif size is None:
            self.refuse(HTTPStatus.LENGTH_REQUIRED, "Send the body with a Content-Length.")
        elif size > LARGEST_MESSAGE:
            self.refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, str(too_large()))
        elif len(body) == size:
            self._take(body)

    def _take(self, body: bytes) -> None:
        try:
            self.answer(HTTPStatus.ACCEPTED, self.server.take(body))
        except MessageRefusedError as error:
            again = {"Retry-After": "1"} if error.refusal is Refusal.BUSY else {}
            self.refuse(_STATUS.get(error.refusal, HTTPStatus.BAD_REQUEST), str(error), again)
        except LyraError as error:
            self.refuse(HTTPStatus.SERVICE_UNAVAILABLE, str(error))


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
    with server.running():
        yield
