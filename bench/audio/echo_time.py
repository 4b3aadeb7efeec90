"""Processor time for the whole audio callback, beside WebRTC's AEC3 alone, on the same sound.

    python -m bench.audio.echo_time

They take turns, paced as in real life so that caches go cold. This is the thread's processor time,
which leaves out waiting to be scheduled. `lyra bench reflex` goes by the clock.
"""

import os
import time

import numpy as np
import soxr
from pywebrtc_audio import EchoCanceller

from bench.audio.scenes import synthesise
from lab.room import Room, generated_response
from lyra_voice.adapters.machine import processor
from lyra_voice.audio.engine import Engine
from lyra_voice.audio.link import Link
from lyra_voice.audio.reflex import Reflex
from lyra_voice.core.sound import FRAME, FRAME_SECONDS, RATE, Samples

_FRAMES = 1500


def paced(work, *arguments) -> float:
    time.sleep(FRAME_SECONDS)
    start = time.thread_time()
    work(*arguments)
    return (time.thread_time() - start) * 1e6


def compare(played: Samples, rate: int, *, music: bool = False) -> None:
    """AEC3 always runs at 16 kHz. At any other rate, Lyra also resamples both ways."""
    room = Room(generated_response(0), drift_ppm=60, clipping=1)
    mic = np.array([room.hear(frame) for frame in played])
    heard, speech = (
        soxr.resample(sound.ravel(), RATE, rate).reshape(_FRAMES, -1, 1) for sound in (mic, played)
    )
    link, (_, doorbell) = Link.create(), os.pipe()
    engine, aec3 = Engine(link, doorbell, Reflex(), rate, rate), EchoCanceller(RATE)
    output, times = np.zeros((len(speech[0]), 1 + music), np.float32), []
    link.music_gain = 250_000
    for at in range(_FRAMES):
        link.put_speech(speech[at, :, 0])
        if music:
            link.put_music(np.hstack((speech[at - 500], speech[at - 1000])))
        ours = paced(engine.exchange, heard[at], output)
        times.append((ours, paced(aec3.process, mic[at], played[at])))
    means, peaks = np.mean(times, axis=0), np.percentile(times, 99, axis=0)
    cells = [f"{mean:.0f} / {peak:.0f}" for mean, peak in zip(means, peaks, strict=True)]
    name = f"{rate} Hz" + ", with stereo music" * music
    print(f"| {name} | {' | '.join(cells)} | {means[0] / means[1]:.2f} |", flush=True)


def main() -> None:
    voice = np.concatenate(synthesise("report")[0])[: _FRAMES * FRAME].reshape(-1, FRAME)
    print(
        f"{processor()}: mean / p99 in µs\n\n| devices | Lyra | AEC3 | ratio |\n|---|---|---|---|"
    )
    for rate in (RATE, 48_000):
        compare(voice, rate)
    compare(voice, 48_000, music=True)


if __name__ == "__main__":
    main()
