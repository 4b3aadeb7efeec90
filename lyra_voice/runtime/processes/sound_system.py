"""The daemon's hold on the audio process. Whatever goes wrong there, it starts another.

A new process is the one sure way to a fresh PortAudio. The shared memory outlives them all, so a
reply goes on from where it was.
"""

import contextlib
import os
from collections.abc import Callable
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any, Self

from lyra_voice.audio import process
from lyra_voice.audio.link import Link
from lyra_voice.audio.process import Condition
from lyra_voice.audio.search import Setup
from lyra_voice.config.voice import Audio
from lyra_voice.core.errors import LyraError
from lyra_voice.core.sound import FRAME_SECONDS
from lyra_voice.runtime.daemon.health import Health, Part
from lyra_voice.runtime.processes.child import Child

_STALLED_SECONDS = 2.0
_UNANSWERED_SECONDS = 15.0
_RETRY_SECONDS = 1.0
_ZEROS_SECONDS = 15.0
_FIRST_REOPENING, _RAREST_REOPENING = 30.0, 3600.0

_NO_ANSWER = (
    "The sound system does not answer. Restart the sound server, or plug the device in again."
)
_ZEROS = (  # a sound server that has no microphone offers a silent one
    "The microphone gives only zeros. "
    "Check that one is plugged in, unmute it in the sound settings, or look for a switch on it."
)


class SoundSystem:
    def __init__(
        self, settings: Audio, echo_memory: bytes | None, health: Health, *, on_pipes: bool
    ) -> None:
        self.link = Link.create()
        self.doorbell, self._bell_push = os.pipe()
        os.set_blocking(self.doorbell, False)
        self.settings, self.on_pipes, self._health = settings, on_pipes, health
        self.setup = Setup(trouble=_NO_ANSWER)
        self.condition = Condition(echo_memory=echo_memory or b"")
        self.flowing = False
        self.input_ended = False
        self.has_a_gate = False
        """Zeros once ended by themselves, so they were a noise gate's, or somebody's switch."""
        self.on_flowing: Callable[[], None] = lambda: None
        self.on_broken: Callable[[], None] = lambda: None
        self._last_good: Setup | None = None
        self._failure_to_open: str | None = None
        self._progress = [0, 0]
        self._moved_at = [0.0, 0.0]
        self._heard_at = self._retry_at = 0.0
        self._zeros_allowed = _FIRST_REOPENING
        self._child: Child | None = self._spawn()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_child()
        for descriptor in (self.link.descriptor, self.doorbell, self._bell_push):
            os.close(descriptor)

    @property
    def connection(self) -> "Connection[Any, Any] | None":
        return self._child.connection if self._child else None

    @property
    def can_play(self) -> bool:
        return self.flowing or bool(self._child and self.setup.speaker and self.setup.trouble)

    def look(self) -> Setup:
        """The first search for devices. Raises `LyraError` if there is no PortAudio."""
        assert self._child
        if self._child.connection.poll(None if self.on_pipes else _UNANSWERED_SECONDS):
            self.setup = self._child.receive()
        return self.setup

    def start(self) -> None:
        self._heard_at = self._health.now
        if self.setup.trouble:
            self._health.fail(Part.SOUND, self.setup.trouble)
        self.ask("start")

    def ask(self, what: str) -> None:
        if self._child:
            self._child.send(what)

    def ring(self) -> None:
        """Wakes the loop. For any thread."""
        with contextlib.suppress(BlockingIOError):
            os.write(self._bell_push, b"\0")

    def reopen(self, cause: str | None = None) -> None:
        if cause:
            self._health.fail(Part.SOUND, cause)
        self._failure_to_open = None if self.flowing or self.on_pipes else cause
        self._retry_at = self._health.now + (0 if self.flowing else _RETRY_SECONDS)
        self._end_child()
        self.setup = replace(self.setup, trouble=None)
        if self.flowing:
            self.flowing = False
            self.on_broken()

    def reconfigure(self, settings: Audio) -> None:
        if settings != self.settings:
            self.settings, self._last_good = settings, None
            if not self.on_pipes:
                self.reopen()

    def take_message(self) -> None:
        assert self._child
        try:
            message = self._child.receive()
        except LyraError as error:
            self.reopen(str(error))
            return
        self._heard_at = self._health.now
        match message:
            case Setup(trouble=trouble):
                self.setup = message
                if trouble:
                    self._health.fail(Part.SOUND, trouble)
            case Condition():
                self.condition = message
                if not self.flowing:
                    self._begin_to_flow()
            case None:
                self.input_ended = True

    def watch(self) -> None:
        now = self._health.now
        if self._child is None:
            if now >= self._retry_at:
                self._try_to_spawn()
        elif not self.flowing:
            silent = now - self._heard_at > _UNANSWERED_SECONDS
            if silent and not (self.on_pipes and self._child.is_starved()):
                self.reopen(_NO_ANSWER)
        elif stalled := self._stalled(self._child, now):
            self.reopen(f"The {stalled} has stalled. Lyra is opening it again.")
        elif not self.on_pipes:
            self._watch_for_zeros()

    def _try_to_spawn(self) -> None:
        try:
            self._child, self._heard_at = self._spawn(), self._health.now
        except LyraError as error:
            self.reopen(str(error))
        self.ask("start")

    def _stalled(self, child: Child, now: float) -> str | None:
        for end, count in enumerate((self.link.frames_written, self.link.blocks_played)):
            if count != self._progress[end]:
                self._progress[end], self._moved_at[end] = count, now
            elif now - self._moved_at[end] > _STALLED_SECONDS:
                # A pause in a pipe's input is no fault.
                if not self.on_pipes or child.is_frozen():
                    return ("microphone", "speaker")[end]
                self._moved_at[end] = now
        return None

    def _watch_for_zeros(self) -> None:
        """A wedged driver gives them. So does a noise gate, which reopening must not plague."""
        link = self.link
        seconds = (link.frames_written - link.last_live_frame) * FRAME_SECONDS
        if seconds < _ZEROS_SECONDS:
            if self._health.ails(Part.SIGNAL):
                self._health.mend(Part.SIGNAL, "The microphone gives sound again.")
                cured = self._health.now - self._heard_at < _STALLED_SECONDS
                self.has_a_gate |= not cured
                self._zeros_allowed = min(
                    self._zeros_allowed, _FIRST_REOPENING if cured else _RAREST_REOPENING
                )
            return
        if link.muted:  # whoever muted Lyra may have switched the microphone off too
            return
        self._health.fail(Part.SIGNAL, _ZEROS)
        if seconds >= self._zeros_allowed and link.at_rest:
            self._zeros_allowed = seconds + min(seconds, _RAREST_REOPENING)
            self.reopen()

    def _begin_to_flow(self) -> None:
        self.flowing, self._last_good = True, self.setup
        self._moved_at = [self._health.now] * 2
        if not self.on_pipes:  # what the last process heard is no part of the next request
            self.link.frames_read = self.link.frames_written
        self._health.mend(Part.SOUND, "The sound is back, and Lyra is listening.")
        self.on_flowing()
        self.ask("listen")

    def _spawn(self) -> Child:
        shared = (self.link.descriptor, self._bell_push)
        options = process.Options(
            *shared,
            self.on_pipes,
            self.settings,
            self.condition.echo_memory,
            self._last_good,
            self._failure_to_open,
        )
        return Child("audio", process.serve, options, descriptors=shared, takes_stdio=self.on_pipes)

    def _end_child(self) -> None:
        if self._child:
            self._child.__exit__()
        self._child = None
