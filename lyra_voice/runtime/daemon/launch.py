"""Starts the daemon's processes in order, and leaves none behind."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from lyra_voice.adapters import control
from lyra_voice.adapters.store.database import Database
from lyra_voice.config import Config
from lyra_voice.core.errors import NoDeviceError
from lyra_voice.runtime.conductor import Publish
from lyra_voice.runtime.daemon import remote
from lyra_voice.runtime.daemon.health import Health, Part
from lyra_voice.runtime.daemon.loop import ECHO_MEMORY, Daemon, Parts
from lyra_voice.runtime.messaging import listeners
from lyra_voice.runtime.page import switch
from lyra_voice.runtime.processes.model_workers import RecognitionOptions, SynthesisOptions
from lyra_voice.runtime.processes.sound_system import SoundSystem
from lyra_voice.runtime.processes.supervisor import Worker

_USUAL_RATE = 48_000


@contextlib.contextmanager
def launched(
    config: Config, state_dir: Path, publish: Publish, *, on_pipes: bool, needs_devices: bool
) -> Iterator[Daemon]:
    """With `needs_devices`, a missing one raises `NoDeviceError`. Otherwise it is waited for."""
    with contextlib.ExitStack() as stack:
        database = stack.enter_context(contextlib.closing(Database(state_dir)))
        health, echo_memory = Health(), database.recall(ECHO_MEMORY)
        sound = SoundSystem(config.audio, echo_memory, health, on_pipes=on_pipes)
        # The devices are looked for first, so that nobody waits for a download to learn of a fault.
        setup = stack.enter_context(sound).look()
        if setup.trouble and needs_devices:
            raise NoDeviceError(setup.trouble)

        hearing = RecognitionOptions.of(config, state_dir)
        recognition = stack.enter_context(Worker(Part.RECOGNITION, hearing, health))
        voice = SynthesisOptions.of(config, setup.speaker.rate if setup.speaker else _USUAL_RATE)
        synthesis = stack.enter_context(Worker(Part.SYNTHESIS, voice, health))
        recognition.wait_until_warm()
        synthesis.wait_until_warm()

        daemon = Daemon(config, Parts(database, health, sound, recognition, synthesis), publish)
        stack.enter_context(listeners.opened(daemon))
        stack.enter_context(switch.fitted(daemon))
        stack.enter_context(control.serving(state_dir, lambda ask: remote.answer(daemon, ask)))
        yield daemon
