"""Starts the daemon's processes in order, and leaves none behind."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from lyra_voice.adapters import control
from lyra_voice.adapters.database import Database
from lyra_voice.audio import process
from lyra_voice.audio.link import Link
from lyra_voice.core.config import Config
from lyra_voice.runtime import remote, ways_in, workers
from lyra_voice.runtime.child import Child
from lyra_voice.runtime.conductor import Publish
from lyra_voice.runtime.daemon import ECHO_MEMORY, Daemon, Parts

_SILENT_DB = -120


@contextlib.contextmanager
def launched(
    config: Config, state_dir: Path, publish: Publish, *, on_pipes: bool
) -> Iterator[Daemon]:
    with contextlib.ExitStack() as stack:
        database = stack.enter_context(contextlib.closing(Database(state_dir)))
        link = Link.create()
        doorbell, bell_push = os.pipe()
        os.set_blocking(doorbell, False)
        for descriptor in (link.descriptor, doorbell, bell_push):
            stack.callback(os.close, descriptor)

        # The devices are looked for first, so that nobody waits for a download to learn of a fault.
        options = process.Options(
            link.descriptor,
            bell_push,
            on_pipes,
            config.audio.input_device,
            config.audio.output_device,
            config.audio.realtime,
            None
            if on_pipes or config.audio.keep_awake_db <= _SILENT_DB
            else config.audio.keep_awake_db,
            database.recall(ECHO_MEMORY),
        )
        shared = (link.descriptor, bell_push)
        audio = stack.enter_context(
            Child("audio", process.serve, options, descriptors=shared, takes_stdio=on_pipes)
        )
        setup: process.Setup = audio.receive()

        hearing = workers.RecognitionOptions.of(config)
        recognition = stack.enter_context(Child("recognition", workers.recognise, hearing))
        voice = workers.SynthesisOptions.of(config, setup.speaker.rate)
        synthesis = stack.enter_context(Child("synthesis", workers.synthesise, voice))
        settings = recognition.receive()
        synthesis.receive()

        children = (audio, recognition, synthesis)
        parts = Parts(
            config, database, link, doorbell, bell_push, *children, setup, settings, on_pipes
        )
        daemon = Daemon(parts, publish)
        stack.enter_context(ways_in.opened(daemon))
        stack.enter_context(control.serving(state_dir, lambda ask: remote.answer(daemon, ask)))
        yield daemon
