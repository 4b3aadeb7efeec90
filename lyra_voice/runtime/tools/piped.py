"""Talks to `lyra run --audio stdio` a frame at a time, as a room would."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import tomlkit

from lyra_voice.config import Config
from lyra_voice.core.errors import LyraError
from lyra_voice.core.sound import FRAME, FRAME_SECONDS, Samples, from_pcm, to_pcm

_VOICE_SECTIONS = {"attention", "hearing", "locale", "speaking"}


class PipedLyra:
    """A daemon of its own, on a temporary state folder unless `options` name one.

    It hears and speaks as `like` says, but has none of its rooms, servers or services: what is said
    in a trial must not reach the house.
    """

    def __init__(self, options: Sequence[str] = (), like: Config | None = None) -> None:
        self.seconds = 0.0
        self._events: list[dict[str, Any]] = []
        self._unread = b""
        with contextlib.ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self._log = stack.enter_context((self.folder / "events").open("a+b", buffering=0))
            self._errors = stack.enter_context((self.folder / "errors").open("w+"))
            command = [sys.executable, "-P", "-m", "lyra_voice", "run", "--audio", "stdio"]
            command += ["--state-dir", str(self.folder), "--events", self._log.name, *options]
            if like:
                voice = like.model_dump(mode="json", include=_VOICE_SECTIONS, exclude_defaults=True)
                (settings := self.folder / "config.toml").write_text(tomlkit.dumps(voice), "utf-8")
                command += ["--config", str(settings)]
            self.process = stack.enter_context(
                subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors
                )
            )
            stack.callback(self.process.terminate)
            while not self.events:
                if self.process.poll() is not None:
                    raise self._failure()
                time.sleep(0.02)
            self._close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._close()

    @property
    def events(self) -> list[dict[str, Any]]:
        """All that it has published so far."""
        if not self._log.closed:
            *lines, self._unread = (self._unread + self._log.read()).split(b"\n")
            self._events += map(json.loads, lines)
        return self._events

    def exchange(self, heard: Samples) -> Samples:
        """Gives it one frame from the microphone, and returns the frame that it plays."""
        assert self.process.stdin and self.process.stdout
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(to_pcm(heard))
            self.process.stdin.flush()
        played = self.process.stdout.read(2 * FRAME)
        if len(played) < 2 * FRAME:
            raise self._failure()
        self.seconds += FRAME_SECONDS
        return from_pcm(played)

    def _failure(self) -> LyraError:
        self.process.wait()
        self._errors.seek(0)
        lines = self._errors.read().splitlines() or ["The daemon ended without a word."]
        return LyraError(lines[-1].removeprefix("lyra: "))
