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
        server = _server() if chosen or speaker in SOUND_SERVERS else None
        if server and not _is_a_monitor(microphone, server):
            with contextlib.suppress(OSError):
                given = ctypes.CDLL("libpulse-simple.so.0"), server, sink
                threading.Thread(target=self._record, args=given, daemon=True).start()

    def _record(self, pulse: ctypes.CDLL, server: str, sink: str | None) -> None:
        record = ctypes.CDLL(str(library_path())).monitor_record  # which lets go of the GIL
        pulse.pa_simple_new.restype = ctypes.c_void_p
        form = (ctypes.c_uint32 * 3)(_FLOAT32, RATE, 2)
        buffers = (ctypes.c_uint32 * 5)(_ANY, _ANY, _ANY, _ANY, FRAME * 2 * 4)
        while True:
            # Asked for @DEFAULT_MONITOR@, PipeWire gives the microphone, and Lyra would cancel
            # every voice. For a monitor that it does not know, it gives the default speaker's.
            source = os.fsencode(f"{sink or _default('Sink', server)}.monitor")
            request = (os.fsencode(server), b"Lyra", _RECORD, source, b"Echo reference")
            if stream := ctypes.c_void_p(pulse.pa_simple_new(*request, form, None, buffers, None)):
                record(ctypes.c_void_p(self.memory.ctypes.data), pulse.pa_simple_read, stream)
                pulse.pa_simple_free(stream)
            time.sleep(_RETRY_SECONDS)


def _server() -> str | None:
    """Given no address, the library would start a server where none runs."""
    socket = Path(os.environ.get("XDG_RUNTIME_DIR", "/run"), "pulse/native")
    return os.environ.get("PULSE_SERVER") or (f"unix:{socket}" if socket.exists() else None)


def _is_a_monitor(microphone: str, server: str) -> bool:
    """Whoever has Lyra listen to the monitor wants other programs to be heard."""
    if microphone not in SOUND_SERVERS:
        return microphone.endswith(".monitor")
    return _default("Source", server) == f"{_default('Sink', server)}.monitor"


def _default(kind: str, server: str) -> str:
    """The name of the default "Sink" or "Source". PipeWire may come without `pactl`."""
    command, english = ["pactl", f"--server={server}", "info"], os.environ | {"LC_ALL": "C"}
    try:
        info = subprocess.run(command, capture_output=True, env=english, timeout=1).stdout
    except (OSError, subprocess.TimeoutExpired):
        info = b""
    found = re.search(f"Default {kind}: (.+)", os.fsdecode(info))
    return found[1] if found else f"@DEFAULT_{kind.upper()}@"
