"""What only Home Assistant's websocket tells: the names exposed to Assist, and a device's id."""

import contextlib
import itertools
import json
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import connect

from lyra_voice.adapters.http.client import certificates, refusal
from lyra_voice.core.calls import ServiceError

_ASSISTANT = "conversation"
_MOST_BYTES = 32_000_000  # the states of some tens of thousands of entities
_SENSORS = ("sensor.", "binary_sensor.")

Ask = Callable[..., Any]


def exposed_names(base: str, token: str, seconds: float) -> list[str]:
    """Areas first and sensors last. A `ServiceError` "refused" has counted toward a ban."""
    with _asking(base, token, seconds) as ask:
        return [name for name in _names(ask) if isinstance(name, str)]


def device_id(base: str, token: str, seconds: float, marks: Iterable[list[str]]) -> str | None:
    """Of a device with one of these connections or identifiers: by preference, one in an area."""
    with _asking(base, token, seconds) as ask:
        devices = ask("config/device_registry/list")
        own = [d for m in marks for d in devices if m in (*d["connections"], *d["identifiers"])]
        return str(min(own, key=lambda device: not device["area_id"])["id"]) if own else None


@contextlib.contextmanager
def _asking(base: str, token: str, seconds: float) -> Iterator[Ask]:
    try:
        with _session(f"{base}/api/websocket", token, seconds) as ask:
            yield ask
    except InvalidStatus as error:
        raise refusal(base, error.response.status_code) from None
    except TimeoutError:
        raise ServiceError("slow", f"no answer in {seconds:g} seconds") from None
    except OSError as error:
        raise ServiceError("unreachable", f"cannot reach {base} ({error})") from None
    except (WebSocketException, ValueError, LookupError, TypeError, AttributeError):
        # Not its text, which can quote what was sent or received.
        raise ServiceError("nonsense", f"{base} did not answer as Home Assistant does") from None


def _names(ask: Ask) -> Iterator[object]:
    for area in ask("config/area_registry/list"):
        yield from (area["name"], *area.get("aliases", ()))
    shown = {each["entity_id"]: each["attributes"] for each in ask("get_states")}
    entries = ask("config/entity_registry/get_entries", entity_ids=list(shown))
    exposed = {
        entity
        for entity, entry in entries.items()
        if entry and entry["options"].get(_ASSISTANT, {}).get("should_expose")
    }
    # This list adds the entities with no unique id. To ask it as anyone else logs an error there.
    if ask("auth/current_user")["is_admin"]:
        listed = ask("homeassistant/expose_entity/list")["exposed_entities"]
        exposed |= {entity for entity, to in listed.items() if to.get(_ASSISTANT)}
    for entity in sorted(exposed & shown.keys(), key=lambda e: (e.startswith(_SENSORS), e)):
        yield shown[entity].get("friendly_name")
        yield from (entries.get(entity) or {}).get("aliases", ())


@contextlib.contextmanager
def _session(url: str, token: str, seconds: float) -> Iterator[Ask]:
    address, end, numbers = urlsplit(url), time.monotonic() + seconds, itertools.count(1)
    is_secure = address.scheme == "https"
    host = address.hostname, address.port or (443 if is_secure else 80)
    # On a socket that it is given, the library uses no proxy and follows no redirect.
    with (
        socket.create_connection(host, seconds) as line,
        connect(
            address._replace(scheme="wss" if is_secure else "ws").geturl(),
            sock=line,
            ssl=certificates() if is_secure else None,
            user_agent_header="lyra-voice",
            open_timeout=seconds,
            ping_interval=None,
            max_size=_MOST_BYTES,
        ) as server,
    ):

        def receive() -> Any:
            return json.loads(server.recv(max(end - time.monotonic(), 0)))

        def ask(command: str, **fields: object) -> Any:
            server.send(json.dumps({"id": next(numbers), "type": command, **fields}))
            return receive()["result"]

        if receive()["type"] != "auth_required":
            raise ValueError
        server.send(json.dumps({"type": "auth", "access_token": token}))
        if receive()["type"] != "auth_ok":
            raise ServiceError("refused", "home_assistant.token was refused; replace it")
        yield ask
