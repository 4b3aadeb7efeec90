"""The model workers. Each says when it is warm, then answers one request at a time.

The settings and the model cache are imported only where options are made, which is in the daemon.
Each worker is some 15 MB the smaller for it.
"""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lyra_voice.adapters import machine
from lyra_voice.core.errors import LyraError, named
from lyra_voice.core.sayable import Context, Sayable
from lyra_voice.core.sound import RATE
from lyra_voice.hearing.engine.moonshine import Moonshine
from lyra_voice.hearing.engine.network import Network
from lyra_voice.hearing.engine.transcription import Transcription
from lyra_voice.hearing.engine.whisper import Whisper
from lyra_voice.hearing.recogniser import Recogniser
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.recognition.respelling import Respelling
from lyra_voice.speaking.clip import Clip, Order
from lyra_voice.speaking.synthesiser import Synthesiser

if TYPE_CHECKING:
    from lyra_voice.config import Config

_NICENESS = 2  # below audio, but not so low that any busy program would starve an answer
_MOST_THREADS = 4
_AT_REST_SECONDS = 2.0


@dataclass(frozen=True)
class Trouble:
    """Something to report. The worker goes on."""

    message: str
    request_failed: bool


@dataclass(frozen=True)
class RecognitionOptions:
    folder: Path
    is_moonshine: bool
    sayable: Sayable
    threads: int
    server: str
    state_dir: Path | None
    """Where the household's own words are."""

    @classmethod
    def of(cls, config: "Config", state_dir: Path | None = None) -> "RecognitionOptions":
        """Fetches the model if it is missing."""
        from lyra_voice.adapters.models import recognisers
        from lyra_voice.runtime.recognition.sayable import sayable

        expected, settings = sayable(config), config.hearing
        folder = recognisers.ensure_recogniser(recognisers.recogniser_of(config))
        threads = settings.threads or default_threads()
        return cls(
            folder, recognisers.is_moonshine(folder), expected, threads, settings.server, state_dir
        )

    def load(self) -> tuple[Recogniser, float]:
        """A warm recogniser, and the seconds that a pass of it takes here."""
        try:
            engine = Transcription(self._network(), self.sayable)
        except Exception as error:
            raise LyraError(
                f"The speech model in {self.folder} cannot be loaded ({error}). "
                "Run `lyra models fetch`, or correct hearing.model."
            ) from error
        vocabulary = Respelling(self.state_dir, engine.is_everyday, self.sayable)
        recogniser = Recogniser(engine, vocabulary)
        return recogniser, self.pass_seconds(recogniser)

    def _network(self) -> Network:
        if self.is_moonshine:
            return Moonshine(self.folder, self.threads)
        from lyra_voice.adapters.models.graphs.whisper import whisper_graphs

        graphs = whisper_graphs(self.folder)
        return Whisper(graphs, self.folder, self.threads, self.sayable.language)

    def pass_seconds(self, recogniser: Recogniser) -> float:
        """Processor time, so that whatever else is running does not count."""
        began = time.process_time()
        recogniser.transcribe(np.zeros(2 * RATE, np.float32), Context(), thorough=False)
        return (time.process_time() - began) / min(self.threads, machine.cores())


@dataclass(frozen=True)
class SynthesisOptions:
    voice: Path
    rate: int
    language: str
    server: str
    server_voice: str

    @classmethod
    def of(cls, config: "Config", rate: int) -> "SynthesisOptions":
        """Fetches the voice if it is missing."""
        from lyra_voice.adapters.models import ensure_voice

        settings = config.speaking
        voice = ensure_voice(settings.voice)
        return cls(voice, rate, config.locale.code, settings.server, settings.server_voice)


def default_threads() -> int:
    return min(machine.cores(), _MOST_THREADS)


def serve(daemon: "Connection[Any, Any]", options: RecognitionOptions | SynthesisOptions) -> None:
    os.nice(_NICENESS)
    if isinstance(options, RecognitionOptions):
        _recognise(daemon, options)
    else:
        _synthesise(daemon, options)


def _recognise(daemon: "Connection[Any, Any]", options: RecognitionOptions) -> None:
    recogniser, pass_seconds = options.load()
    transcribe = recogniser.transcribe
    if options.server:
        from lyra_voice.runtime.daemon.wyoming_engines import transcribing

        transcribe = transcribing(
            options.server,
            options.sayable.language,
            options.sayable.prompt,
            recogniser,
            _warner(daemon),
        )
    _answer(daemon, pass_seconds, lambda job: [transcribe(job[0], job[1], thorough=job[2])])


def _synthesise(daemon: "Connection[Any, Any]", options: SynthesisOptions) -> None:
    work: Callable[[Order], Iterable[Clip]]
    locale = load_locale(options.language)
    work = Synthesiser(options.voice, options.rate, default_threads(), locale=locale).stream
    if options.server:
        from lyra_voice.runtime.daemon.wyoming_engines import synthesising

        work = synthesising(
            options.server, options.server_voice, locale, options.rate, work, _warner(daemon)
        )
    _answer(daemon, None, work)


def _warner(daemon: "Connection[Any, Any]") -> Callable[[str], None]:
    return lambda message: daemon.send(Trouble(message, request_failed=False))


def _answer(
    daemon: "Connection[Any, Any]", greeting: object, work: Callable[[Any], Iterable[object]]
) -> None:
    daemon.send(greeting)
    while True:
        if not daemon.poll(_AT_REST_SECONDS):
            machine.give_back_memory()  # one long pass frees a hundred megabytes
        request = daemon.recv()
        try:
            for result in work(request):
                daemon.send(result)
        except Exception as error:
            daemon.send(Trouble(named(error), request_failed=True))
