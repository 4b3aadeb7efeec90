"""The reflex benchmark: the callback alone, and beside models that keep every core busy."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import soxr

from lyra_voice.adapters import machine
from lyra_voice.audio import stopwatch
from lyra_voice.audio.stopwatch import DEVICE_RATE, Times, Trial
from lyra_voice.config import Config
from lyra_voice.core.sayable import Context
from lyra_voice.core.sound import RATE
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.processes import model_workers
from lyra_voice.runtime.processes.child import Child
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.synthesiser import Synthesiser

_REPLY = Order("Tomorrow starts cold and bright, with clouds and a little rain by evening.", 1.0)
_INTERRUPTION = Order("Wait a moment, what about the weekend?", 1.15)
_SECONDS_BETWEEN_INTERRUPTIONS = 3


def measure(config: Config, frames: int) -> Iterator[tuple[str, Times]]:
    # The load is to be this machine's, even where servers are configured.
    speaking = replace(model_workers.SynthesisOptions.of(config, RATE), server="")
    hearing = replace(model_workers.RecognitionOptions.of(config), server="")
    synthesiser = Synthesiser(
        speaking.voice, DEVICE_RATE, locale=load_locale(config.locale.language), steady=True
    )
    person = 0.5 * synthesiser.synthesise(_INTERRUPTION).samples
    trial = Trial(
        reply=0.7 * synthesiser.synthesise(_REPLY).samples,
        person=np.pad(person, (_SECONDS_BETWEEN_INTERRUPTIONS * DEVICE_RATE, 0)),
        frames=frames,
        realtime=config.audio.realtime,
    )
    yield "idle", _time(trial)

    recognition_job = (soxr.resample(person, DEVICE_RATE, RATE), Context(), False)
    threads = hearing.threads + model_workers.default_threads()
    with contextlib.ExitStack() as stack:
        for _ in range(-(-2 * machine.cores() // threads)):  # two busy threads for each core
            recognition = stack.enter_context(Child("recognition", model_workers.serve, hearing))
            stack.enter_context(_kept_busy(recognition, recognition_job))
            synthesis = stack.enter_context(Child("synthesis", model_workers.serve, speaking))
            stack.enter_context(_kept_busy(synthesis, _REPLY))
        yield "loaded", _time(trial)


def _time(trial: Trial) -> Times:
    with Child("audio", stopwatch.serve, trial) as audio:
        times: Times = audio.receive()
    return times


@contextlib.contextmanager
def _kept_busy(worker: Child, request: object) -> Iterator[None]:
    worker.receive()
    done = threading.Event()

    def feed() -> None:
        while not done.is_set():
            worker.send(request)
            while getattr(worker.receive(), "growing", False):
                pass

    feeder = threading.Thread(target=feed, daemon=True)
    feeder.start()
    try:
        yield
    finally:
        done.set()
        feeder.join()
