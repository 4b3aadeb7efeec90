"""The live loop: frames and results in, jobs and samples out."""

import contextlib
import os
import selectors
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, TypeVar

from lyra_voice.adapters.database import Database
from lyra_voice.audio.link import Link
from lyra_voice.audio.process import Condition, Setup
from lyra_voice.core import events, reports
from lyra_voice.core.clock import Moment, RealClock
from lyra_voice.core.config import Config
from lyra_voice.core.config.voice import Hearing
from lyra_voice.core.errors import LyraError
from lyra_voice.core.mailbox import Priority
from lyra_voice.core.sound import FRAME_SECONDS, Frame, level_db
from lyra_voice.runtime.child import Child
from lyra_voice.runtime.conductor import Conductor, Publish
from lyra_voice.runtime.ear import Ear
from lyra_voice.runtime.rehearsal import Rehearsal
from lyra_voice.runtime.worker import Worker
from lyra_voice.speaking.clip import Clip
from lyra_voice.speaking.speaker import Speaker

ECHO_MEMORY = "echo_path"
_LONGEST_WAIT = 0.2
_DEAF_SECONDS = 10.0
_CONDITION_SECONDS = 0.5
_ECHO_SAVE_SECONDS = 600.0
_VISIT_SECONDS = 30.0

Result = TypeVar("Result")


@dataclass(frozen=True)
class Parts:
    config: Config
    database: Database
    link: Link
    doorbell: int
    bell_push: int
    audio: Child
    recognition: Child
    synthesis: Child
    setup: Setup
    hearing: Hearing
    """With the profile filled in."""
    on_pipes: bool


