"""The audio process's main thread. It sets up, then only answers the daemon's rare questions.

It sends a `Setup`, opens the devices at "start", and sends a `Condition`. Pipes are read from
"listen" on. Each "condition" gets another `Condition`, and the end of input is sent as None.
"""

import contextlib
import threading
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from lyra_voice.audio import devices, pipes, priority
from lyra_voice.audio.engine import Engine
from lyra_voice.audio.link import Link
from lyra_voice.audio.reflex import Reflex
from lyra_voice.core.errors import LyraError
from lyra_voice.core.sound import FRAME_SECONDS, RATE

_PIPE = devices.Device(index=-1, name="stdio", rate=RATE, channels=1)
_WATCH_SECONDS = 0.5
_WAKING_SECONDS, _FLOWING_FRAMES = 5.0, 20


@dataclass(frozen=True)
class Options:
    link: int
    doorbell: int
    on_pipes: bool
    input_device: str
    output_device: str
    realtime: bool
    hiss_db: float | None
    echo_memory: bytes | None


@dataclass(frozen=True)
class Setup:
    microphone: devices.Device
    speaker: devices.Device


@dataclass(frozen=True)
class Condition:
    realtime_priority: bool
    trust: float
    echo_removed_db: float
    echo_delay_ms: float
    echo_memory: bytes


def serve(daemon: "Connection[Any, Any]", options: Options) -> None:
    if options.on_pipes:
        microphone = speaker = _PIPE
    else:
        microphone = devices.find_device("input", options.input_device)
        speaker = devices.find_device("output", options.output_device)
    link = Link(options.link)
    reflex = Reflex(options.echo_memory)
    engine = Engine(link, options.doorbell, reflex, microphone.rate, speaker.rate, options.hiss_db)
    daemon.send(Setup(microphone, speaker))
    daemon.recv()
    priority.stop_collecting_garbage()
    sending = threading.Lock()

    def send_condition() -> None:
        echo = reflex.trust, reflex.erle_db, reflex.delay_ms, reflex.remember()
        with sending:
            daemon.send(Condition(priority.has_real_time(), *echo))

    def pump_pipes() -> None:
        pipes.pump(engine, link)
        with sending:
            daemon.send(None)

    with contextlib.ExitStack() as stack:
        streams = devices.Streams()
        if not options.on_pipes:
            streams = stack.enter_context(devices.streaming(engine, link, microphone, speaker))
            # A sound server may take a second or two to wake, and would hold up the first reply.
            deadline = time.monotonic() + _WAKING_SECONDS
            while link.frames_written < _FLOWING_FRAMES and time.monotonic() < deadline:
                time.sleep(FRAME_SECONDS)
        if options.realtime:
            priority.ask_for_real_time(streams.threads)
        send_condition()
        daemon.recv()
        if options.on_pipes:
            threading.Thread(target=pump_pipes, daemon=True).start()
        while all(stream.active for stream in streams.opened):
            if daemon.poll(_WATCH_SECONDS):
                daemon.recv()
                send_condition()
        raise LyraError("The sound device stopped. Check that it is plugged in, and start again.")
