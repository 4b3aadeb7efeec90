"""Joins this Lyra to other rooms and to Home Assistant, through an MQTT broker."""

import contextlib
import json
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from lyra_voice import __version__
from lyra_voice.adapters.mqtt.connection import OFFLINE, Broker, Finish
from lyra_voice.adapters.mqtt.topics import Topics, discovery
from lyra_voice.config.notices import Mqtt
from lyra_voice.core.errors import LyraError
from lyra_voice.core.events import MuteSwitched
from lyra_voice.core.messaging.messages import (
    EVERYONE,
    LONGEST_NOTICE,
    Message,
    MessageRefusedError,
    MessageType,
    Refusal,
)
from lyra_voice.core.messaging.notices import Delivery, Fate, RoomsChanged, Told
from lyra_voice.core.priority import Priority
from lyra_voice.core.reports import Failed
from lyra_voice.mind.notices.outputs import Tell
from lyra_voice.runtime.messaging.intake import Intake

_CHORE_SECONDS = 0.5
_HEARTBEAT_SECONDS = 15.0
_RESEND_SECONDS = 2.0
_GIVE_UP_SECONDS = 10.0
_MESSAGE_SECONDS = 600.0


@dataclass
class _Round:
    """One thing that was said, on its way to one room or to several."""

    unanswered: dict[str, Message]
    began: float
    sent: float = float("-inf")
    deliveries: list[tuple[str, Delivery]] = field(default_factory=list)


