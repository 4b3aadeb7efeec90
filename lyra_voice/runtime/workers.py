"""The model workers. Each says when it is warm, then answers one request at a time."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from lyra_voice.adapters import machine
from lyra_voice.adapters.models import ensure_recogniser
from lyra_voice.core.config import Config
from lyra_voice.core.sound import RATE
from lyra_voice.hearing.recogniser import Recogniser
from lyra_voice.language.data import recogniser_prompt
from lyra_voice.speaking.clip import Order
from lyra_voice.speaking.synthesiser import Synthesiser

_NICENESS = 5
_MOST_THREADS = 4


@dataclass(frozen=True)
class Failure:
    """One request failed; the worker goes on."""

    message: str


@dataclass(frozen=True)
class RecognitionOptions:
    folder: Path
    prompt: str
    threads: int

    @classmethod
    def of(cls, config: Config) -> "RecognitionOptions":
        """Fetches the model if it is missing."""
        return cls(
            ensure_recogniser(config.hearing.model),
            recogniser_prompt(config.attention.name),
            config.hearing.threads or default_threads(),
        )

    def load(self) -> Recogniser:
        return Recogniser(self.folder, self.prompt, self.threads)


def default_threads() -> int:
    return min(machine.cores(), _MOST_THREADS)


def recognise(daemon: "Connection[Any, Any]", options: RecognitionOptions) -> None:
    os.nice(_NICENESS)
    recogniser = options.load()
    recogniser.transcribe(np.zeros(RATE // 10, np.float32), thorough=False)
    _serve(daemon, lambda job: recogniser.transcribe(job[0], thorough=job[1]))


def synthesise(daemon: "Connection[Any, Any]", options: tuple[Path, int]) -> None:
    os.nice(_NICENESS)
    voice, rate = options
    synthesiser = Synthesiser(voice, rate, default_threads())
    synthesiser.synthesise(Order("Ready.", 1.0))
    _serve(daemon, synthesiser.synthesise)


def _serve(daemon: "Connection[Any, Any]", work: Callable[[Any], object]) -> None:
    daemon.send(None)
    while True:
        request = daemon.recv()
        try:
            result = work(request)
        except Exception as error:
            result = Failure(f"{type(error).__name__}: {error}")
        daemon.send(result)
