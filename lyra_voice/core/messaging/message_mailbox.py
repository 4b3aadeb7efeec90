"""The mailbox for messages from outside: checks them, orders them, and hands them to handlers."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any

from lyra_voice.core.errors import named
from lyra_voice.core.messaging.messages import (
    EVERYONE,
    Message,
    MessageRefusedError,
    MessageType,
    Refusal,
)
from lyra_voice.core.messaging.throttle import Throttle
from lyra_voice.core.priority import Priority

BURST, PER_SECOND = 250, 10
ID_SECONDS = 12 * 3600.0  # under a day, so that a daily job may use one id
ROUTE_SECONDS = 50.0
_QUEUE = 1000  # for each priority, and for the outbox
_HISTORY = 1000
_IDS = 5000
_ROUTES = 200
_REPLY_SECONDS = 600.0
_SKEW_SECONDS = 30.0  # less may be a heartbeat's time on the way

Handler = Callable[[Message], Mapping[str, Any] | None]


@dataclass(frozen=True)
class Receipt:
    """What became of a message."""

    message: Message
    refusal: Refusal | None = None
    reason: str = ""
    result: Mapping[str, Any] = field(default_factory=dict)
    """What its handler returned."""


class MessageMailbox:
    """Safe to share between threads. A handler runs in whichever calls `process_next`."""

    def __init__(self, name: str, clock: Callable[[], float] = time.time) -> None:
        self.name = name
        self._clock = clock
        self._lock = threading.RLock()
        self._inbox: dict[Priority, deque[tuple[Message, Future[Receipt]]]] = {
            priority: deque() for priority in Priority
        }
        self._outbox: deque[Message] = deque(maxlen=_QUEUE)
        self._history: deque[Receipt] = deque(maxlen=_HISTORY)
        self._handlers: dict[MessageType, Handler] = {}
        self._seen: dict[str, float] = {}
        self._routes: dict[str, tuple[str, float]] = {}
        self._skews: dict[str, float] = {}
        self._throttle = Throttle(BURST, PER_SECOND)
        self._counts: Counter[str] = Counter()

    def register(self, kind: MessageType, handler: Handler) -> None:
        """A handler may raise `MessageRefusedError`. What it returns joins the acknowledgement."""
        self._handlers[kind] = handler

    def receive(self, message: Message) -> Future[Receipt]:
        """The receipt is ready at once for a refusal, else when the message has been processed."""
        receipt: Future[Receipt] = Future()
        with self._lock:
            self._counts["received"] += 1
            message = self._by_our_clock(message)
            if refused := self._objection(message):
                receipt.set_result(self._close(refused))
            else:
                _put(self._seen, message.id, self._clock(), _IDS)
                self._inbox[message.priority].append((message, receipt))
        return receipt

    def process_next(self) -> Receipt | None:
        """Handles the oldest message of the highest priority, if any waits."""
        with self._lock:
            queue = next((queue for queue in self._inbox.values() if queue), None)
            if queue is None:
                return None
            message, promised = queue.popleft()
        receipt = self._handle(message)
        with self._lock:
            if receipt.refusal or message.type is MessageType.HEARTBEAT:
                self._seen.pop(message.id, None)
            promised.set_result(self._close(receipt))
        return receipt

    def count_refusal(self, refusal: Refusal) -> None:
        """For what could not even be read as a message."""
        with self._lock:
            self._counts.update(("received", refusal))

    def send(self, message: Message) -> None:
        with self._lock:
            self._outbox.append(message)

    def take_outgoing(self) -> list[Message]:
        """Empties the outbox for whatever carries messages: by priority, without the expired."""
        with self._lock:
            fresh = [message for message in self._outbox if message.expires > self._clock()]
            self._outbox.clear()
            self._counts["sent"] += len(fresh)
        return sorted(fresh, key=lambda message: message.priority)

    def add_route(self, name: str, address: str) -> None:
        """It lapses unless it is added again within 50 s."""
        with self._lock:
            _put(self._routes, name, (address, self._clock()), _ROUTES)

    def remove_route(self, name: str) -> None:
        with self._lock:
            self._routes.pop(name, None)

    @property
    def routes(self) -> dict[str, str]:
        with self._lock:
            now = self._clock()
            return {
                name: address
                for name, (address, added) in sorted(self._routes.items())
                if abs(now - added) < ROUTE_SECONDS
            }

    @property
    def history(self) -> list[Receipt]:
        """The last 1,000 receipts, oldest first, without those for heartbeats."""
        with self._lock:
            return list(self._history)

    def statistics(self) -> dict[str, Any]:
        with self._lock:
            return {
                **{name: self._counts[name] for name in ("received", "handled", "sent")},
                "refused": {str(kind): self._counts[kind] for kind in Refusal},
                "inbox": sum(map(len, self._inbox.values())),
                "outbox": len(self._outbox),
                "history": len(self._history),
            }

    def _by_our_clock(self, message: Message) -> Message:
        """A heartbeat shows its sender's clock, so that one that is wrong makes nothing expire."""
        if message.type is MessageType.HEARTBEAT:
            self._skews.pop(message.sender, None)
            if abs(skew := self._clock() - message.timestamp) > _SKEW_SECONDS:
                _put(self._skews, message.sender, skew, _ROUTES)
        if message.sender not in self._skews:
            return message
        sent = message.timestamp + self._skews[message.sender]
        return replace(message, timestamp=min(max(sent, 0), self._clock()))

    def _objection(self, message: Message) -> Receipt | None:
        now, priority = self._clock(), message.priority
        if message.recipient not in (self.name, EVERYONE):
            reason = f'It is for "{message.recipient}", and this is "{self.name}".'
            return Receipt(message, Refusal.INVALID_FORMAT, reason)
        # One runaway sender must not use up the allowance of a smoke alarm.
        key = (message.type, priority, message.sender if priority is Priority.CRITICAL else None)
        if not self._throttle.allows(key, now) or len(self._inbox[priority]) >= _QUEUE:
            reason = (
                f"Lyra takes {BURST} messages of {priority.word} priority at once, "
                f"and then {PER_SECOND} a second. Send it again later."
            )
            return Receipt(message, Refusal.BUSY, reason)
        # Either way, since the clock that dated it may have been ahead.
        if message.id in self._seen and abs(now - self._seen[message.id]) < ID_SECONDS:
            return Receipt(message, Refusal.DUPLICATE, "Its id has been received already.")
        return _if_expired(message, now)

    def _handle(self, message: Message) -> Receipt:
        if expired := _if_expired(message, self._clock()):
            return expired
        if message.type not in self._handlers:
            return Receipt(message, Refusal.UNHANDLED, f"Nothing here handles {message.type}.")
        try:
            return Receipt(message, result=self._handlers[message.type](message) or {})
        except MessageRefusedError as error:
            return Receipt(message, error.refusal, str(error))
        except Exception as error:
            return Receipt(
                message, Refusal.FAILED, f"Handling {message.type} failed: {named(error)}"
            )

    def _close(self, receipt: Receipt) -> Receipt:
        message = receipt.message
        self._counts[receipt.refusal or "handled"] += 1
        if message.type is not MessageType.HEARTBEAT:
            self._history.append(receipt)
        if message.wants_acknowledgement and message.type is not MessageType.ACKNOWLEDGEMENT:
            content = {**receipt.result, "id": message.id, "refusal": receipt.refusal}
            kind, now = MessageType.ACKNOWLEDGEMENT, self._clock()
            self.send(
                Message(
                    self.name, message.sender, kind, content, now, Priority.HIGH, _REPLY_SECONDS
                )
            )
        return receipt


def _put(table: dict[str, Any], key: str, value: object, most: int) -> None:
    """As its newest entry. The oldest makes room."""
    table.pop(key, None)
    table[key] = value
    if len(table) > most:
        del table[next(iter(table))]


def _if_expired(message: Message, now: float) -> Receipt | None:
    if now < message.expires:
        return None
    return Receipt(message, Refusal.EXPIRED, "Its time to live ran out before it arrived.")
