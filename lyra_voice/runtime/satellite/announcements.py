"""An announcement becomes a notice, so the communication loop decides when it is heard.

Its sound is fetched at once, and is played where the notice's words would be spoken. If the sound
cannot be had, or is gone after a restart, Lyra says the words itself.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lyra_voice.adapters.esphome import recordings
from lyra_voice.adapters.esphome.connection import Connection, Message
from lyra_voice.adapters.esphome.server import api
from lyra_voice.core.errors import LyraError
from lyra_voice.core.meaning import Act
from lyra_voice.core.messaging import messages
from lyra_voice.core.messaging.notices import Fate
from lyra_voice.core.sound import Samples
from lyra_voice.language.wording import word
from lyra_voice.mind.notices import ledger
from lyra_voice.mind.state import State
from lyra_voice.runtime.messaging.intake import Intake
from lyra_voice.runtime.satellite.pipeline import Pipeline
from lyra_voice.skills.home import SATELLITE_ANSWER

SENDER = "home assistant"
_WAIT_SECONDS = 90.0
"""How long Home Assistant is kept waiting, and how long a bell or a question stays news."""
_AT_ONCE = 8


@dataclass(frozen=True)
class _Awaited:
    client: Connection | None
    asks: bool
    until: float


class Announcements:
    def __init__(self, intake: Intake, pipeline: Pipeline, complain: Callable[[str], None]) -> None:
        self._intake, self._pipeline, self._complain = intake, pipeline, complain
        self._speaker = intake.conductor.speaker
        self._awaited: dict[str, _Awaited] = {}
        self._room, self._turn = threading.Semaphore(_AT_ONCE), threading.Thread()
        self._turn.start()

    def begin(self, request: Message, client: Connection | None = None) -> None:
        """The `client` is told when it is over. Beside its thread, which has pings to answer."""

        def take(earlier: threading.Thread) -> None:
            awaited = _Awaited(client, request.start_conversation, time.monotonic() + _WAIT_SECONDS)
            try:
                self._awaited[self._submit(request, earlier)] = awaited
            except LyraError as error:
                self._complain(f"Cannot make Home Assistant's announcement: {error}")
                self._finish(awaited, spoken=False)
            finally:
                self._room.release()

        self._room.acquire()
        thread = threading.Thread(target=take, args=(self._turn,), daemon=True)
        thread.start()
        self._turn = thread

    def follow(self) -> None:
        """One that is held back for long waits on in Lyra, and lets the automation go on."""
        # In this order, so that a notice which is not in the state has been erased.
        awaiting, state = self._awaited.copy(), self._intake.conductor.state
        sounding = {notice.id for reading in state.notices.readings for notice in reading.notices}
        for notice_id, awaited in awaiting.items():
            if notice_id in sounding:
                continue
            kept = ledger.look_up(state, notice_id) or {"outcome": None, "settled": True}
            if kept["outcome"] == Fate.DUPLICATE:
                self._speaker.recordings.pop(notice_id, None)
            is_held = kept["outcome"] == Fate.SILENCED or time.monotonic() > awaited.until
            if kept["settled"] or is_held:
                self._finish(awaited, spoken=kept["outcome"] == Fate.SPOKEN)
                del self._awaited[notice_id]
        for _, notice in state.notices.lately_spoken:
            self._speaker.recordings.pop(notice.id, None)

    def _finish(self, awaited: _Awaited, *, spoken: bool) -> None:
        if awaited.client:
            awaited.client.send(api.VoiceAssistantAnnounceFinished(success=spoken))
        if awaited.asks:
            self._pipeline.expect_answer()

    def _submit(self, request: Message, earlier: threading.Thread) -> str:
        intake, state = self._intake, self._intake.conductor.state
        text = messages.plain_text(request.text)[: messages.LONGEST_NOTICE]
        has_words = any(map(str.isalnum, text))
        sound = self._sound_of(request, has_words=has_words)
        if not has_words:
            text = word([Act("home.announcement")], state.locale, state.skills)
        message = messages.Message(
            SENDER,
            intake.mailbox.name,
            messages.MessageType.NOTICE,
            {
                "text": text,
                "personal": not (has_words and _is_waiting(state, text)),
                "asks": SATELLITE_ANSWER if request.start_conversation else None,
            },
            intake.clock(),
            ttl=None if has_words and not request.start_conversation else _WAIT_SECONDS,
        )
        earlier.join()  # a short sound must not overtake a long one
        if sound is not None:
            intake.within_loop(lambda: self._keep(message.id, sound))
        intake.submit(message)
        return message.id

    def _sound_of(self, request: Message, *, has_words: bool) -> Samples | None:
        if has_words and not request.media_id:
            return None
        try:
            sound = recordings.fetch(request.media_id, self._speaker.rate)
        except LyraError as error:
            if not has_words:
                raise LyraError(f"{error}.") from None
            self._complain(f"Lyra says an announcement itself, without its sound: {error}.")
            return None
        try:
            chime = recordings.fetch(request.preannounce_media_id, self._speaker.rate)
        except LyraError:  # there may be none
            return sound
        return np.concatenate((chime, sound))

    def _keep(self, notice_id: str, sound: Samples) -> None:
        """The oldest make room, so that a night's announcements cannot fill the memory."""
        kept, room = self._speaker.recordings, recordings.LONGEST_SECONDS * self._speaker.rate
        for old in list(kept):
            if len(sound) + sum(map(len, kept.copy().values())) > room:
                kept.pop(old, None)
        kept[notice_id] = sound


def _is_waiting(state: State, text: str) -> bool:
    """Only then is it a duplicate: a doorbell that rings again is announced again."""
    return any(notice.text == text for notice in state.notices.unread)
