"""Records what PulseAudio or PipeWire plays, for the canceller. See `native/monitor.c`."""

import contextlib
import ctypes
import os
import re
import subprocess
import threading
import time
from pathlib import Path

from lyra_voice.audio.devices import ON_SERVER
from lyra_voice.audio.native import Part, library_path
from lyra_voice.audio.reflex import Reflex
from lyra_voice.audio.search import SOUND_SERVERS
from lyra_voice.core.sound import FRAME, RATE

_LEAST_DB = -70.0
_ABOVE_HISS_DB = 6.0
_RETRY_SECONDS = 5.0
_RECORD, _FLOAT32, _ANY = 2, 5, 0xFFFF_FFFF  # as in PulseAudio's headers


class Monitor(Part):
    def __init__(self, hiss_db: float | None = None) -> None:
        super().__init__("monitor")
        least_db = _LEAST_DB if hiss_db is None else max(hiss_db + _ABOVE_HISS_DB, _LEAST_DB)
        self.start(Reflex(), 10 ** (least_db / 10))

    def follow(self, microphone: str, speaker: str) -> None:
        """From now on, in a thread. For a speaker that is no sound server's, it does nothing."""
        chosen = ON_SERVER.fullmatch(speaker)
        sink = chosen[2] if chosen else os.environ.get("PULSE_SINK")
        source = os.fsencode(f"{sink}.monitor" if sink else "@DEFAULT_MONITOR@")
        server = _server() if chosen or speaker in SOUND_SERVERS else None
        if server and not _is_a_monitor(microphone):
            with contextlib.suppress(OSError):
                given = ctypes.CDLL("libpulse-simple.so.0"), server, source
                threading.Thread(target=self._record, args=given, daemon=True).start()

    def _record(self, pulse: ctypes.CDLL, server: str, source: bytes) -> None:
        record = ctypes.CDLL(str(library_path())).monitor_record  # which lets go of the GIL
        pulse.pa_simple_new.restype = ctypes.c_void_p
        form = (ctypes.c_uint32 * 3)(_FLOAT32, RATE, 2)
        buffers = (ctypes.c_uint32 * 5)(_ANY, _ANY, _ANY, _ANY, FRAME * 2 * 4)
        request = (os.fsencode(server), b"Lyra", _RECORD, source, b"Echo reference")
        while True:
            if stream := ctypes.c_void_p(pulse.pa_simple_new(*request, form, None, buffers, None)):
                record(ctypes.c_void_p(self.memory.ctypes.data), pulse.pa_simple_read, stream)
                pulse.pa_simple_free(stream)
            time.sleep(_RETRY_SECONDS)


def _server() -> str | None:
    """Given no address, the library would start a server where none runs."""
    socket = Path(os.environ.get("XDG_RUNTIME_DIR", "/run"), "pulse/native")
    return os.environ.get("PULSE_SERVER") or (f"unix:{socket}" if socket.exists() else None)


def _is_a_monitor(microphone: str) -> bool:
    """Whoever has Lyra listen to the monitor wants other programs to be heard."""
    if microphone not in SOUND_SERVERS:
        return microphone.endswith(".monitor")
    try:
        english = os.environ | {"LC_ALL": "C"}
        info = subprocess.run(["pactl", "info"], capture_output=True, env=english, timeout=1).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    return bool(re.search(rb"Default Sink: (.+)\nDefault Source: \1\.monitor\n", info))
