"""An OpenAI-compatible server's streamed answer."""

import contextlib
import itertools
import json
import re
from collections.abc import Generator, Iterable, Iterator
from urllib.parse import urlsplit

from lyra_voice.adapters.chat import Message, OutOfTokens
from lyra_voice.adapters.http.client import (
    Deadline,
    Query,
    RejectedError,
    chunks,
    fetch_json,
    token_of,
)
from lyra_voice.config.services import Chat
from lyra_voice.core.calls import ServiceError

_PATH = "/chat/completions"
_SIZE = re.compile(r"(?<![\dx.])(\d+(?:\.\d+)?)([mb])(?![a-z])", re.IGNORECASE)
_TRUSTED_BILLIONS = 7


class ServerModel:
    def __init__(self, settings: Chat) -> None:
        self._settings = settings
        base = settings.url.removesuffix(_PATH)
        self.address = base + ("" if urlsplit(base).path else "/v1")
        self._url = self.address + _PATH
        self._name = settings.model

    @property
    def is_small(self) -> bool:
        """Going by its name, as in "llama3.2:1b"."""
        size = _SIZE.search(self._name)
        return bool(size and (size[2] in "mM" or float(size[1]) < _TRUSTED_BILLIONS))

    def answer(self, messages: list[Message], deadline: Deadline) -> Generator[str, None, None]:
        """Closing it hangs up, which stops the server. So no token limit has to cut reasoning."""
        finish = None
        with contextlib.closing(self._ask(messages, deadline)) as body:
            for data in _events(body):
                if data == b"[DONE]":
                    finish = finish or "stop"
                    break
                text, reason = self._read(data)
                finish = reason or finish
                yield text
        if finish == "length":
            raise OutOfTokens
        if not finish:
            raise ServiceError("nonsense", f"{self._url} broke off, or does not stream")

    def offered(self, deadline: Deadline) -> list[str]:
        answer = fetch_json(Query(f"{self.address}/models", token=self._token()), deadline)
        try:
            return [entry["id"].removesuffix(":latest") for entry in answer["data"] or ()]
        except (LookupError, TypeError, AttributeError):
            raise ServiceError("nonsense", f"{self.address} is no OpenAI-style server") from None

    def _token(self) -> str:
        return token_of(self._settings.api_key, "chat.api_key")

    def _ask(self, messages: list[Message], deadline: Deadline) -> Generator[bytes, None, None]:
        """Without `reasoning_effort` Ollama thinks in silence; with it, some servers refuse."""
        body = {"messages": messages, "stream": True, "reasoning_effort": "none"}
        if self._settings.model:
            body["model"] = self._settings.model
        while True:
            try:
                yield from chunks(Query(self._url, body=body, token=self._token()), deadline)
                return
            except RejectedError as error:
                if "model" not in body and "model" in error.reason:
                    body["model"] = self._only_model(deadline)
                elif not body.pop("reasoning_effort", None):
                    raise

    def _only_model(self, deadline: Deadline) -> str:
        if len(offered := self.offered(deadline)) != 1:
            raise ServiceError("unchosen", f"{self.address} needs chat.model; see `lyra doctor`")
        return offered[0]

    def _read(self, data: bytes) -> tuple[str, str | None]:
        """A chunk's text, and why it is the last. The fields for reasoning stay unread."""
        try:
            chunk = json.loads(data)
            if chunk.get("error"):
                raise ServiceError("nonsense", f"{self._url} failed midway; see its log")
            self._name = f"{self._settings.model} {chunk.get('model', '')}"
            choice = (chunk.get("choices") or [{}])[0]
            text = (choice.get("delta") or {}).get("content") or ""
            if not isinstance(text, str):
                raise TypeError
            return text, choice.get("finish_reason")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ServiceError("nonsense", f"{self._url} sent a malformed chunk") from None


def _events(body: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each server-sent event; comments and other fields are skipped."""
    rest = b""
    for chunk in itertools.chain(body, [b"\n"]):
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (data := line[5:].strip()):
                yield data
