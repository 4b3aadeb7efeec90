"""New settings for a running daemon. What can fail is tried first, so bad ones change nothing."""

import contextlib
import threading
from collections.abc import Callable
from typing import Any

from lyra_voice.audio.devices import NOUNS, Device, Kind
from lyra_voice.config import Config
from lyra_voice.config.voice import Audio
from lyra_voice.core.errors import LyraError
from lyra_voice.core.reports import Failed, Reloaded
from lyra_voice.runtime.daemon.loop import Daemon
from lyra_voice.runtime.messaging import listeners
from lyra_voice.runtime.processes.model_workers import RecognitionOptions, SynthesisOptions
from lyra_voice.runtime.processes.run_isolated import run_isolated
from lyra_voice.runtime.processes.sound_system import SoundSystem
from lyra_voice.runtime.processes.supervisor import Worker
from lyra_voice.runtime.skill_registry import SkillRegistry
from lyra_voice.runtime.tools.device_list import catalogue

_SEARCH_SECONDS = 15.0


def begin(daemon: Daemon, read_settings: Callable[[], Config]) -> None:
    # One lasting thread, because a child process dies with the thread that started it.
    threading.Thread(target=_serve, args=(daemon, read_settings), daemon=True).start()


def _serve(daemon: Daemon, read_settings: Callable[[], Config]) -> None:
    while True:
        outcome = daemon.reload_requests.get()
        try:
            _reload(daemon, read_settings())
        except Exception as error:  # this thread must be there for the next request
            cause = error if isinstance(error, LyraError) else f"Cannot reload: {error!r}."
            refusal = LyraError(f"{cause} The old settings stay.")
            _report(daemon, Failed(str(refusal)))
            outcome.set_exception(refusal)
        else:
            _report(daemon, Reloaded())
            outcome.set_result(None)


def _report(daemon: Daemon, report: Failed | Reloaded) -> None:
    with contextlib.suppress(LyraError):
        daemon.within_loop(lambda: daemon.conductor.report(report))


def _check_devices(sound: SoundSystem, new: Audio) -> None:
    """A misspelt name would leave Lyra deaf, waiting for that device to be plugged in."""
    old, setup = sound.settings, sound.setup
    ends: list[tuple[Kind, str, str, Device | None]] = [
        ("input", old.input_device, new.input_device, setup.microphone),
        ("output", old.output_device, new.output_device, setup.speaker),
    ]
    for kind, before, wanted, held in ends:
        if wanted and wanted != before and not sound.on_pipes:
            in_use = held.name if held else None
            entries = run_isolated(
                "device search", _SEARCH_SECONDS, catalogue, kind, wanted, in_use
            )
            if not any(entry.chosen for entry in entries):
                raise LyraError(
                    f"No {NOUNS[kind]} matches {wanted!r}. Choose one with `lyra devices`."
                )


def _reload(daemon: Daemon, config: Config) -> None:
    """The old workers go on answering while the new ones load."""
    parts = daemon.parts
    _check_devices(parts.sound, config.audio)
    wanted: list[tuple[Worker[Any], Any]] = [
        (parts.recognition, RecognitionOptions.of(config, parts.database.folder)),
        (parts.synthesis, SynthesisOptions.of(config, daemon.speaker.rate)),
    ]
    with contextlib.ExitStack() as stack:
        successors = {
            worker: stack.enter_context(Worker(worker.part, options, parts.health))
            for worker, options in wanted
            if options != worker.options
        }
        registry = SkillRegistry(config)
        for successor in successors.values():
            successor.wait_until_warm()
        listeners.of(daemon).reconfigure(config)

        def switch() -> None:
            daemon.conductor.reconfigure(config, registry)
            daemon.speaker.locale = daemon.conductor.state.locale
            for worker, successor in successors.items():
                worker.take_over(successor)
            parts.sound.reconfigure(config.audio)
            daemon.ear.reconfigure()
            daemon.voice.start_afresh()

        daemon.within_loop(switch)
