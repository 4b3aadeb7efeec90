"""The memory that the audio process shares with the daemon.

Three rings, each with one writer and one reader. A writer stores the data before it moves its
counter, and counters only grow, so neither side ever takes a lock or waits for the other.
`native/link.c` is the audio process's end, and has the same layout.
"""

import mmap
import os
from collections.abc import Iterator
from typing import Self

import numpy as np

from lyra_voice.core.sound import FRAME, FRAMES_PER_SECOND, Frame, Samples
from lyra_voice.files import anonymous

_HEARD_FRAMES = 30 * FRAMES_PER_SECOND
_SPEECH_SAMPLES = 1 << 18  # over five seconds at 48 kHz
_MUSIC_SAMPLES = 1 << 18

_FRAME = np.dtype(
    [
        ("samples", "f4", FRAME),
        ("played", "f4", FRAME),
        ("echoing", "?"),
        ("voice", "?"),
        ("ducked", "?"),
        ("startled", "?"),
    ],
    align=True,
)
_LAYOUT = np.dtype(
    [
        # Written by the audio process.
        ("frames_written", "i8"),
        ("speech_read", "i8"),
        ("music_read", "i8"),
        ("dropouts", "i8"),
        ("blocks_played", "i8"),
        ("last_live_frame", "i8"),
        ("owes_output", "i8"),
        # Written by the daemon.
        ("frames_read", "i8"),
        ("speech_written", "i8"),
        ("speech_discarded", "i8"),
        ("music_written", "i8"),
        ("music_discarded", "i8"),
        ("music_held", "i8"),
        ("music_gain", "i8"),
        ("wary", "i8"),
        ("thinking", "i8"),
        ("at_rest", "i8"),
        ("muted", "i8"),
        ("insistent", "i8"),
        ("frames", _FRAME, _HEARD_FRAMES),
        ("speech", "f4", _SPEECH_SAMPLES),
        ("music", "f4", (_MUSIC_SAMPLES, 2)),
    ],
    align=True,
)


class _Shared:
    """One of the integers that open the layout, as an attribute."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._index = (_LAYOUT.names or ()).index(name)

    def __get__(self, link: "Link", owner: type) -> int:
        return link.integers[self._index]

    def __set__(self, link: "Link", value: int) -> None:
        link.integers[self._index] = int(value)


class Link:
    frames_written = _Shared()
    frames_read = _Shared()
    speech_written = _Shared()
    speech_read = _Shared()
    speech_discarded = _Shared()
    """Speech before this position is never to be played."""
    music_written = _Shared()
    music_read = _Shared()
    music_discarded = _Shared()
    music_held = _Shared()
    music_gain = _Shared()
    """In millionths."""
    dropouts = _Shared()
    blocks_played = _Shared()
    last_live_frame = _Shared()
    """The last that was not all zeros."""
    owes_output = _Shared()
    """A frame was read from a pipe, and none has been written for it yet."""
    wary = _Shared()
    """There is talk in the room that is not meant for Lyra."""
    thinking = _Shared()
    """A model is at work, so input from a pipe must not run ahead of real time."""
    at_rest = _Shared()
    """Nothing is being heard, said or worked on."""
    muted = _Shared()
    """The microphone's samples are to go nowhere."""
    insistent = _Shared()
    """What is being said is too urgent to duck."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        memory = mmap.mmap(descriptor, _LAYOUT.itemsize)
        self.integers = memoryview(memory).cast("q")
        self.memory = np.frombuffer(memory, _LAYOUT)
        self._frames = self.memory["frames"][0]
        self._speech = self.memory["speech"][0]
        self._music = self.memory["music"][0]

    @classmethod
    def create(cls) -> Self:
        descriptor = anonymous.descriptor("lyra-audio")
        os.ftruncate(descriptor, _LAYOUT.itemsize)
        return cls(descriptor)

    @property
    def has_speech(self) -> bool:
        return self.speech_read < self.speech_written

    def take_frames(self) -> Iterator[Frame]:
        """The frames that are waiting now. A reader that fell a ring behind loses the oldest."""
        written = self.frames_written
        oldest_safe = written - _HEARD_FRAMES + FRAMES_PER_SECOND
        for position in range(max(self.frames_read, oldest_safe), written):
            samples, played, *notes = self._frames[position % _HEARD_FRAMES].item()
            yield Frame(samples.copy(), played.copy(), *notes)
            self.frames_read = position + 1

    def put_speech(self, samples: Samples) -> int:
        """Queues as much as fits, and returns how much that was."""
        count = _put(self._speech, samples, self.speech_written, self.speech_read)
        self.speech_written += count
        return count

    def discard_speech(self) -> None:
        self.speech_discarded = self.speech_written

    def put_music(self, samples: Samples) -> int:
        """As `put_speech`, for samples shaped (count, 2)."""
        count = _put(self._music, samples, self.music_written, self.music_read)
        self.music_written += count
        return count

    def discard_music(self) -> None:
        self.music_discarded = self.music_written

    def hold_music(self, *, held: bool) -> None:
        self.music_held = held


def _put(ring: Samples, samples: Samples, written: int, read: int) -> int:
    count, start = min(len(samples), len(ring) - (written - read)), written % len(ring)
    before_wrap = min(count, len(ring) - start)
    ring[start : start + before_wrap] = samples[:before_wrap]
    ring[: count - before_wrap] = samples[before_wrap:count]
    return count