class Rooms:
    """Messages come in on the broker's threads. Only the loop's touches the rounds and the mind."""

    def __init__(self, settings: Mqtt, intake: Intake) -> None:
        self._settings, self._intake, self._mailbox = settings, intake, intake.mailbox
        self._conductor = intake.conductor
        self._topics = topics = Topics(settings.prefix, intake.mailbox.name)
        self.broker = Broker(
            settings,
            topics.own("availability"),
            {
                topics.own("notify"): self._on_notify,
                topics.own("inbox"): self._on_message,
                topics.own("mute"): self._on_mute,
                topics.everyones("heartbeat"): self._on_message,
                topics.everyones("availability"): self._on_availability,
            },
        )
        self._rounds: list[_Round] = []
        self._connections = 0
        self._beat_due = 0.0
        self._published: dict[str, Any] = {}
        self._trouble: str | None = None
        self._closed = threading.Event()

    def __enter__(self) -> "Rooms":
        self._mailbox.register(MessageType.HEARTBEAT, self._take_heartbeat)
        self._mailbox.register(MessageType.ACKNOWLEDGEMENT, self._take_acknowledgement)
        self._conductor.errands[Tell] = self._tell
        self._conductor.listeners.append(self._pass_on_outcome)
        self._tell_the_mind()
        self.broker.start()
        threading.Thread(target=self._keep_up, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self.broker.close()
        conductor = self._conductor
        conductor.listeners = [
            each for each in conductor.listeners if each != self._pass_on_outcome
        ]

    def _keep_up(self) -> None:
        while not self._closed.wait(_CHORE_SECONDS):
            with contextlib.suppress(LyraError):
                self._intake.within_loop(self._do_chores)

    def _on_notify(self, _topic: str, payload: bytes) -> Finish | None:
        try:
            return self._receive(self._intake.read(payload))
        except MessageRefusedError as error:
            self._publish_refusal(error.refusal, str(error))
            return None

    def _on_message(self, topic: str, payload: bytes) -> Finish | None:
        if topic == self._topics.own("heartbeat"):
            return None
        try:
            return self._receive(Message.from_json(payload))
        except MessageRefusedError as error:
            self._mailbox.count_refusal(error.refusal)
            self._publish_refusal(error.refusal, str(error))
            return None

    def _receive(self, message: Message) -> Finish | None:
        promised = self._mailbox.receive(message)

        def finish() -> None:
            receipt = self._intake.see_through(promised)
            if receipt.refusal and not message.wants_acknowledgement:
                self._publish_refusal(receipt.refusal, receipt.reason)
            self._flush()

        if promised.done() and promised.result().refusal is Refusal.BUSY:
            finish()  # at once, so that a flood is not held in memory
            return None
        return finish

    def _on_mute(self, _topic: str, payload: bytes) -> None:
        wish = payload.strip().upper()
        if wish in (b"ON", b"OFF"):
            switched = MuteSwitched(wish == b"ON")
            self._intake.within_loop(lambda: self._conductor.mailbox.post(switched, Priority.HIGH))
        else:
            self._publish_refusal(Refusal.MALFORMED_CONTENT, "The mute switch takes ON or OFF.")

    def _on_availability(self, topic: str, payload: bytes) -> None:
        for room in self._mailbox.routes if payload == OFFLINE.encode() else ():
            if topic == self._topics.of(room, "availability"):
                self._mailbox.remove_route(room)

    def _publish_refusal(self, refusal: Refusal, reason: str) -> None:
        payload = json.dumps({"refusal": refusal, "reason": reason})
        self.broker.publish(self._topics.own("refused"), payload, qos=0)

    def _pass_on_outcome(self, event: dict[str, Any]) -> None:
        if event["event"] == "notice":
            payload = json.dumps({name: event[name] for name in ("id", "outcome", "reason")})
            self.broker.publish(self._topics.own("outcome"), payload, qos=0)

    def _flush(self) -> None:
        routes = self._mailbox.routes
        for message in self._mailbox.take_outgoing():
            address = routes.get(message.recipient, self._topics.of(message.recipient, "inbox"))
            self.broker.publish(address, message.to_json())

    def _take_heartbeat(self, message: Message) -> None:
        self._mailbox.add_route(message.sender, self._topics.of(message.sender, "inbox"))
        if message.content.get("hello"):  # a newcomer should not wait for the next beat
            self._beat_due = 0.0
        self._tell_the_mind()

    def _take_acknowledgement(self, message: Message) -> None:
        content = message.content
        if content.get("refusal") not in (None, Refusal.DUPLICATE):
            delivery = Delivery.REFUSED
        elif content.get("outcome") == Fate.SILENCED:
            delivery = Delivery.HELD
        else:
            delivery = Delivery.TAKEN
        for round_ in self._rounds:
            if sent := round_.unanswered.pop(content["id"], None):
                round_.deliveries.append((sent.recipient, delivery))
        self._follow_up()

    def _tell(self, tell: Tell) -> None:
        content = {"text": tell.text[:LONGEST_NOTICE], "personal": True}
        here, now = self._mailbox.name, self._intake.clock()
        messages = [
            Message(
                here, room, MessageType.NOTICE, content, now, Priority.HIGH, _MESSAGE_SECONDS, True
            )
            for room in tell.rooms
        ]
        self._rounds.append(_Round({message.id: message for message in messages}, time.monotonic()))
        self._follow_up()

    def _follow_up(self) -> None:
        """A broker that restarts may forget what it had taken, so only the room's word counts."""
        now = time.monotonic()
        for round_ in list(self._rounds):
            waiting = round_.unanswered.values()
            if not waiting or now - round_.began >= _GIVE_UP_SECONDS:
                self._rounds.remove(round_)
                silent = [(message.recipient, Delivery.UNANSWERED) for message in waiting]
                self._conductor.mailbox.post(Told(tuple(sorted(round_.deliveries + silent))))
            elif now - round_.sent >= _RESEND_SECONDS:
                round_.sent = now
                for message in waiting:
                    self._mailbox.send(message)
        self._flush()

    def _do_chores(self) -> None:
        trouble = self.broker.trouble or self.broker.doubt
        if trouble and trouble != self._trouble:
            self._conductor.report(Failed(trouble))
        self._trouble = trouble
        if self.broker.connected and self.broker.connections:  # counted once it has subscribed
            is_new = self._connections != self.broker.connections
            self._connections = self.broker.connections
            if is_new and (prefix := self._settings.discovery_prefix):
                for topic, payload in discovery(self._topics, prefix, __version__):
                    self.broker.publish(topic, payload, retain=True)
            self._beat(hello=is_new)
            self._publish_state(anyway=is_new)
        self._follow_up()
        self._tell_the_mind()

    def _beat(self, *, hello: bool) -> None:
        if hello or time.monotonic() >= self._beat_due:
            self._beat_due = time.monotonic() + _HEARTBEAT_SECONDS
            content, now = {"hello": hello}, self._intake.clock()
            beat = Message(self._mailbox.name, EVERYONE, MessageType.HEARTBEAT, content, now)
            self.broker.publish(self._topics.own("heartbeat"), beat.to_json(), qos=0)

    def _publish_state(self, *, anyway: bool) -> None:
        state = self._conductor.state
        signs = {
            "ringing": state.timekeeping.ring,
            "speaking": state.floor.reply,
            "muted": state.muted,
        }
        current = {
            "doing": next((name for name, sign in signs.items() if sign), "listening"),
            "muted": state.muted,
            "waiting": sum(not notice.is_remark for notice in state.notices.waiting),
        }
        if anyway or current != self._published:
            self._published = current
            self.broker.publish(self._topics.own("state"), json.dumps(current), retain=True)

    def _tell_the_mind(self) -> None:
        rooms = RoomsChanged(self._mailbox.name, tuple(self._mailbox.routes), self.broker.connected)
        if rooms != self._conductor.state.notices.rooms:
            self._conductor.mailbox.post(rooms)
