"""The audio process's main thread. It sets up, then only answers the daemon's rare questions.

It sends a `Setup`, and waits for "start". While a device is missing, it sends one each second.
Once the sound flows it sends a `Condition`. Pipes are read from "listen" on. Each "condition" gets
another `Condition`, the end of input is sent as None, and a failure as a `LyraError`.
"""

import contextlib
import os
import sys
import threading
import time
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any

from lyra_voice.audio import devices, pipes, priority
from lyra_voice.audio.engine import Engine
from lyra_voice.audio.link import Link
from lyra_voice.audio.monitor import Monitor
from lyra_voice.audio.reflex import Reflex
from lyra_voice.audio.search import Search, Setup
from lyra_voice.config.voice import Audio
from lyra_voice.core.errors import LyraError
from lyra_voice.core.sound import FRAME_SECONDS, RATE

_PIPE = devices.Device(index=-1, name="stdio", rate=RATE, channels=1)
_WATCH_SECONDS = 0.5
_WAKING_SECONDS, _FLOWING_FRAMES = 5.0, 20
_SILENT_DB = -120


@dataclass(frozen=True)
class Options:
    link: int
    doorbell: int
    on_pipes: bool
    settings: Audio
    echo_memory: bytes
    before: Setup | None
    """What the last process ran on."""
    failure_to_open: str | None
    """Why the last process never ran. The speaker then gets a turn alone, so that alarms ring."""


@dataclass(frozen=True)
class Condition:
    realtime_priority: bool = False
    trust: float = 0.0
    echo_removed_db: float = 0.0
    echo_delay_ms: float = 0.0
    echo_memory: bytes = b""


def serve(daemon: "Connection[Any, Any]", options: Options) -> None:
    _hush_native_libraries()
    link, settings = Link(options.link), options.settings
    search = Search(settings, options.before)
    setup = Setup(_PIPE, _PIPE) if options.on_pipes else search.look()
    setup = replace(setup, trouble=setup.trouble or options.failure_to_open)
    reflex = Reflex(options.echo_memory or None)
    daemon.send(setup)
    daemon.recv()
    setup = search.until_found(setup, link, daemon.send)
    microphone, speaker = setup.microphone, setup.speaker
    assert microphone and speaker
    hisses = not options.on_pipes and settings.keep_awake_db > _SILENT_DB
    hiss_db = settings.keep_awake_db if hisses else None
    monitor = Monitor(hiss_db) if settings.cancel_other_programs and not options.on_pipes else None
    engine = Engine(link, options.doorbell, reflex, microphone.rate, speaker.rate, hiss_db, monitor)
    priority.stop_collecting_garbage()
    sending = threading.Lock()

    def send(message: object) -> None:
        with sending:
            daemon.send(message)

    def send_condition() -> None:
        echo = reflex.trust, reflex.erle_db, reflex.delay_ms, reflex.remember()
        send(Condition(priority.has_real_time(), *echo))

    def pump_pipes() -> None:
        try:
            pipes.pump(engine, link)
        finally:
            send(None)

    with contextlib.ExitStack() as stack:
        streams = devices.Streams()
        if not options.on_pipes:
            streams = stack.enter_context(devices.streaming(engine, microphone, speaker))
            if monitor:
                monitor.follow(microphone.name, speaker.name)
            if not _wakes(link):
                # Not raised, since closing a dead stream can hang. The daemon ends this process.
                send(LyraError("The microphone opens, but gives nothing. Plug it in again."))
        if settings.realtime:
            priority.ask_for_real_time(streams.threads)
        send_condition()
        daemon.recv()
        if options.on_pipes:
            threading.Thread(target=pump_pipes, daemon=True).start()
        while all(stream.active for stream in streams.opened):
            if daemon.poll(_WATCH_SECONDS):
                daemon.recv()
                send_condition()
        send(LyraError("The sound device has stopped. Lyra is opening it again."))


def _hush_native_libraries() -> None:
    """ALSA would fill the log, at each look for a device and even from the callback."""
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _wakes(link: Link) -> bool:
    """A sound server may take a second or two, and would hold up the first reply."""
    enough, deadline = link.frames_written + _FLOWING_FRAMES, time.monotonic() + _WAKING_SECONDS
    while link.frames_written < enough and time.monotonic() < deadline:
        time.sleep(FRAME_SECONDS)
    return link.frames_written >= enough
