"""Runs sound files through the live hearing path, as fast as it will go."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lyra_voice.adapters.soundfiles import read_frames
from lyra_voice.config import Config
from lyra_voice.core.clock import RealClock
from lyra_voice.core.sayable import Context
from lyra_voice.core.sound import Frame, Samples
from lyra_voice.hearing.listener import Finding, Listener, Words
from lyra_voice.hearing.recogniser import Transcript
from lyra_voice.hearing.schedule import Schedule
from lyra_voice.mind.endpointing import patience
from lyra_voice.mind.state import State
from lyra_voice.runtime.processes.model_workers import RecognitionOptions
from lyra_voice.runtime.recognition.profiles import profiled
from lyra_voice.runtime.recognition.runners_up import most_sensible
from lyra_voice.runtime.skill_registry import SkillRegistry


class Transcriber:
    def __init__(self, config: Config, state_dir: Path | None = None) -> None:
        self._recogniser, seconds = RecognitionOptions.of(config, state_dir).load()
        self._thorough = bool(profiled(config.hearing, seconds).full_window)
        self._understander = SkillRegistry(config).understander
        self._at_rest = State(config, RealClock()())

    def text_of(self, path: Path) -> str:
        return " ".join(words.text for words in self.turns(read_frames(path)))

    def turns(self, frames: Iterable[Samples]) -> Iterator[Words]:
        return (
            found for found in self._findings(frames) if isinstance(found, Words) and found.text
        )

    def _findings(self, frames: Iterable[Samples]) -> Iterator[Finding]:
        listener = Listener(self._patience, Schedule(thorough=self._thorough))
        for samples in frames:
            yield from listener.feed(Frame(samples))
            yield from self._run_jobs(listener)
        yield from listener.finish()
        yield from self._run_jobs(listener)

    def _run_jobs(self, listener: Listener) -> Iterator[Finding]:
        while job := listener.next_job():
            told = Context(faint=job.utterance.faint)
            heard = self._recogniser.transcribe(job.samples, told, thorough=job.thorough)
            yield from listener.deliver(most_sensible(heard, self._understander.understand))

    def _patience(self, heard: Transcript) -> float:
        return patience(self._at_rest, self._understander.understand(heard.text, heard.confidence))
