"""A connection to an MQTT 5 broker that mends itself."""

import contextlib
import queue
import ssl
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from lyra_voice.core.config.notices import Mqtt
from lyra_voice.core.errors import ConfigError, LyraError

ONLINE, OFFLINE = "online", "offline"
_KEEPALIVE_SECONDS = 30
_LONGEST_RETRY_SECONDS = 5
_SESSION_SECONDS = 3600  # how long the broker keeps messages for a Lyra that is away
_LARGEST_PACKET = 256 * 1024
_MOST_UNSENT = 1000
# Far above a broker's usual 20, or an emergency would wait there behind a burst, or be dropped.
_MOST_UNFINISHED = 20_000

Finish = Callable[[], None]
Receive = Callable[[str, bytes], Finish | None]


class Broker:
    """`subscriptions` are called in its own thread, with the topic and the payload.

    Each may return what is left to do, which a second thread does in order. Only then is the
    broker told that the message has arrived, so one that is lost with the process comes again.
    """

    def __init__(
        self, settings: Mqtt, availability_topic: str, subscriptions: Mapping[str, Receive]
    ) -> None:
        tls = settings.tls or bool(settings.ca_file)
        self._host, self._port = settings.host, settings.port or (8883 if tls else 1883)
        self._availability_topic = availability_topic
        self._topics = list(subscriptions)
        self._unfinished: queue.Queue[tuple[Finish | None, int, int]] = queue.Queue(
            _MOST_UNFINISHED
        )
        self._closed = threading.Event()
        self.connections = 0
        """How often it has connected."""
        self.trouble: str | None = None
        self._client = client = Client(
            CallbackAPIVersion.VERSION2,
            availability_topic.rpartition("/")[0].replace("/", "."),
            protocol=MQTTv5,
            manual_ack=True,
        )
        if settings.username or settings.password:
            client.username_pw_set(settings.username, settings.password.reveal("mqtt.password"))
        if tls:
            client.tls_set_context(_trusting(settings.ca_file))
        client.will_set(availability_topic, OFFLINE, qos=1, retain=True)
        client.reconnect_delay_set(1, _LONGEST_RETRY_SECONDS)
        client.max_queued_messages_set(_MOST_UNSENT)
        client.on_connect = self._on_connect
        client.on_connect_fail = self._on_connect_fail
        client.on_disconnect = self._on_disconnect
        client.on_message = self._queueing(lambda _topic, _payload: None)  # an old session's
        for topic, receive in subscriptions.items():
            client.message_callback_add(topic, self._queueing(receive))

    @property
    def connected(self) -> bool:
        return self._client.is_connected()

    def start(self) -> None:
        wishes = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        wishes.SessionExpiryInterval = _SESSION_SECONDS
        wishes.ReceiveMaximum = _MOST_UNFINISHED
        wishes.MaximumPacketSize = _LARGEST_PACKET
        self._client.connect_async(
            self._host, self._port, _KEEPALIVE_SECONDS, clean_start=False, properties=wishes
        )
        self._client.loop_start()
        threading.Thread(target=self._finish_all, daemon=True).start()

    def close(self) -> None:
        """Does not wait for its threads, which may be waiting for a loop that has ended."""
        self._closed.set()
        if self.connected:
            goodbye = self._client.publish(self._availability_topic, OFFLINE, 1, retain=True)
            with contextlib.suppress(RuntimeError, ValueError):
                goodbye.wait_for_publish(1)
        self._client.disconnect()

    def publish(self, topic: str, payload: str, *, qos: int = 1, retain: bool = False) -> None:
        """Dropped while there is no connection."""
        if self.connected:
            self._client.publish(topic, payload, qos, retain)

    def _queueing(self, receive: Receive) -> Callable[[Client, Any, MQTTMessage], None]:
        def on_message(_client: Client, _data: Any, message: MQTTMessage) -> None:
            with contextlib.suppress(LyraError):
                finish = receive(message.topic, bytes(message.payload))
                self._unfinished.put((finish, message.mid, message.qos))

        return on_message

    def _finish_all(self) -> None:
        while not self._closed.is_set():
            with contextlib.suppress(queue.Empty, LyraError):
                finish, number, qos = self._unfinished.get(timeout=1)
                if finish:
                    finish()
                self._client.ack(number, qos)

    def _on_connect(self, client: Client, _data: Any, _flags: Any, why: ReasonCode, _: Any) -> None:
        if why.is_failure:
            self._note(f"it says {str(why).lower()}", "mqtt.username and mqtt.password")
            return
        # A notice that was published as retained would otherwise be spoken at every connection.
        options = SubscribeOptions(1, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND)
        client.subscribe([(topic, options) for topic in self._topics])
        self.publish(self._availability_topic, ONLINE, retain=True)
        self.trouble = None
        self.connections += 1

    def _on_connect_fail(self, _client: Client, _data: Any) -> None:
        error = sys.exception()
        if isinstance(error, ssl.SSLCertVerificationError):
            self._note("its certificate is not trusted for that name", "mqtt.ca_file")
        else:
            cause = getattr(error, "strerror", None) or "it does not answer"
            self._note(cause.lower(), "that it runs, and mqtt.host, mqtt.port and mqtt.tls")

    def _on_disconnect(self, _client: Client, _data: Any, _flags: Any, *_: Any) -> None:
        if self.trouble is None:
            self._note("it hung up", "mqtt.tls, and that no other Lyra has this mqtt.room")

    def _note(self, cause: str, check: str) -> None:
        self.trouble = (
            f"No connection to the MQTT broker at {self._host}:{self._port}: {cause}. "
            f"Lyra keeps trying. If this lasts, check {check}."
        )


def _trusting(ca_file: str) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=Path(ca_file).expanduser() if ca_file else None)
    except (OSError, ValueError, RuntimeError):
        raise ConfigError(
            f"mqtt.ca_file {ca_file} is missing or holds no certificate. Give a PEM file."
        ) from None
