"""A connection to an MQTT 5 broker that mends itself."""

import contextlib
import queue
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, topic_matches_sub
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from lyra_voice.adapters.mqtt.client import (
    client_for,
    not_allowed,
    not_connected,
    not_subscribed,
    port,
    untested,
    withheld,
)
from lyra_voice.config.notices import Mqtt
from lyra_voice.core.errors import LyraError

ONLINE, OFFLINE = "online", "offline"
_KEEPALIVE_SECONDS = 30
_LONGEST_RETRY_SECONDS = 5
_SESSION_SECONDS = 3600  # how long the broker keeps messages for a Lyra that is away
_LARGEST_PACKET = 256 * 1024
_MOST_UNSENT = 1000
_MOST_TOPICS = 1000
_FLEETING_SECONDS = 5
_RETURN_SECONDS = 15  # for a message of its own to come back
# Far above a broker's usual 20, or an emergency would wait there behind a burst, or be dropped.
_MOST_UNFINISHED = 20_000

Finish = Callable[[], None]
Receive = Callable[[str, bytes], Finish | None]


class Broker:
    """`subscriptions` are called in its own thread, with the topic and the payload.

    Each may return what is left to do, which a second thread does in order. Only then is the
    broker told that the message has arrived, so one that is lost with the process comes again.

    Mosquitto's `acl_file` grants any subscription, and then passes nothing on. So something must
    come back on each: an empty message, or for a wildcard what Lyra publishes anyway.
    """

    def __init__(
        self, settings: Mqtt, availability_topic: str, subscriptions: Mapping[str, Receive]
    ) -> None:
        self._settings = settings
        self._availability_topic = availability_topic
        self._topics = list(subscriptions)
        self._probes = [topic for topic in subscriptions if "+" not in topic]
        self._silent: tuple[str, ...] = ()
        """The subscriptions on which nothing has come over this connection."""
        self._unfinished: queue.Queue[tuple[Finish | None, int, int]] = queue.Queue(
            _MOST_UNFINISHED
        )
        self._closed = threading.Event()
        self.connections = 0
        """How often it has connected."""
        self._outage: str | None = None
        self._unsubscribed: str | None = None
        self._verdicts = _Verdicts()
        name = availability_topic.rpartition("/")[0].replace("/", ".")
        self._client = client = client_for(settings, name)
        client.will_set(availability_topic, OFFLINE, qos=1, retain=True)
        client.reconnect_delay_set(1, _LONGEST_RETRY_SECONDS)
        client.max_queued_messages_set(_MOST_UNSENT)
        client.on_connect = self._on_connect
        client.on_connect_fail = self._on_connect_fail
        client.on_disconnect = self._on_disconnect
        client.on_subscribe = self._on_subscribe
        client.on_publish = self._on_publish
        client.on_message = self._queueing(lambda _topic, _payload: None)  # an old session's
        for topic, receive in subscriptions.items():
            client.message_callback_add(topic, self._queueing(receive))

    @property
    def connected(self) -> bool:
        return self._client.is_connected()

    @property
    def trouble(self) -> str | None:
        if self._outage:
            return f"{self._outage} Lyra keeps trying."
        unpublished = (
            not_allowed(self._settings, f"publish to {topic}", why)
            for topic, why in self._verdicts.refusals().items()
            if topic not in self._probes
        )
        overdue = self._verdicts.accepted_before(time.monotonic() - _RETURN_SECONDS)
        lost = [each for each in self._silent if any(topic_matches_sub(each, t) for t in overdue)]
        unread = withheld(self._settings, lost) if lost else None
        return self._unsubscribed or next(unpublished, unread)

    @property
    def doubt(self) -> str | None:
        """Rules that let Lyra only read a topic look the same as rules that shut it out."""
        refused = self._verdicts.refusals()
        topics = [topic for topic in self._silent if topic in refused]
        return untested(self._settings, topics) if topics else None

    def start(self) -> None:
        wishes = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        wishes.SessionExpiryInterval = _SESSION_SECONDS
        wishes.ReceiveMaximum = _MOST_UNFINISHED
        wishes.MaximumPacketSize = _LARGEST_PACKET
        self._client.connect_async(
            self._settings.host,
            port(self._settings),
            _KEEPALIVE_SECONDS,
            clean_start=False,
            properties=wishes,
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
        if not self.connected:
            return
        wishes = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
        if not qos and not self._verdicts.accepts(topic):
            # A broker refuses QoS 0 in silence. This must still not be kept for one who is away.
            qos, wishes.MessageExpiryInterval = 1, _FLEETING_SECONDS
        sent = self._client.publish(topic, payload, qos, retain, wishes)
        if not sent.rc:
            self._verdicts.sent(sent.mid, topic if qos else None)

    def _queueing(self, receive: Receive) -> Callable[[Client, Any, MQTTMessage], None]:
        def on_message(_client: Client, _data: Any, message: MQTTMessage) -> None:
            topic, payload = message.topic, bytes(message.payload)
            self._silent = tuple(t for t in self._silent if not topic_matches_sub(t, topic))
            with contextlib.suppress(LyraError):
                # An empty one is a probe, or only clears a retained message.
                finish = receive(topic, payload) if payload else None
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
            self._outage = not_connected(self._settings, why)
            return
        self._outage, self._unsubscribed, self._verdicts = None, None, _Verdicts()
        # A notice that was published as retained would otherwise be spoken at every connection.
        options = SubscribeOptions(1, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND)
        client.subscribe([(topic, options) for topic in self._topics])
        self._silent = tuple(self._topics)
        for topic in self._probes:
            self.publish(topic, "")
        self.publish(self._availability_topic, ONLINE, retain=True)
        self.connections += 1

    def _on_connect_fail(self, _client: Client, _data: Any) -> None:
        self._outage = not_connected(self._settings, sys.exception() or TimeoutError())

    def _on_disconnect(self, _client: Client, _data: Any, flags: Any, why: Any, _: Any) -> None:
        told = flags.is_disconnect_packet_from_server and why.is_failure
        self._outage = self._outage or not_connected(self._settings, why if told else None)

    def _on_subscribe(self, _client: Client, _data: Any, _number: int, why: Any, _: Any) -> None:
        self._unsubscribed = not_subscribed(self._settings, self._topics, why)

    def _on_publish(self, _client: Client, _data: Any, number: int, why: Any, _: Any) -> None:
        self._verdicts.answered(number, why)


class _Verdicts:
    """What the broker last said to each topic. It may answer before `publish` gives the number."""

    def __init__(self) -> None:
        self._by_topic: dict[str, ReasonCode] = {}
        self._accepted_at: dict[str, float] = {}
        self._topics: dict[int, str | None] = {}
        self._answers: dict[int, ReasonCode] = {}
        self._lock = threading.Lock()

    def accepts(self, topic: str) -> bool:
        return topic in self._by_topic and not self._by_topic[topic].is_failure

    def refusals(self) -> dict[str, ReasonCode]:
        with self._lock:
            return {topic: why for topic, why in self._by_topic.items() if why.is_failure}

    def accepted_before(self, moment: float) -> list[str]:
        with self._lock:
            return [topic for topic, at in self._accepted_at.items() if at < moment]

    def sent(self, number: int, topic: str | None) -> None:
        """No topic for QoS 0, where the answer is only paho's own."""
        with self._lock:
            self._topics[number] = topic
            self._pair(number)

    def answered(self, number: int, why: ReasonCode) -> None:
        with self._lock:
            self._answers[number] = why
            self._pair(number)

    def _pair(self, number: int) -> None:
        if number in self._topics and number in self._answers:
            topic, why = self._topics.pop(number), self._answers.pop(number)
            if topic and (len(self._by_topic) < _MOST_TOPICS or topic in self._by_topic):
                self._by_topic[topic] = why
                if not why.is_failure:
                    self._accepted_at.setdefault(topic, time.monotonic())
