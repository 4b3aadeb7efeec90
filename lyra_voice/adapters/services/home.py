"""Home Assistant's conversation API, which acts on what it is sent, so nothing is sent twice."""

import contextlib
import html
import math
import re
from collections.abc import Iterator, Mapping
from threading import Event
from typing import Any

from lyra_voice.adapters.http.client import Deadline, Query, RejectedError, fetch_json, token_of
from lyra_voice.adapters.mqtt.topics import Topics, node_id, room_name
from lyra_voice.config import Config
from lyra_voice.core.calls import Service, ServiceError
from lyra_voice.core.clock import RealClock

_PATH = "/api/conversation/process"
_CONVERSATION_SECONDS = 300  # after which Home Assistant has forgotten it too
_LONGEST_SPEECH = 600
_DEVICE_SECONDS, _RETRY_SECONDS, _LOOK_UP_SECONDS = 900.0, 60.0, 3.0


def open(config: Config) -> Service:
    return _HomeAssistant(config)


def check(config: Config) -> str:
    """Raises `ServiceError` as a request would, but asks for nothing. Returns the address."""
    settings, deadline = config.home_assistant, Deadline(config.timeouts.home_assistant)
    url, token = base_of(settings.url), token_of(settings.token, "home_assistant.token")
    answer = _fetch(Query(f"{url}/api/", token=token), deadline)
    if not (isinstance(answer, dict) and "message" in answer):
        raise ServiceError("misdirected", f"{url} is not Home Assistant")
    if settings.agent:
        # With no text it is always rejected, and an unknown agent is the first complaint.
        with contextlib.suppress(RejectedError):
            _fetch(Query(url + _PATH, body={"agent_id": settings.agent}, token=token), deadline)
    return url


def base_of(url: str) -> str:
    return url.removesuffix(_PATH).removesuffix("/api")


def _fetch(query: Query, deadline: Deadline) -> Any:
    try:
        return fetch_json(query, deadline)
    except ServiceError as error:
        if isinstance(error, RejectedError) and "agent" in error.reason:
            advice = "Home Assistant has no such agent. Correct home_assistant.agent, or empty it."
            raise ServiceError("no_agent", advice) from None
        if error.kind == "forbidden":
            advice = "Home Assistant has banned this machine. Take it out of ip_bans.yaml there."
            raise ServiceError("banned", advice) from None
        raise


class _HomeAssistant:
    def __init__(self, config: Config) -> None:
        self._settings, self._seconds = config.home_assistant, config.timeouts.home_assistant
        self._url = base_of(self._settings.url) + _PATH
        self._language = config.locale.language
        self._clock = RealClock()
        self._refused_token: str | None = None
        self._conversation: object = None
        self._conversation_ends = 0.0
        self._config = config
        self._device_id: str | None = None
        self._device_due = -math.inf

    def __call__(self, arguments: Mapping[str, Any], _cancelled: Event) -> Mapping[str, Any]:
        """Ignores cancellation: to hang up could leave a request half done."""
        token = token_of(self._settings.token, "home_assistant.token")
        if token == self._refused_token:  # each refusal counts toward a ban of this machine
            raise ServiceError("refused", "home_assistant.token was refused; replace it")
        ongoing = self._clock().elapsed < self._conversation_ends
        body = {
            "text": arguments["text"],
            "language": self._language,
            "agent_id": self._settings.agent,
            "conversation_id": ongoing and self._conversation,
        }
        try:
            answer = self._send(body, token, Deadline(self._seconds))
        except ServiceError as error:
            if error.kind == "refused":
                self._refused_token = token
            raise
        try:
            values = _read(answer)
        except (LookupError, TypeError, AttributeError):
            raise ServiceError("nonsense", f"{self._url} gave no conversation response") from None
        self._conversation = answer.get("conversation_id")
        self._conversation_ends = self._clock().elapsed + _CONVERSATION_SECONDS
        return values

    def _send(self, body: Mapping[str, object], token: str, deadline: Deadline) -> Any:
        fields = {**body, "device_id": self._device(token)}
        query = Query(self._url, body={k: v for k, v in fields.items() if v}, token=token)
        try:
            return _fetch(query, deadline)
        except RejectedError as error:
            if not (self._device_id and "device_id" in error.reason):
                raise
        # An older release does not know the field, and has done nothing.
        self._device_id, self._device_due = None, self._clock().elapsed + _DEVICE_SECONDS
        return self._send(body, token, deadline)

    def _device(self, token: str) -> str | None:
        """Its area is what "the lights" means. A satellite is looked for until it is added."""
        now, config = self._clock().elapsed, self._config
        if now >= self._device_due and (config.satellite.port or config.mqtt.host):
            from lyra_voice.adapters.home_names import device_id

            seconds = min(_LOOK_UP_SECONDS, self._seconds / 2)
            try:
                self._device_id = device_id(base_of(self._url), token, seconds, _marks(config))
            except ServiceError as error:
                if error.kind == "refused":
                    raise
                if error.kind != "unreachable":
                    self._device_due = now + _RETRY_SECONDS
            else:
                if self._device_id or not config.satellite.port:
                    self._device_due = now + _DEVICE_SECONDS
        return self._device_id


def _marks(config: Config) -> Iterator[list[str]]:
    """What this room may be in the device registry: a satellite, or else a device on MQTT."""
    if config.satellite.port:
        from lyra_voice.adapters.esphome.identity import Identity

        yield ["mac", Identity.on_port(config.satellite.port).mac.hex(":")]
    if config.mqtt.host:
        yield ["mqtt", node_id(Topics(config.mqtt.prefix, room_name(config.mqtt)))]


def _read(answer: Mapping[str, Any]) -> Mapping[str, Any]:
    """A failure comes with HTTP 200 too, and a partial one even with words of success."""
    response = answer["response"]
    data = response.get("data") or {}
    return {
        "type": str(response["response_type"]),
        "code": data.get("code"),
        "speech": _speech(response.get("speech") or {}),
        "succeeded": bool(data.get("success")),
        "failed": tuple(
            str(target.get("name") or target["id"]) for target in data.get("failed") or ()
        ),
        "asks": answer.get("continue_conversation") is True,
    }


def _speech(forms: Mapping[str, Any]) -> str:
    marked_up = (forms.get("ssml") or {}).get("speech") or ""
    plain = (forms.get("plain") or {}).get("speech")
    return speakable(plain or html.unescape(re.sub(r"<[^<>]*>", " ", marked_up)))


def speakable(text: str) -> str:
    text = " ".join(text.encode(errors="ignore").decode().split())
    if len(text) > _LONGEST_SPEECH:
        text = text[:_LONGEST_SPEECH]
        text = text.rpartition(". ")[0] or text.rpartition(" ")[0]
    if not any(map(str.isalnum, text)):
        return ""
    return text if text[-1] in ".?!" else f"{text}."
