"""The queue, and which of its tracks is on. It asks no disk, and has no clock of its own."""

import math
import random
from collections import deque
from collections.abc import Iterator, Sequence
from typing import assert_never

from lyra_voice.core import media
from lyra_voice.core.media import Deck, Faltered, Mishap, Playing, Track
from lyra_voice.core.reports import Failed
from lyra_voice.media.decoding import is_remote
from lyra_voice.media.outlets import Outlet, Reel

_REMEMBERED = 100  # tracks
_MOST_FAILURES = 10  # in a row; by then the disk has gone
_FADE_SECONDS = 10.0


class Player:
    def __init__(self, outlet: Outlet) -> None:
        self._outlet = outlet
        self._state = Playing.STOPPED
        self._track: Track | None = None
        self._all: Sequence[Track] = ()
        self._past: deque[Track] = deque(maxlen=_REMEMBERED)
        self._coming: deque[Track] = deque()
        self._shuffled = self._repeats = False
        self._loops = False
        """This track comes round again, while the queue waits."""
        self._sleeps_at: float | None = None
        self._reel: Reel | None = None
        self._ahead: Reel | None = None
        """The first of those to come, once this one has been decoded."""
        self._failures = 0

    @property
    def deck(self) -> Deck:
        to_come = len(self._coming) + bool(self._ahead)
        sounding = self._state is Playing.PLAYING and not self.is_starting and self._outlet.flows
        return Deck(
            self._state,
            self._track,
            to_come,
            self._shuffled,
            self._repeats,
            self._sleeps_at,
            sounding,
        )

    @property
    def is_starting(self) -> bool:
        """Whether the track can be played is not yet known."""
        return self._state is Playing.PLAYING and not (self._reel and self._reel.sounded)

    def seconds_to_go(self, now: float) -> float:
        """Until it changes by itself, on an outlet whose positions are seconds."""
        if not self._reel or self._state is not Playing.PLAYING:
            return math.inf
        return min(self._reel.end - self._outlet.position, (self._sleeps_at or math.inf) - now)

    def fade(self, now: float) -> float:
        """The gain, which falls as the sleep timer runs out."""
        return min(max(((self._sleeps_at or math.inf) - now) / _FADE_SECONDS, 0), 1) ** 2

    def obey(self, order: media.Order, now: float) -> None:
        match order:
            case media.Play(tracks, shuffled):
                self._unload()
                self._all, self._shuffled, self._repeats = tracks, shuffled, False
                self._loops = False
                self._coming, self._failures = deque(self._in_order(tracks)), 0
                self._step_on()
            case media.Switch(state) if self._track:
                self._switch(state)
            case media.Skip(by) if self._track:
                self._skip(by)
            case media.Shuffle(on):
                self._shuffled, left = on, set(self._coming)
                self._coming = deque(self._in_order([t for t in self._all if t in left]))
            case media.Repeat(on, just_this):
                self._loops, self._repeats = on and just_this, on and not just_this
            case media.Sleep(seconds):
                self._sleeps_at = None if seconds is None else now + seconds
            case media.Switch() | media.Skip() | media.Elsewhere():
                pass
            case _:
                assert_never(order)

    def reload(self) -> None:
        """What was decoded no longer suits the outlet."""
        self._unload()
        if self._track and self._state is Playing.PLAYING:
            self._start(self._track)

    def advance(self, now: float) -> Iterator[Faltered | Failed]:
        if self._sleeps_at is not None and now >= self._sleeps_at:
            self._switch(Playing.STOPPED)
        while self._state is Playing.PLAYING and (reel := self._reel) and reel.end < math.inf:
            if self._outlet.position < reel.end and reel.sounded:
                is_followed = not (self._ahead or reel.trouble or self._loops)
                if is_followed and (track := self._next()):
                    self._ahead = self._outlet.cue(track)
                return
            self._failures = self._failures + 1 if reel.trouble and not reel.sounded else 0
            gives_up = self._failures >= min(_MOST_FAILURES, len(self._all) + (not self._repeats))
            if gives_up:
                self._finish()
            elif self._loops and not reel.trouble:
                self._skip(0)
            else:
                self._step_on()
            if reel.trouble:
                yield from self._mishap(reel)

    def _mishap(self, reel: Reel) -> Iterator[Faltered | Failed]:
        track = reel.track
        if is_remote(track.location):
            yield Failed(
                f"Cannot play {track.title}: {reel.trouble}. Check its address and the network."
            )
            yield Faltered(Mishap.LOST if reel.sounded else Mishap.UNREACHABLE, track)
            return
        yield Failed(f"Cannot play {track.location!r}: {reel.trouble}. Replace or remove the file.")
        if self._state is not Playing.PLAYING:
            yield Faltered(Mishap.UNPLAYABLE, track)
        elif self._failures <= 1:
            yield Faltered(Mishap.SKIPPED, track)

    def _in_order(self, tracks: Sequence[Track]) -> Sequence[Track]:
        return random.sample(tracks, len(tracks)) if self._shuffled else tracks

    def _next(self) -> Track | None:
        if self._repeats and not self._coming:
            self._coming.extend(self._in_order(self._all))
        return self._coming.popleft() if self._coming else None

    def _step_on(self) -> None:
        ahead, self._ahead = self._ahead, None
        if not (track := ahead.track if ahead else self._next()):
            self._finish()
            return
        if self._track and not self._failures:
            self._past.append(self._track)
        self._start(track, ahead)

    def _start(self, track: Track, reel: Reel | None = None) -> None:
        self._state, self._track = Playing.PLAYING, track
        self._outlet.hold(held=False)
        self._reel = reel or self._outlet.cue(track)

    def _finish(self) -> None:
        self._unload()
        self._state, self._sleeps_at = Playing.STOPPED, None

    def _unload(self) -> None:
        if self._ahead:
            self._coming.appendleft(self._ahead.track)
        self._reel = self._ahead = None
        self._outlet.clear()

    def _skip(self, by: int) -> None:
        assert self._track
        self._unload()
        self._loops &= not by
        if by > 0:
            self._step_on()
        elif by < 0 and self._past:
            self._coming.appendleft(self._track)
            self._start(self._past.pop())
        else:
            self._start(self._track)

    def _switch(self, state: Playing) -> None:
        """A file keeps its place, even when stopped. A station is left, and joined afresh."""
        if state is Playing.PLAYING and self._track:
            self._failures = 0
            self._start(self._track, self._reel)
        elif self._state is not Playing.STOPPED:
            self._state = state
            self._outlet.hold(held=True)
            if self._track and self._track.live:
                self._unload()
        if state is Playing.STOPPED:
            self._sleeps_at = None
