"""A private PulseAudio server, with a microphone to play into and a speaker to record."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from lyra_voice.core.sound import from_pcm, to_pcm
from tests.support.processes import LYRA, read_events, wait_for

_RAW = ["--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=30"]
_MODULES = """
load-module module-native-protocol-unix socket={folder}/socket auth-anonymous=1
load-module module-null-sink sink_name=speaker norewinds=1 rate=48000
load-module module-null-sink sink_name=room norewinds=1 rate=48000
load-module module-remap-source source_name=microphone master=room.monitor
set-default-sink speaker
set-default-source microphone
"""
_LOUDSPEAKER = """
load-module module-loopback source=speaker.monitor sink=room latency_msec=60 adjust_time=0
"""


class Pulse:
    def __init__(self, stack, *, echo):
        self._stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.events = self.folder / "events"
        self._environment = os.environ | {
            "PULSE_SERVER": f"unix:{self.folder}/socket",
            "PULSE_RUNTIME_PATH": str(self.folder),
            "PULSE_STATE_PATH": str(self.folder),
            "PULSE_COOKIE": str(self.folder / "cookie"),
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
        }
        script = self.folder / "default.pa"
        script.write_text(_MODULES.format(folder=self.folder) + _LOUDSPEAKER * echo)
        server = ["pulseaudio", "-n", "-F", script, "--exit-idle-time=-1", "--use-pid-file=no"]
        self._start(server, stderr=subprocess.DEVNULL)
        wait_for(lambda: b"microphone" in self._run(["pactl", "info"]).stdout)

    def start_lyra(self, *options, **popen):
        command = [LYRA, "run", "--state-dir", self.folder, "--events", self.events, *options]
        process = self._start(command, **popen)
        wait_for(lambda: read_events(self.events, "ready") or process.poll() is not None)
        assert process.poll() is None
        return process

    def play(self, sound):
        self._run(["pacat", "--device=room", *_RAW], input=to_pcm(sound), check=True)

    def record(self):
        """Returns a function that gives all that the speaker has played since."""
        path = self.folder / "recording"
        with path.open("wb") as file:
            self._start(["parec", "--device=speaker.monitor", *_RAW], stdout=file)
        wait_for(lambda: path.stat().st_size)
        return lambda: from_pcm((pcm := path.read_bytes())[: len(pcm) // 2 * 2])

    def _run(self, command, **options):
        return subprocess.run(command, env=self._environment, capture_output=True, **options)

    def _start(self, command, **options):
        process = subprocess.Popen(command, env=self._environment, **options)
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process


@contextlib.contextmanager
def sound_server(*, echo=False):
    with contextlib.ExitStack() as stack:
        yield Pulse(stack, echo=echo)
