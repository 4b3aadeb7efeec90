"""Records what PulseAudio or PipeWire plays, for the canceller. See `native/monitor.c`."""

import contextlib
import ctypes
import os
import threading
import time
from pathlib import Path

from lyra_voice.audio.devices import ON_SERVER
from lyra_voice.audio.monitor import pulse
from lyra_voice.audio.native import Part
from lyra_voice.audio.reflex import Reflex
from lyra_voice.audio.search import SOUND_SERVERS

_LEAST_DB = -70.0
_ABOVE_HISS_DB = 6.0
_RETRY_SECONDS = 5.0


class Monitor(Part):
    def __init__(self, hiss_db: float | None = None) -> None:
        super().__init__("monitor")
        least_db = _LEAST_DB if hiss_db is None else max(hiss_db + _ABOVE_HISS_DB, _LEAST_DB)
        self.start(Reflex(), 10 ** (least_db / 10))
        self._put = self.method("put", returns=ctypes.c_bool)

    def follow(self, microphone: str, speaker: str) -> None:
        """From now on, in a thread. For a speaker that is no sound server's, it does nothing."""
        chosen = ON_SERVER.fullmatch(speaker)
        sink = chosen[2] if chosen else os.environ.get("PULSE_SINK")
        # Whoever has Lyra listen to a monitor wants other programs to be heard.
        if (chosen or speaker in SOUND_SERVERS) and not microphone.endswith(".monitor"):
            with contextlib.suppress(OSError):
                given = pulse.library(), sink, microphone in SOUND_SERVERS
                threading.Thread(target=self._follow, args=given, daemon=True).start()

    def _follow(self, api: ctypes.CDLL, sink: str | None, hears_default: bool) -> None:
        while True:
            if server := _server():  # PipeWire's own socket may well be there before this one
                with contextlib.closing(pulse.Connection(api, server)) as connection:
                    self._record(connection, sink, hears_default)
            time.sleep(_RETRY_SECONDS)

    def _record(self, connection: pulse.Connection, sink: str | None, hears_default: bool) -> None:
        default_sink, default_source = connection.defaults()
        # By name: asked for @DEFAULT_MONITOR@, PipeWire gives the microphone.
        source = f"{sink or default_sink}.monitor"
        if default_sink and not (hears_default and source == default_source):
            for frame in connection.record(source, "Echo reference"):
                if not self._put(frame):
                    break


def _server() -> str | None:
    socket = Path(os.environ.get("XDG_RUNTIME_DIR", "/run"), "pulse/native")
    return os.environ.get("PULSE_SERVER") or (f"unix:{socket}" if socket.exists() else None)
