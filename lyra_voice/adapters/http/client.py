"""HTTP for services: only ever to the host that was configured, and never past a deadline."""

import asyncio
import contextlib
import json
import ssl
import time
from collections.abc import AsyncGenerator, Generator, Mapping
from dataclasses import dataclass, field
from functools import cache
from threading import Event
from typing import Any

import httpx

from lyra_voice.config.secret import Secret
from lyra_voice.core.calls import ServiceError
from lyra_voice.core.errors import ConfigError

_CONNECT_SECONDS = 4.0
_GLANCE_SECONDS = 0.05
_MOST_BYTES = 4_000_000
_REJECTED = (400, 422)
_KIND_OF_STATUS = {401: "refused", 403: "forbidden", 429: "busy", 503: "busy"}


class RejectedError(ServiceError):
    """The server found the request itself wrong, and so did nothing."""

    def __init__(self, url: str, status: int, reason: str) -> None:
        super().__init__("rejected", f"{url} answers HTTP {status}")
        self.reason = reason
        """In the server's words, which may quote what was sent, so it is never shown."""


class Deadline:
    """Ends a wait, when its time is up or when nobody wants the answer any more."""

    def __init__(self, seconds: float, cancelled: Event | None = None) -> None:
        self._seconds, self._cancelled = seconds, cancelled
        self.renew()

    def renew(self) -> None:
        self._end = time.monotonic() + self._seconds

    def check(self) -> None:
        if self._cancelled and self._cancelled.is_set():
            raise ServiceError("cancelled", "the answer is no longer wanted")
        if time.monotonic() >= self._end:
            raise ServiceError("slow", f"no answer in {self._seconds:g} seconds")


@dataclass(frozen=True)
class Query:
    """A POST if it has a body. After "slow" or "nonsense", it may have been carried out."""

    url: str
    parameters: Mapping[str, str | float] = field(default_factory=dict)
    body: object = None
    token: str = field(default="", repr=False)


def token_of(secret: Secret, setting: str) -> str:
    try:
        token = secret.reveal(setting)
    except ConfigError as error:
        raise ServiceError("no_token", str(error)) from None
    token = token.removeprefix("Bearer ")
    if not (token.isascii() and token.isprintable()):
        raise ServiceError("no_token", f"{setting} is not one line of ASCII. Copy it again.")
    return token


def fetch_json(query: Query, deadline: Deadline) -> Any:
    try:
        return json.loads(b"".join(chunks(query, deadline)))
    except (ValueError, RecursionError):
        raise ServiceError("nonsense", f"{query.url} did not answer in JSON") from None


def chunks(query: Query, deadline: Deadline) -> Generator[bytes, None, None]:
    """The body as it arrives. Closing the generator hangs up.

    It is asynchronous inside because nothing can interrupt a blocking read or a name look-up.
    """
    deadline.check()
    body = _body(query)
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        try:
            while (chunk := loop.run_until_complete(_next(body, deadline))) is not None:
                yield chunk
        finally:
            loop.run_until_complete(body.aclose())
            loop.run_until_complete(loop.shutdown_asyncgens())


async def _next(body: AsyncGenerator[bytes, None], deadline: Deadline) -> bytes | None:
    arrival = asyncio.ensure_future(anext(body, None))
    try:
        while not arrival.done():
            deadline.check()
            await asyncio.wait([arrival], timeout=_GLANCE_SECONDS)
        return arrival.result()
    finally:
        # Again and again, since a cancellation that meets the end of connecting can be lost.
        while arrival.cancel():
            await asyncio.wait([arrival], timeout=_GLANCE_SECONDS)


async def _body(query: Query) -> AsyncGenerator[bytes, None]:
    headers = {"User-Agent": "lyra-voice", "Accept-Encoding": "identity"}
    if query.token:
        headers["Authorization"] = f"Bearer {query.token}"
    client = httpx.AsyncClient(
        headers=headers,
        timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
        verify=certificates() if query.url.lower().startswith("https") else False,
        trust_env=False,  # no proxy variable and no .netrc
        follow_redirects=False,
    )
    content = None if query.body is None else json.dumps(query.body)
    try:
        async with (
            client,
            client.stream(
                "POST" if content else "GET",
                query.url,
                params=dict(query.parameters) or None,
                content=content,
                headers={"Content-Type": "application/json"} if content else None,
            ) as response,
        ):
            if response.status_code not in _REJECTED and not response.is_success:
                raise refusal(query.url, response.status_code)
            reason = b""
            async for chunk in response.aiter_raw():
                if response.num_bytes_downloaded > _MOST_BYTES:
                    raise ServiceError("nonsense", f"{query.url} sent too much")
                if response.is_success:
                    yield chunk
                else:
                    reason += chunk
            if not response.is_success:
                raise RejectedError(query.url, response.status_code, reason.decode(errors="ignore"))
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL, UnicodeError) as error:
        cause = str(error) or "no answer"
        raise ServiceError("unreachable", f"cannot reach {query.url} ({cause})") from None
    except httpx.HTTPError as error:
        # Not its text, which can quote what was sent or received.
        raise ServiceError("nonsense", f"{query.url} broke off ({type(error).__name__})") from None


def refusal(url: str, status: int) -> ServiceError:
    if 300 <= status < 400:
        return ServiceError("misdirected", f"{url} redirects; configure the final address")
    if status in (404, 405):
        return ServiceError("misdirected", f"{url} answers HTTP {status}; check the settings")
    return ServiceError(_KIND_OF_STATUS.get(status, "nonsense"), f"{url} answers HTTP {status}")


@cache
def certificates() -> ssl.SSLContext:
    """The system's own, so that a household's private authority counts."""
    return ssl.create_default_context()
