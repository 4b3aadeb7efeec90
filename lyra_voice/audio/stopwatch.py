"""Times the real callback on a recording, paced as a sound card would pace it."""

import os
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lyra_voice.audio import priority
from lyra_voice.audio.engine import Engine
from lyra_voice.audio.link import Link
from lyra_voice.audio.reflex import Reflex
from lyra_voice.core.sound import FRAME_SECONDS, FRAMES_PER_SECOND, Samples

DEVICE_RATE = 48_000  # what most devices run at, so both resamplers are timed too
_BLOCK = DEVICE_RATE // FRAMES_PER_SECOND
_ECHO_GAIN, _ECHO_BLOCKS = 0.3, 4


@dataclass(frozen=True)
class Trial:
    reply: Samples
    person: Samples
    """Both are looped."""
    frames: int
    realtime: bool


@dataclass(frozen=True)
class Times:
    """Microseconds for each frame."""

    floor: NDArray[np.float64]
    """From the frame's arrival to the end of a callback that does nothing."""
    callback: NDArray[np.float64]
    """From the frame's arrival to the end of the real one, which is called next."""
    ducks: int
    realtime_priority: bool


def serve(parent: "Connection[Any, Any]", trial: Trial) -> None:
    link = Link.create()
    bell, push = os.pipe()
    engine = Engine(link, push, Reflex(), DEVICE_RATE, DEVICE_RATE)
    person = np.resize(trial.person, (trial.frames, _BLOCK, 1))
    output = np.zeros((_ECHO_BLOCKS, _BLOCK, 1), np.float32)
    marks = np.zeros((trial.frames, 2))
    ducked = np.zeros(trial.frames, bool)
    priority.stop_collecting_garbage()
    if trial.realtime:
        priority.ask_for_real_time()

    arrival = time.perf_counter()
    for index in range(trial.frames):
        if link.speech_written - link.speech_read < _BLOCK:
            link.put_speech(trial.reply[link.speech_written % len(trial.reply) :])
        block = output[index % _ECHO_BLOCKS]
        heard = person[index] + np.float32(_ECHO_GAIN) * block
        arrival = max(arrival + FRAME_SECONDS, time.perf_counter())
        time.sleep(max(arrival - time.perf_counter(), 0))

        _do_nothing(heard, block)
        woken = time.perf_counter()
        engine.exchange(heard, block)
        ended = time.perf_counter()
        marks[index] = woken - arrival, ended - arrival

        os.read(bell, 1)
        (frame,) = link.take_frames()
        ducked[index] = frame.ducked

    floor, callback = marks.T * 1e6
    ducks = int(np.count_nonzero(ducked[1:] & ~ducked[:-1]))
    parent.send(Times(floor, callback, ducks, priority.has_real_time()))


def _do_nothing(heard: Samples, output: Samples) -> None:
    pass
