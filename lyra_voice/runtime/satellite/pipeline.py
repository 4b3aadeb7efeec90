"""Takes the answer to a question of Home Assistant's into the pipeline run that waits for it.

A run takes only sound. It is opened when the question has been asked, but gets no microphone: only
the one sentence that Lyra has judged to be the answer, once that is over.
"""

import contextlib
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from aioesphomeapi import VoiceAssistantEventType as Stage

from lyra_voice.adapters.esphome.connection import Connection, Message
from lyra_voice.adapters.esphome.server import api
from lyra_voice.adapters.services.home import speakable
from lyra_voice.core.calls import ServiceError
from lyra_voice.core.reports import Action
from lyra_voice.core.sound import Samples, to_pcm
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.skills.home import is_for_the_satellite

_CHUNK_BYTES = 1024
_OPENING_SECONDS = 3.0
_SENTENCES = 4  # a "yes" to "shall I go ahead?" comes after the one that is to be sent


@dataclass
class _Run:
    client: Connection
    opened: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    stages: dict[int, dict[str, str]] = field(default_factory=dict)

    def end(self) -> None:
        self.ended.set()
        self.opened.set()


class Pipeline:
    def __init__(self, conductor: Conductor) -> None:
        self.client: Connection | None = None
        self._conductor = conductor
        self._run: _Run | None = None
        self._lock = threading.RLock()
        self._sentences: deque[tuple[str, Samples]] = deque(maxlen=_SENTENCES)

    @contextlib.contextmanager
    def fitted(self) -> Iterator[None]:
        self._conductor.caller.lent["satellite"] = self._answer
        self._conductor.on_speech.append(self._keep)
        self._conductor.listeners.append(self._drop_if_overheard)
        try:
            yield
        finally:
            self._conductor.on_speech.remove(self._keep)
            self._conductor.listeners.remove(self._drop_if_overheard)
            self.hand_to(None)

    def hand_to(self, client: Connection | None) -> None:
        """The newest subscriber: the one before may be a server that has since been restarted."""
        with self._lock:
            if self._run and self._run.client is not client:
                self._run.end()
                self._run = None
            self.client = client

    def part_from(self, client: Connection | None) -> None:
        with self._lock:
            if client is self.client:
                self.hand_to(None)

    def take(self, client: Connection, message: Message) -> None:
        if (run := self._run) is None or client is not run.client:
            return
        if isinstance(message, api.VoiceAssistantResponse):
            run.end() if message.error else run.opened.set()
        elif message.event_type != Stage.VOICE_ASSISTANT_RUN_END:
            run.stages[message.event_type] = {each.name: each.value for each in message.data}
            if message.event_type == Stage.VOICE_ASSISTANT_ERROR:
                run.end()
        elif run.stages:  # or it is the end of the run before
            run.end()

    def follow(self) -> None:
        """A run that gets no answer is called off, or its automation would wait for ever."""
        with self._lock:
            state = self._conductor.state
            question, work = state.dialogue.question, state.turn.work
            if question and is_for_the_satellite(question.about):
                if not (self._run or state.floor.reply):
                    self._open()
            elif not (work and is_for_the_satellite(work.request)):
                self._sentences.clear()
                self._close(self._run)

    def expect_answer(self) -> None:
        """Even to a question that was held back or cut off: `follow` then calls the run off."""
        with self._lock:
            if not self._run:
                self._open()

    def _keep(self, text: str, samples: Samples) -> None:
        question = self._conductor.state.dialogue.question
        if question and is_for_the_satellite(question.about):
            self._sentences.append((text, samples))

    def _drop_if_overheard(self, report: Mapping[str, Any]) -> None:
        """Or it might be sent for an answer that was typed, and has no sound of its own."""
        if report["event"] == "decision" and report["action"] == Action.WAIT:
            with contextlib.suppress(IndexError):
                self._sentences.pop()

    def _open(self) -> _Run | None:
        if self.client:
            self._run = _Run(self.client)
            self.client.send(api.VoiceAssistantRequest(start=True))
        return self._run

    def _close(self, run: _Run | None) -> None:
        with self._lock:
            if run is None or run is not self._run:
                return
            run.opened.wait(_OPENING_SECONDS)
            self._run = None
            if not run.ended.is_set():
                run.client.send(api.VoiceAssistantRequest(start=False))
            elif Stage.VOICE_ASSISTANT_TTS_START in run.stages:  # it shows "responding" until then
                run.client.send(api.VoiceAssistantAnnounceFinished(success=True))
            run.end()

    def _answer(self, arguments: Mapping[str, Any], _cancel: threading.Event) -> Mapping[str, Any]:
        """A service. Unless it is `taken`, nothing was done, and the words may go another way."""
        words = arguments["text"].casefold()
        with self._lock:
            sounds = [sound for text, sound in self._sentences.copy() if words in text.casefold()]
            run = self._run or (self._open() if sounds else None)
        try:
            if not (run and sounds and run.opened.wait(_OPENING_SECONDS)) or run.ended.is_set():
                return {"taken": False}
            pcm = to_pcm(sounds[-1])
            chunks = (pcm[at : at + _CHUNK_BYTES] for at in range(0, len(pcm), _CHUNK_BYTES))
            run.client.send(
                *(api.VoiceAssistantAudio(data=chunk) for chunk in chunks),
                api.VoiceAssistantAudio(end=True),
            )
            if not run.ended.wait(self._conductor.state.config.timeouts.home_assistant):
                raise ServiceError("slow", "Home Assistant's pipeline did not end in time")
            return _outcome(run.stages)
        finally:
            self._close(run)


def _outcome(stages: Mapping[int, Mapping[str, str]]) -> Mapping[str, Any]:
    result = stages.get(Stage.VOICE_ASSISTANT_INTENT_END)
    if result is None and Stage.VOICE_ASSISTANT_INTENT_START in stages:
        raise ServiceError("nonsense", "Home Assistant's pipeline broke off")
    said = stages.get(Stage.VOICE_ASSISTANT_TTS_START, {}).get("text", "")
    return {
        "taken": Stage.VOICE_ASSISTANT_STT_END in stages or result is not None or bool(said),
        "speech": speakable((result or {}).get("speech") or said),
        "asks": (result or {}).get("continue_conversation") == "1",
    }
