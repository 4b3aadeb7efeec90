"""HTTP that gives up quickly on a dead network, and is patient with a slow server."""

import os
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from email.message import Message
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from threading import Thread
from typing import Any
from urllib import request
from urllib.error import HTTPError

_CHUNK = 1 << 18
_ADDRESS_TIMEOUT_S = 4.0
_CONNECT_DEADLINE_S = 10.0
_READ_TIMEOUT_S = 20
_ABSENT = (401, 403, 404)  # the Hub answers 401 for a repository that does not exist


class TransferError(Exception):
    """The network failed, as opposed to the disk; both raise OSError."""


class AbsentError(TransferError):
    """The server does not have the file."""


def head(url: str) -> Message:
    with _exchange(request.Request(url, method="HEAD")) as response:
        return response.headers


def chunks(url: str, offset: int) -> Iterator[tuple[int, bytes]]:
    """The body in pieces, each with its offset: from 0, if the server ignores the range."""
    headers = {"Range": f"bytes={offset}-"} if offset else {}
    with _exchange(request.Request(url, headers=headers)) as response:
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            offset = 0
        while chunk := response.read1(_CHUNK):
            yield offset, chunk
            offset += len(chunk)


@contextmanager
def _exchange(query: request.Request) -> Iterator[HTTPResponse]:
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        raise TransferError("HF_HUB_OFFLINE is set")
    patience = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    timeout = int(patience) if patience.isdecimal() else _READ_TIMEOUT_S
    opener = request.build_opener(_PlainHandler, _SecureHandler, _Redirects)
    try:
        with opener.open(query, timeout=timeout) as response:
            yield response
    except HTTPError as error:
        error.close()
        kind = AbsentError if error.code in _ABSENT else TransferError
        raise kind(f"HTTP {error.code}") from error
    except (OSError, HTTPException, ValueError) as error:
        raise TransferError(getattr(error, "reason", error)) from error


class _PlainConnection(HTTPConnection):
    """One deadline for connecting. A socket's time-out is per address, and omits the look-up."""

    def connect(self) -> None:
        read_timeout, self.timeout = self.timeout, _ADDRESS_TIMEOUT_S
        connect = super().connect
        outcome: Future[None] = Future()

        def attempt() -> None:
            try:
                connect()
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(error)

        Thread(target=attempt, daemon=True).start()
        try:
            outcome.result(_CONNECT_DEADLINE_S)
        except TimeoutError:
            raise TimeoutError("no answer") from None
        self.sock.settimeout(read_timeout)


class _SecureConnection(_PlainConnection, HTTPSConnection):
    """The same deadline, which here covers the TLS handshake too."""


class _PlainHandler(request.HTTPHandler):
    def http_open(self, req: request.Request) -> HTTPResponse:
        return self.do_open(_PlainConnection, req)


class _SecureHandler(request.HTTPSHandler):
    def https_open(self, req: request.Request) -> HTTPResponse:
        return self.do_open(_SecureConnection, req)


class _Redirects(request.HTTPRedirectHandler):
    def http_error_302(
        self, req: request.Request, fp: Any, code: int, msg: str, headers: Any
    ) -> Any:
        # A large file's checksum is on the Hub's redirect, and not on the server it points to.
        if req.get_method() == "HEAD" and "X-Linked-Etag" in headers:
            return fp
        return super().http_error_302(req, fp, code, msg, headers)

    http_error_301 = http_error_303 = http_error_307 = http_error_308 = http_error_302

    def redirect_request(self, req: request.Request, *args: Any, **kwargs: Any) -> Any:
        redirected = super().redirect_request(req, *args, **kwargs)
        if redirected is not None:
            redirected.method = req.get_method()  # Python before 3.13 turns HEAD into GET
        return redirected
