"""The response gap: from the last sample of speech to the first audible sample of the answer."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from lyra_voice.core.sound import FRAME, FRAME_SECONDS, RATE, Samples

AUDIBLE = 0.01


def framed(sound: Samples) -> Samples:
    return np.pad(sound, (0, -len(sound) % FRAME)).reshape(-1, FRAME)


def in_real_time(sound: Samples) -> Iterator[Samples]:
    """Each frame, when a microphone would have it."""
    start = time.perf_counter()
    for count, frame in enumerate(framed(sound), 1):
        time.sleep(max(start + count * FRAME_SECONDS - time.perf_counter(), 0))
        yield frame


def response_gap(
    exchange: Callable[[Samples], Samples], sound: Samples, speech_ends: float
) -> float | None:
    """None if the answer cuts in, or has not come by the end of `sound`."""
    start = time.perf_counter()
    for frame in in_real_time(sound):
        if (loud := np.abs(exchange(frame)) > AUDIBLE).any():
            gap = time.perf_counter() - start + int(loud.argmax()) / RATE - speech_ends
            return gap if gap >= 0 else None
    return None
