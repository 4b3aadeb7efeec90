"""The one way into the mind: by priority, and first in, first out within each."""

import heapq
import itertools
from collections.abc import Iterator

from lyra_voice.core import events
from lyra_voice.core.messaging.house import HouseEvent
from lyra_voice.core.priority import Priority

__all__ = ["Mailbox", "Priority"]

Event = events.Event | HouseEvent


class Mailbox:
    def __init__(self) -> None:
        self._waiting: list[tuple[Priority, int, Event]] = []
        self._arrivals = itertools.count()

    @property
    def has_mail(self) -> bool:
        return bool(self._waiting)

    def post(self, event: Event, priority: Priority = Priority.MEDIUM) -> None:
        heapq.heappush(self._waiting, (priority, next(self._arrivals), event))

    def drain(self) -> Iterator[Event]:
        """Yields until it is empty, including whatever is posted meanwhile."""
        while self._waiting:
            yield heapq.heappop(self._waiting)[-1]
