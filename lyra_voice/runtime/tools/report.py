"""How Lyra runs on this machine, in figures that say nothing about its owner."""

import platform
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from lyra_voice import __version__
from lyra_voice.adapters import control, machine
from lyra_voice.adapters.models import ensure_recogniser, ensure_voice, recogniser_of
from lyra_voice.config import Config
from lyra_voice.core.errors import LyraError
from lyra_voice.core.sound import RATE, Samples
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.tools import reflex_bench
from lyra_voice.runtime.tools.gap import AUDIBLE, framed, response_gap
from lyra_voice.runtime.tools.piped import PipedLyra
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.synthesiser import Synthesiser

_LONGEST_GAP = 30
_REST_SECONDS = 10  # for the reply to end, and the next request to be no follow-up to it


@dataclass(frozen=True)
class Callback:
    p99_us: int
    floor_p99_us: int
    realtime_priority: bool


@dataclass(frozen=True)
class Report:
    version: str
    hardware: str
    python: str
    recogniser: str
    voice: str
    profile: str
    start_seconds: float
    requests: int
    gaps: list[float]
    megabytes: int
    idle: Callback
    loaded: Callback

    def __str__(self) -> str:
        idle, loaded = self.idle, self.loaded
        return (
            f"Lyra {self.version}, Python {self.python}, on {self.hardware}\n"
            f"models    {self.recogniser} and {self.voice}, with the {self.profile} profile\n"
            f"start     {self.start_seconds:.1f} s\n"
            f"answer    {statistics.median(self.gaps):.2f} s at the median and "
            f"{max(self.gaps):.2f} s at most; {len(self.gaps)} of {self.requests} answered\n"
            f"memory    {self.megabytes} MB\n"
            f"callback  p99 {idle.p99_us} us idle and {loaded.p99_us} us loaded, over floors of "
            f"{idle.floor_p99_us} and {loaded.floor_p99_us}, at "
            f"{'real-time' if idle.realtime_priority else 'normal'} priority"
        )


def measure(config: Config, progress: Callable[[str], None], turns: int, frames: int) -> Report:
    recogniser, voice = recogniser_of(config), ensure_voice(config.speaking.voice)
    ensure_recogniser(recogniser)
    locale = load_locale(config.locale.language)
    person = Synthesiser(voice, RATE, locale=locale, steady=True)
    requests = [
        np.float32(0.5) * person.synthesise(Order(f"{config.attention.name}, {line}", 1.0)).samples
        for line in locale["timed_requests"][:turns]
    ]

    progress("Timing answers")
    began = time.monotonic()
    with PipedLyra(["--set=hearing.server=", "--set=speaking.server="], like=config) as lyra:
        started = time.monotonic() - began
        gaps = list(_gaps(lyra, requests))
        profile = control.ask(lyra.folder, {"command": "status"})["profile"]
        memory = machine.megabytes(*machine.family(lyra.process.pid))
    if not gaps:
        raise LyraError("Lyra answered none of the requests. Try the default models and name.")

    progress("Timing the audio callback")
    callbacks = {
        name: Callback(_p99(times.callback), _p99(times.floor), times.realtime_priority)
        for name, times in reflex_bench.measure(config, frames)
    }
    return Report(
        version=__version__,
        hardware=machine.processor(),
        python=platform.python_version(),
        recogniser=recogniser.rstrip("/").rpartition("/")[2],  # a path may name its owner
        voice=voice.stem,
        profile=profile,
        start_seconds=round(started, 1),
        requests=len(requests),
        gaps=gaps,
        megabytes=round(memory),
        **callbacks,
    )


def _gaps(lyra: PipedLyra, requests: list[Samples]) -> Iterator[float]:
    for speech in requests:
        for frame in framed(np.zeros(_REST_SECONDS * RATE, np.float32)):
            lyra.exchange(frame)
        ends = float(np.flatnonzero(np.abs(speech) > AUDIBLE)[-1] / RATE)
        if gap := response_gap(lyra.exchange, np.pad(speech, (0, _LONGEST_GAP * RATE)), ends):
            yield round(gap, 3)


def _p99(microseconds: np.ndarray) -> int:
    return round(float(np.percentile(microseconds, 99)))
