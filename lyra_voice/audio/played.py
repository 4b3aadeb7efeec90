"""What was played, carried from the playback clock to the capture clock.

The echo canceller needs a reference whose delay stays put, so frames are handed over in order
and the timing of the two callbacks is ignored for as long as possible. There are two exceptions:

- Capture finds nothing waiting. That frame has not been played, so its echo cannot have arrived
  either: silence is handed over, and the queue is one frame deeper from then on.
- Every frame of the last second waited too long, because playback runs fast or capture lost
  frames. The reference would end up arriving after its echo, so the queue is cut back.
"""

import math

import numpy as np

from lyra_voice.core.sound import FRAME, FRAME_SECONDS, FRAMES_PER_SECOND, SILENCE, Samples

_CAPACITY = 2 * FRAMES_PER_SECOND
_LONGEST_WAIT = 2.5 * FRAME_SECONDS


class PlayedRing:
    def __init__(self) -> None:
        self._frames = np.zeros((_CAPACITY, FRAME), np.float32)
        self._stamps = [0.0] * _CAPACITY
        self._written = 0
        self._read = 0
        self._shortest_wait = math.inf

    def put(self, frame: Samples, now: float) -> None:
        slot = self._written % _CAPACITY
        self._frames[slot] = frame
        self._stamps[slot] = now
        self._written += 1

    def take(self, now: float) -> Samples:
        written = self._written
        if self._read == written:
            return SILENCE
        if written - self._read >= _CAPACITY:
            self._read = written - 1
        slot = self._read % _CAPACITY
        self._read += 1
        self._shortest_wait = min(self._shortest_wait, now - self._stamps[slot])
        if self._read % FRAMES_PER_SECOND == 0:
            if self._shortest_wait > _LONGEST_WAIT:
                surplus = int(self._shortest_wait / FRAME_SECONDS) - 1
                self._read = max(self._read, min(self._read + surplus, written - 1))
            self._shortest_wait = math.inf
        frame: Samples = self._frames[slot]
        return frame
