"""What the reflex alone costs in each frame, with each kernel, paced as in real life.

    python -m bench.audio.echo_time

This is the thread's processor time, so it leaves out waiting to be scheduled. `lyra bench reflex`
measures the whole callback by the clock.
"""

import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from bench.audio.scenes import synthesise
from lab.room import Room, generated_response
from lyra_voice.audio.reflex import Reflex, compiled
from lyra_voice.core.sound import FRAME, FRAME_SECONDS, Samples

_FRAMES = 1500


def report(label: str, reflex: Reflex, played: Samples) -> None:
    room = Room(generated_response(0), drift_ppm=60, clipping=1)
    times = []
    for frames in [(room.hear(frame), frame) for frame in played]:
        time.sleep(FRAME_SECONDS)  # caches go cold between frames
        start = time.thread_time()
        reflex.react(*frames)
        reacted = time.thread_time()
        reflex.adapt()
        times.append((reacted - start, time.thread_time() - start))
    cells = [f"{p50:.0f} / {p99:.0f}" for p50, p99 in np.percentile(times, (50, 99), 0).T * 1e6]
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    voice = np.concatenate(synthesise("report")[0])[: _FRAMES * FRAME].reshape(-1, FRAME)
    print("p50 / p99 in µs\n\n| | react | react and adapt |\n|---|---|---|")
    reflex = Reflex()
    report(f"speaking, {reflex.kernel} kernel", reflex, voice)
    with patch.object(compiled, "LIBRARY", Path("/nonexistent")):
        report("speaking, numpy kernel", Reflex(), voice)
    report("silent", Reflex(), np.zeros_like(voice[:500]))


if __name__ == "__main__":
    main()
