"""The connection over which rooms settle things among themselves.

It is apart from the one for notices, since it wants the opposite of a broker: every retained
message, and nothing kept while it is away. Each run has a name of its own, so `lyra chat` may use
a running daemon's settings.
"""

import contextlib
import socket
import sys
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from lyra_voice.adapters.mqtt.client import client_for, not_connected, port, untested
from lyra_voice.adapters.mqtt.topics import Topics, room_name
from lyra_voice.config.notices import Mqtt

ROOMS, TO = "rooms", "to"
_KEEPALIVE_SECONDS = 15
_LONGEST_RETRY_SECONDS = 4
_LARGEST_PACKET = 256 * 1024
_MOST_IN_FLIGHT = 65_535  # a broker drops the retained messages that it may not send at once
_RETURN_SECONDS = 15
_GOODBYE_SECONDS = 2.0


class HouseLine:
    """`receive` is called in its thread, with the two levels of a topic that follow the house's.

    `changed` is called with False as a connection ends, and with True once the next one has brought
    all the retained messages.
    """

    def __init__(
        self,
        settings: Mqtt,
        branches: Sequence[str],
        receive: Callable[[str, str, bytes], None],
        changed: Callable[[bool], None],
    ) -> None:
        self.room, self.id = room_name(settings), uuid.uuid4().hex[:8]
        self.outage: str | None = None
        self.is_up = False
        self._settings, self._receive, self._changed = settings, receive, changed
        topics = Topics(settings.prefix, self.room)
        self._root = topics.house
        self._wanted = [*(f"{branch}/+" for branch in (ROOMS, *branches)), f"{TO}/{self.id}"]
        self._connected_at = 0.0
        self._client = client = client_for(settings, topics.own(self.id).replace("/", "."))
        client.manual_ack_set(False)
        client.will_set(f"{self._root}/{ROOMS}/{self.id}")
        client.reconnect_delay_set(1, _LONGEST_RETRY_SECONDS)
        client.on_connect = self._on_connect
        client.on_connect_fail = self._on_connect_fail
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message

    @property
    def refusal(self) -> str | None:
        is_overdue = time.monotonic() > self._connected_at + _RETURN_SECONDS
        is_shut_out = is_overdue and self._client.is_connected() and not self.is_up
        return untested(self._settings, [f"{self._root}/#"]) if is_shut_out else None

    def start(self) -> None:
        wishes = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        wishes.ReceiveMaximum, wishes.MaximumPacketSize = _MOST_IN_FLIGHT, _LARGEST_PACKET
        host, number = self._settings.host, port(self._settings)
        self._client.connect_async(
            host, number, _KEEPALIVE_SECONDS, clean_start=True, properties=wishes
        )
        self._client.loop_start()

    def close(self) -> None:
        """Waits a moment for what has been published to leave."""
        if self.is_up:
            goodbye = self._client.publish(f"{self._root}/{ROOMS}/{self.id}", qos=1)
            with contextlib.suppress(RuntimeError, ValueError):
                goodbye.wait_for_publish(_GOODBYE_SECONDS)
        self._client.disconnect()

    def publish(self, branch: str, leaf: str, payload: str, *, retain: bool = False) -> None:
        """Dropped while there is no connection. Only what is retained is ever sent twice."""
        if self.is_up:
            self._client.publish(f"{self._root}/{branch}/{leaf}", payload, int(retain), retain)

    def _on_connect(self, client: Client, _data: Any, _flags: Any, why: ReasonCode, _: Any) -> None:
        self._connected_at = time.monotonic()
        self.outage = not_connected(self._settings, why) if why.is_failure else None
        if not why.is_failure:
            self._hurry(socket.TCP_NODELAY)
            client.subscribe([(f"{self._root}/{topic}", 1) for topic in self._wanted])
            client.publish(f"{self._root}/{TO}/{self.id}", qos=1)  # it comes after all the retained

    def _on_connect_fail(self, _client: Client, _data: Any) -> None:
        self.outage = not_connected(self._settings, sys.exception() or TimeoutError())

    def _on_disconnect(self, *_: Any) -> None:
        self.outage, self.is_up = self.outage or not_connected(self._settings, None), False
        self._changed(False)

    def _on_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        self._hurry(getattr(socket, "TCP_QUICKACK", socket.TCP_NODELAY))
        *_, branch, leaf = message.topic.split("/")
        if branch == TO and not message.payload:
            self.is_up = True
            self._changed(True)
        else:
            self._receive(branch, leaf, bytes(message.payload))

    def _hurry(self, option: int) -> None:
        """Nagle's algorithm, here or in the broker, would hold a small message for 40 ms."""
        if isinstance(line := self._client.socket(), socket.socket):
            with contextlib.suppress(OSError):
                line.setsockopt(socket.IPPROTO_TCP, option, 1)
