"""The live loop: frames and results in, jobs and samples out."""

import contextlib
import os
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from multiprocessing.connection import wait
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from lyra_voice.adapters.store.database import Database
from lyra_voice.config import Config
from lyra_voice.core import events, reports
from lyra_voice.core.clock import Moment, RealClock
from lyra_voice.core.errors import LyraError
from lyra_voice.core.mailbox import Priority
from lyra_voice.core.sound import FRAME_SECONDS, Frame, level_db
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.conductor import Conductor, Publish
from lyra_voice.runtime.daemon.ear import Ear
from lyra_voice.runtime.daemon.health import Health
from lyra_voice.runtime.daemon.music import Music
from lyra_voice.runtime.daemon.voice import Voice
from lyra_voice.runtime.daemon.watchdog import Watchdog
from lyra_voice.runtime.processes.model_workers import RecognitionOptions, SynthesisOptions
from lyra_voice.runtime.processes.sound_system import SoundSystem
from lyra_voice.runtime.processes.supervisor import Worker
from lyra_voice.speaking.speaker import Speaker

ECHO_MEMORY = "echo_path"
_LONGEST_WAIT = 0.2
_CONDITION_SECONDS = 0.5
_ECHO_SAVE_SECONDS = 600.0
_VISIT_SECONDS = 30.0
_SILENT_DB = -120.0

Result = TypeVar("Result")


@dataclass(frozen=True)
class Parts:
    database: Database
    health: Health
    sound: SoundSystem
    recognition: Worker[RecognitionOptions]
    synthesis: Worker[SynthesisOptions]


