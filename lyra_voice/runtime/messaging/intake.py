"""Where every message from outside is taken in, whichever way it came."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

from lyra_voice.core.messaging.message_mailbox import ID_SECONDS, MessageMailbox, Receipt
from lyra_voice.core.messaging.messages import (
    Message,
    MessageRefusedError,
    MessageType,
    Refusal,
    notice_fields,
    notice_message,
)
from lyra_voice.core.messaging.notices import Fate, NoticeArrived
from lyra_voice.core.reports import Failed
from lyra_voice.mind.notices import arrival, ledger
from lyra_voice.mind.notices.outputs import Noticed
from lyra_voice.runtime.conductor import Conductor

WithinLoop = Callable[[Callable[[], Any]], Any]

_FATES = {Refusal.DUPLICATE: Fate.DUPLICATE, Refusal.EXPIRED: Fate.EXPIRED}


class Intake:
    """For any thread. `within_loop` runs a function on the one that owns the conductor."""

    def __init__(
        self,
        conductor: Conductor,
        within_loop: WithinLoop,
        clock: Callable[[], float] = time.time,
        name: str = "lyra",
    ) -> None:
        self.conductor = conductor
        self.within_loop = within_loop
        self.clock = clock
        self.mailbox = MessageMailbox(name, clock)
        self.mailbox.register(MessageType.NOTICE, self._take_notice)
        self._turnstile = threading.Lock()

    def take(self, notice: Mapping[str, Any] | bytes) -> dict[str, Any]:
        return self.submit(self.read(notice))

    def read(self, notice: Mapping[str, Any] | bytes) -> Message:
        """From a notice's fields, or from the body of a request."""
        try:
            fields = notice_fields(notice) if isinstance(notice, bytes) else notice
            return notice_message(fields, self.mailbox.name, self.clock())
        except MessageRefusedError as error:
            self.mailbox.count_refusal(error.refusal)
            raise

    def submit(self, message: Message) -> dict[str, Any]:
        """Returns how the notice stands once it is stored. Raises `MessageRefusedError`."""
        receipt = self.see_through(self.mailbox.receive(message))
        if receipt.refusal is None:
            return dict(receipt.result)
        if receipt.refusal not in _FATES:
            raise MessageRefusedError(receipt.refusal, receipt.reason)
        outcome = str(_FATES[receipt.refusal])
        return {"id": message.id, "outcome": outcome, "reason": receipt.reason, "settled": True}

    def see_through(self, promised: Future[Receipt]) -> Receipt:
        # One message on each pass of the loop, so that a burst cannot starve the audio. It is
        # the most urgent, whichever thread has the turn.
        while not promised.done():
            with self._turnstile:
                if not promised.done():
                    self.within_loop(self.mailbox.process_next)
        receipt = promised.result()
        message = receipt.message
        if message.type is MessageType.NOTICE and receipt.refusal in _FATES:
            noticed = Noticed(message.id, _FATES[receipt.refusal], receipt.reason)
            self.within_loop(lambda: self.conductor.report(noticed))
        elif receipt.refusal in (Refusal.UNHANDLED, Refusal.FAILED):
            self.within_loop(lambda: self.conductor.report(Failed(receipt.reason)))
        return receipt

    def standing(self, notice_id: str) -> dict[str, Any] | None:
        kept = ledger.look_up(self.conductor.state, notice_id)
        return kept and {name: kept[name] for name in ("id", "outcome", "reason", "settled")}

    def _take_notice(self, message: Message) -> dict[str, Any]:
        conductor = self.conductor
        conductor.think()  # the store's records may not have reached the mind yet
        before = ledger.look_up(conductor.state, message.id)
        if before and (not before["settled"] or abs(self.clock() - before["arrived"]) < ID_SECONDS):
            raise MessageRefusedError(Refusal.DUPLICATE, "Its id has been received already.")
        arrival.check_room(conductor.state, message)
        conductor.mailbox.post(NoticeArrived(message), message.priority)
        conductor.think()
        standing = self.standing(message.id)
        if standing is None or ledger.look_up(conductor.state, message.id) == before:
            reason = "The notice could not be stored. Check that the state folder's disk has room."
            raise MessageRefusedError(Refusal.FAILED, reason)
        return standing
