"""The whole daemon in a simulated room, with a person and a background to add to it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lab.room import Room
from lyra_voice.adapters import control
from lyra_voice.audio.engine import BATCH
from lyra_voice.core.sound import FRAME_SECONDS, SILENCE, Samples
from lyra_voice.runtime.tools.gap import framed
from lyra_voice.runtime.tools.piped import PipedLyra


def active(sound: Samples) -> np.ndarray:
    """The indices of the frames within 25 dB of the loudest."""
    power = np.mean(framed(sound) ** 2, axis=1)
    return np.flatnonzero(power >= power.max() * 10**-2.5)


def active_rms(sound: Samples) -> float:
    return float(np.sqrt(np.mean(framed(sound)[active(sound)] ** 2)))


class Session(PipedLyra):
    """With no room, the microphone hears only the person, as with headphones."""

    def __init__(self, room: Room | None = None, options: Sequence[str] = ()) -> None:
        super().__init__(options)
        self.room = room
        self.background: Iterator[Samples] = iter(())
        self.played: list[Samples] = []
        self.echo: list[Samples] = []
        self._last_awaited: dict[str, dict[str, Any]] = {}

    def say(self, text: str) -> None:
        control.ask(self.folder, {"command": "say", "text": text})

    def status(self) -> dict[str, Any]:
        return control.ask(self.folder, {"command": "status"})

    def since(self, seconds: float, kind: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["event"] == kind and event["t"] >= seconds]

    def person(self, sound: Samples) -> tuple[float, float]:
        """Returns when the sound really began and ended."""
        start, (first, last) = self.seconds, active(sound)[[0, -1]]
        for frame in framed(sound):
            self._pass(frame)
        return start + first * FRAME_SECONDS, start + (last + 1) * FRAME_SECONDS

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / FRAME_SECONDS)):
            self._pass(SILENCE)

    def wait_until(self, kind: str, limit: float = 120, since: float | None = None) -> Any:
        """The first such event from `since`, else from now, or None after `limit` seconds."""
        # A dozing daemon's clock is some frames behind. That must not bring the last one back.
        stale = self._last_awaited.get(kind) if since is None else None
        since = self.seconds - (BATCH + 1.5) * FRAME_SECONDS if since is None else since
        deadline = self.seconds + limit
        while not (found := [event for event in self.since(since, kind) if event is not stale]):
            if self.seconds >= deadline:
                return None
            self.wait(0.1)
        self._last_awaited[kind] = found[0]
        return found[0]

    def _pass(self, person: Samples) -> None:
        heard = person + next(self.background, SILENCE)
        if self.room:
            heard = self.room.hear(self.played[-1] if self.played else SILENCE, heard)
            self.echo.append(self.room.echo)
        self.played.append(self.exchange(heard))