class Daemon:
    def __init__(self, config: Config, parts: Parts, publish: Publish) -> None:
        self.parts = parts
        self.level_db = _SILENT_DB
        self.reload_requests: SimpleQueue[Future[None]] = SimpleQueue()
        self.config_file: Path | None = None
        self.overridden: list[str] = []
        """The settings that --set has given, which no reload takes from the file."""
        self._link = parts.sound.link
        self._publish = publish
        self._visits: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._real_clock = RealClock()
        self._frames = 0
        self._ready_at: float | None = None
        self._lowered: int | None = None  # the reply that is ducked or paused
        self._echo_saved_at = -_ECHO_SAVE_SECONDS
        self._condition_due = 0.0
        self.speaker = Speaker(
            self._link, parts.synthesis.options.rate, load_locale(config.locale.language)
        )
        self.conductor = Conductor(config, parts.database, self.speaker, self._now, self._announce)
        self.ear = Ear(self.conductor, parts.recognition)
        self.voice = Voice(self.conductor, parts.synthesis)
        self.music = Music(self.conductor, parts.sound, self._now)
        self.watchdog = Watchdog(self.conductor, parts.health, parts.sound, self.ear, self.voice)
        parts.sound.on_flowing = self._sound_flows

    @property
    def ready(self) -> bool:
        """It has begun to listen."""
        return self._ready_at is not None

    @property
    def problems(self) -> list[str]:
        return [*self.parts.health.problems, *filter(None, [self.parts.database.trouble])]

    @property
    def status_line(self) -> str:
        at_rest = "Muted." if self.conductor.state.muted else "Listening."
        return " ".join(self.problems) or (at_rest if self.ready else "Starting.")

    def run(self, keep_going: Callable[[], bool]) -> None:
        """Calls `keep_going` on each pass."""
        parts, sound = self.parts, self.parts.sound
        holders: list[SoundSystem | Worker[Any]] = [sound, parts.recognition, parts.synthesis]
        parts.health.tick()  # loading the models was no suspend
        sound.start()
        while not sound.input_ended or self._drains():
            connections = [holder.connection for holder in holders]
            waiting = wait([sound.doorbell, *filter(None, connections)], _LONGEST_WAIT)
            if not keep_going():
                break
            for holder, connection in zip(holders, connections, strict=True):
                if connection in waiting and connection is holder.connection:
                    holder.take_message()
            self.watchdog.make_round()
            is_up_to_date = self._take_frames()
            # On a good start, no event may come before `ready`.
            if not is_up_to_date and (self.ready or parts.health.problems):
                self._advance()
        self.conductor.fall_silent()
        self._save_echo_path()

    def within_loop(self, work: Callable[[], Result]) -> Result:
        """For other threads: the mind and the database are only ever touched by the loop's."""
        result: Future[Result] = Future()
        self._visits.put((work, result))
        self.parts.sound.ring()
        try:
            return result.result(_VISIT_SECONDS)
        except TimeoutError:
            result.cancel()
            raise LyraError("Lyra is not responding. Restart it.") from None

    def ask_to_reload(self) -> Future[None]:
        """Safe in any thread, and in a signal handler."""
        self.reload_requests.put(outcome := Future[None]())
        return outcome

    def _now(self) -> Moment:
        now, on_pipes = self._real_clock(), self.parts.sound.on_pipes
        return replace(now, elapsed=self._frames * FRAME_SECONDS) if on_pipes else now

    def _announce(self, event: dict[str, Any]) -> None:
        """The mind's clock also runs while a microphone is waited for."""
        if event["event"] == reports.Ready.event:
            self._ready_at = event["t"]  # a second look at the clock would already differ
        since_ready = 0.0 if self._ready_at is None else max(event["t"] - self._ready_at, 0.0)
        self._publish(event | {"t": round(since_ready, 3)})

    def _sound_flows(self) -> None:
        if not self.ready:
            self.conductor.report(reports.Ready())

    def _drains(self) -> bool:
        """Whether the input ended on speech that is still to be recognised."""
        self._take_frames()
        self.ear.finish()
        self._advance()
        return self.ear.listener.busy

    def _advance(self) -> None:
        """Lets the mind think, and hands the workers whatever that calls for."""
        link, conductor = self._link, self.conductor
        for _ in range(self._visits.qsize()):
            work, result = self._visits.get()
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(work())
                except Exception as error:
                    result.set_exception(error)
        self.music.before_thinking()
        conductor.think()
        self.music.after_thinking()
        state, ear, playback = conductor.state, self.ear, self.speaker.playback
        ear.keep_worker_busy()
        self.voice.keep_worker_busy(hearing=ear.listener.busy)
        works = ear.worker.busy or self.voice.worker.busy or state.turn.work is not None
        link.thinking = works or self.music.outlet.is_running_dry
        link.at_rest = not (works or playback or ear.listener.busy)
        link.wary = state.wary
        link.muted = state.muted
        link.insistent = state.notices.urgent
        if playback:
            if playback.speech.text not in ear.lately_said:
                ear.lately_said.append(playback.speech.text)
            self._follow_the_reflex(state.now.elapsed)

    def _take_frames(self) -> bool:
        """Whether the mind has thought since the last of them."""
        with contextlib.suppress(BlockingIOError):
            os.read(self.parts.sound.doorbell, 4096)
        if not self.parts.sound.flowing:
            self.level_db = _SILENT_DB
            return False
        advanced = False
        for frame in self._link.take_frames():
            self._frames += 1
            self.level_db = max(level_db(frame.samples), self.level_db - 0.5)
            self._report_ducking(frame)
            if frame.startled:
                self.conductor.mailbox.post(events.Startled(), Priority.HIGH)
            self.ear.feed(frame)
            if advanced := self.ear.listener.busy or not self._link.at_rest:
                self._advance()  # before the next frame is asked for, so that a pipe waits for us
        return advanced

    def _follow_the_reflex(self, now: float) -> None:
        """It learns only while Lyra speaks, so only then is there news of it."""
        if now >= self._condition_due and self.parts.sound.flowing:
            self._condition_due = now + _CONDITION_SECONDS
            self.parts.sound.ask("condition")
            if now - self._echo_saved_at >= _ECHO_SAVE_SECONDS:
                self._save_echo_path()

    def _save_echo_path(self) -> None:
        database, memory = self.parts.database, self.parts.sound.condition.echo_memory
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