class Daemon:
    def __init__(self, parts: Parts, publish: Publish) -> None:
        self.parts = parts
        self._visits: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self.level_db = -120.0
        self.speaker = Speaker(parts.link, parts.setup.speaker.rate)
        parts.audio.send("start")
        self.condition: Condition = parts.audio.receive()
        self._real_clock = RealClock()
        self._frames = 0
        self.conductor = Conductor(parts.config, parts.database, self.speaker, self._now, publish)
        self.ear = Ear(self.conductor, parts.recognition, parts.hearing)
        self._voice = Worker(parts.synthesis, self._take_clip, self.conductor.report)
        self.conductor.on_forget += [self.ear.lately_said.clear, self.speaker.forget]
        self._hearing = False
        self._rehearsal = None
        if parts.hearing.speculate:
            self._rehearsal = Rehearsal(self.conductor.understander)
            self.speaker.rehearse(self._rehearsal.replies(self.conductor.state))
        self._lowered: int | None = None  # the reply that is ducked or paused
        self._input_ended = False
        self._last_frame_at = time.monotonic()
        self._echo_saved_at = -_ECHO_SAVE_SECONDS
        self._condition_due = 0.0

    def run(self, keep_going: Callable[[], bool]) -> None:
        """Calls `keep_going` on each pass, and raises `LyraError` when a part has failed."""
        parts = self.parts
        self.conductor.report(reports.Ready())
        parts.audio.send("listen")
        with selectors.DefaultSelector() as selector:
            for source, handler in (
                (parts.doorbell, self._take_frames),
                (parts.audio.connection, self._take_condition),
                (self.ear.worker.connection, self.ear.worker.take_message),
                (self._voice.connection, self._voice.take_message),
            ):
                selector.register(source, selectors.EVENT_READ, handler)
            while not self._input_ended or self.ear.listener.busy:
                ready = selector.select(_LONGEST_WAIT)
                if not keep_going():
                    break
                for key, _ in ready:
                    key.data()
                self._advance()
                self._check_health()
        self.conductor.fall_silent()
        self._save_echo_path()

    def within_loop(self, work: Callable[[], Result]) -> Result:
        """For other threads: the mind and the database are only ever touched by the loop's."""
        result: Future[Result] = Future()
        self._visits.put((work, result))
        with contextlib.suppress(BlockingIOError):
            os.write(self.parts.bell_push, b"\0")
        try:
            return result.result(_VISIT_SECONDS)
        except TimeoutError:
            result.cancel()
            raise LyraError("Lyra is not responding. Restart it.") from None

    def _now(self) -> Moment:
        now = self._real_clock()
        return Moment(self._frames * FRAME_SECONDS, now.wall) if self.parts.on_pipes else now

    def _advance(self) -> None:
        """Lets the mind think, and hands the workers whatever that calls for."""
        parts, conductor = self.parts, self.conductor
        for _ in range(self._visits.qsize()):
            work, result = self._visits.get()
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(work())
                except Exception as error:
                    result.set_exception(error)
        conductor.think()
        state, ear, playback = conductor.state, self.ear, self.speaker.playback
        ear.keep_worker_busy()
        self._keep_voice_busy()
        parts.link.thinking = ear.worker.busy or self._voice.busy or state.work is not None
        parts.link.at_rest = not (parts.link.thinking or playback or ear.listener.busy)
        parts.link.wary = state.wary
        parts.link.muted = state.muted
        parts.link.insistent = state.notices.urgent

        if playback and playback.speech.text not in ear.lately_said:
            ear.lately_said.append(playback.speech.text)
        # The reflex learns only while Lyra speaks, so only then is there news of it.
        now = conductor.state.now.elapsed
        if playback and now >= self._condition_due and not self._input_ended:
            self._condition_due = now + _CONDITION_SECONDS
            parts.audio.send("condition")

    def _keep_voice_busy(self) -> None:
        state, speech_began = self.conductor.state, self.ear.listener.busy and not self._hearing
        self._hearing = self.ear.listener.busy
        if speech_began and self._rehearsal and not state.wary:
            self.speaker.rehearse(self._rehearsal.replies(state))  # the time has changed
        # Once the first syllable is over, the processor belongs to recognition.
        if order := self.speaker.next_order(at_leisure=speech_began or not self._hearing):
            self._voice.start(order)

    def _take_frames(self) -> None:
        with contextlib.suppress(BlockingIOError):
            os.read(self.parts.doorbell, 4096)
        for frame in self.parts.link.take_frames():
            self._last_frame_at = time.monotonic()
            self._frames += 1
            self.level_db = max(level_db(frame.samples), self.level_db - 0.5)
            self._report_ducking(frame)
            if frame.startled:
                self.conductor.mailbox.post(events.Startled(), Priority.HIGH)
            self.ear.feed(frame)
            if self.ear.listener.busy or not self.parts.link.at_rest:
                self._advance()  # before the next frame is asked for, so that a pipe waits for us

    def _take_clip(self, clip: Clip | None) -> None:
        self.conductor.follow(self.speaker.deliver(clip))

    def _take_condition(self) -> None:
        condition = self.parts.audio.receive()
        if condition is None:
            self._input_ended = True
            self._take_frames()
            self.ear.finish()
            return
        self.condition = condition
        if self._now().elapsed - self._echo_saved_at >= _ECHO_SAVE_SECONDS:
            self._save_echo_path()

    def _save_echo_path(self) -> None:
        database, memory = self.parts.database, self.condition.echo_memory
        if memory and memory != database.recall(ECHO_MEMORY):
            self._echo_saved_at = self._now().elapsed
            self.conductor.attempt(lambda: database.remember(ECHO_MEMORY, memory))

    def _report_ducking(self, frame: Frame) -> None:
        playback = self.speaker.playback
        if playback is None or not playback.audible:
            return
        lowered = frame.ducked or playback.paused
        if lowered != (self._lowered == playback.reply):
            self._lowered = playback.reply if lowered else None
            self.conductor.report(reports.Ducked() if lowered else reports.Resumed())

    def _check_health(self) -> None:
        now = time.monotonic()
        if not self.parts.on_pipes and now - self._last_frame_at > _DEAF_SECONDS:
            raise LyraError("The microphone has stopped. Check the sound device, and start again.")
        self.ear.worker.check_health()
        self._voice.check_health()
