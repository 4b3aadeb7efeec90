"""Where a track goes: into the mixer's ring from a thread, or nowhere, against a clock."""

import contextlib
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from lyra_voice.core.media import Track
from lyra_voice.core.sound import Samples
from lyra_voice.media.decoding import UnplayableError, decoded, is_remote

_RETRY_SECONDS = (0.2, 1.0, 2.0, 4.0, 8.0)
_HEALTHY_SECONDS = 2.0  # of sound, after which a drop is a new one
_HEAD_START_SECONDS = 0.5  # of a stream, against an uneven network
_FULL_RING_SECONDS = 0.25


@dataclass
class Reel:
    """A track on its way out. Positions are its outlet's."""

    track: Track
    start: float
    end: float = math.inf
    """Known once all of it has been decoded."""
    sounded: bool = False
    trouble: str | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)


class Outlet(Protocol):
    @property
    def position(self) -> float:
        """How far it has played."""

    @property
    def flows(self) -> bool:
        """It has sound to play, and something to play it on."""

    def cue(self, track: Track) -> Reel:
        """To follow the last one without a gap. That one's `end` must be known."""

    def clear(self) -> None: ...

    def hold(self, *, held: bool) -> None: ...


class Ring(Protocol):
    """The daemon's end of the mixer."""

    @property
    def music_written(self) -> int: ...

    @property
    def music_read(self) -> int: ...

    def put_music(self, samples: Samples) -> int: ...

    def discard_music(self) -> None: ...

    def hold_music(self, *, held: bool) -> None: ...


class MixerOutlet:
    def __init__(self, ring: Ring, rate: int, is_heard: Callable[[], bool]) -> None:
        self.rate = rate
        self.dropouts = 0
        """Times that a track ran dry, for want of its disk, its server or the processor."""
        self._is_heard = is_heard
        self._ring = ring
        self._writing = threading.Lock()  # a thread that was given up on must write no more
        self._last: Reel | None = None

    @property
    def position(self) -> float:
        return self._ring.music_read

    @property
    def flows(self) -> bool:
        return self._is_heard() and self._ring.music_read < self._ring.music_written

    @property
    def is_running_dry(self) -> bool:
        decodes = self._last is not None and self._last.end == math.inf
        return decodes and self._ring.music_written - self._ring.music_read < self.rate

    def cue(self, track: Track) -> Reel:
        self._last = reel = Reel(track, self._ring.music_written)
        threading.Thread(target=self._run, args=(reel,), name="decoder", daemon=True).start()
        return reel

    def clear(self) -> None:
        with self._writing:
            if self._last:
                self._last.cancelled.set()
            self._last = None
            self._ring.discard_music()

    def hold(self, *, held: bool) -> None:
        self._ring.hold_music(held=held)

    def _run(self, reel: Reel) -> None:
        failures = 0
        while not reel.cancelled.is_set():
            before, trouble = self._ring.music_written, None
            try:
                if not self._pour(reel) and reel.track.live:
                    trouble = "the connection was closed"
            except UnplayableError as error:
                trouble = str(error)
            except Exception as error:  # the player must hear of its end, whatever it was
                trouble = repr(error)
            if self._ring.music_written - before > _HEALTHY_SECONDS * self.rate:
                failures = 0
            tries = len(_RETRY_SECONDS) if reel.sounded else 2
            if not (trouble and reel.track.live) or failures >= tries:
                reel.trouble = trouble
                break
            reel.cancelled.wait(_RETRY_SECONDS[failures])
            failures += 1
        reel.end = self._ring.music_written

    def _pour(self, reel: Reel) -> bool:
        """Whether it came to a proper end."""
        waiting: list[Samples] = []
        lead = _HEAD_START_SECONDS * self.rate * is_remote(reel.track.location)
        with contextlib.closing(decoded(reel.track.location, self.rate)) as blocks:
            try:
                while not reel.cancelled.is_set():
                    waiting.append(next(blocks))
                    if self._ring.music_written > self.position or sum(map(len, waiting)) > lead:
                        self._write(reel, waiting)
            except StopIteration as end:
                return bool(end.value)
            finally:
                self._write(reel, waiting)
        return True

    def _write(self, reel: Reel, blocks: list[Samples]) -> None:
        while blocks:
            with self._writing:
                if reel.cancelled.is_set():
                    return
                self.dropouts += reel.sounded and self.position >= self._ring.music_written
                blocks[0] = blocks[0][self._ring.put_music(blocks[0]) :]
            reel.sounded = True
            if len(blocks[0]):
                reel.cancelled.wait(_FULL_RING_SECONDS)
            else:
                del blocks[0]


class SilentOutlet:
    """For typed and replayed talk. It opens a file to see that it would play, but no address."""

    flows = True

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._held_at: float | None = None
        self._held_for = self._end = 0.0

    @property
    def position(self) -> float:
        return (self._clock() if self._held_at is None else self._held_at) - self._held_for

    def cue(self, track: Track) -> Reel:
        reel = Reel(track, max(self._end, self.position))
        try:
            if not is_remote(track.location):
                next(decoded(track.location, 8000))
            reel.sounded, reel.end = True, reel.start + (track.seconds or math.inf)
        except UnplayableError as error:
            reel.trouble, reel.end = str(error), reel.start
        self._end = reel.end
        return reel

    def clear(self) -> None:
        self._end = 0.0

    def hold(self, *, held: bool) -> None:
        position = self.position
        self._held_at, self._held_for = self._clock() if held else None, self._clock() - position
