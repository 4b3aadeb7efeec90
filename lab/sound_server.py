"""A private PulseAudio or PipeWire, with a microphone to play into and a speaker to record."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import numpy as np
import pytest

from lab.processes import LYRA, PATIENCE, read_events, wait_for
from lyra_voice.core.sound import RATE, from_pcm, to_pcm

_RAW = ["--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=30"]
_MICROPHONE = "module-remap-source source_name=microphone master=room.monitor"
_LOUDSPEAKER = "module-loopback source=speaker.monitor sink=room latency_msec=60 adjust_time=0"
_PULSEAUDIO = f"""
load-module module-null-sink sink_name=speaker norewinds=1 rate=48000
load-module module-null-sink sink_name=room norewinds=1 rate=48000
load-module {_MICROPHONE}
set-default-sink speaker
set-default-source microphone
load-module module-native-protocol-unix socket={{folder}}/socket auth-anonymous=1
"""
_NO_BUS = "context.properties = { support.dbus = false }\n"
_SOCKET = 'pulse.properties = { server.address = [ "unix:FOLDER/socket" ] }\n'
_PIPEWIRE = {
    "pipewire/pipewire.conf.d/private.conf": _NO_BUS,
    "pipewire/pipewire-pulse.conf.d/private.conf": _NO_BUS + _SOCKET,
    # WirePlumber 0.4 and 0.5, told to leave the machine's real cards be.
    "wireplumber/main.lua.d/90-enable-all.lua": 'load_module("metadata")\ndevice_defaults.enable()',
    "wireplumber/bluetooth.lua.d/90-enable-all.lua": "",
    "wireplumber/wireplumber.conf.d/private.conf": "wireplumber.profiles = { main = { "
    "hardware.audio = disabled hardware.bluetooth = disabled hardware.video-capture = disabled } }",
}
_PIPEWIRE_ALSA = """
pcm_type.pipewire {{ lib "{plugin}" }}
pcm.!default {{ type pipewire }}
pcm.!pipewire {{ type pipewire }}
"""


def _as_on_a_desktop():
    """Where a sound server has real-time priority. Without it, a busy machine chops the sound."""
    with contextlib.suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_RR, os.sched_param(20))


def _feed_noise(pipe):
    noise = to_pcm(3e-4 * np.random.default_rng(0).standard_normal(RATE, np.float32))
    with contextlib.suppress(BrokenPipeError), pipe:
        while True:
            pipe.write(noise)


class Pulse:
    def __init__(self, stack, *, echo):
        self._stack, self._echo = stack, echo
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.events = self.folder / "events"
        self._servers, self._hiss = [], None
        self.environment = os.environ | {
            "PULSE_SERVER": f"unix:{self.folder}/socket",
            "PULSE_RUNTIME_PATH": str(self.folder),
            "PULSE_STATE_PATH": str(self.folder),
            "PULSE_COOKIE": str(self.folder / "cookie"),
            "PIPEWIRE_RUNTIME_DIR": str(self.folder),
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
        }
        stack.callback(self.stop)

    def start(self):
        script = self.folder / "default.pa"
        loudspeaker = f"load-module {_LOUDSPEAKER}\n" * self._echo
        script.write_text(_PULSEAUDIO.format(folder=self.folder) + loudspeaker)
        self._serve("pulseaudio", "-n", "-F", script, "--exit-idle-time=-1", "--use-pid-file=no")
        wait_for(lambda: b"microphone" in self.pactl("info"))

    def stop(self):
        self.hiss(False)
        while self._servers:
            with self._servers.pop() as server:
                server.kill()

    @contextlib.contextmanager
    def stopped(self):
        hissed = bool(self._hiss)
        self.stop()
        try:
            yield
        finally:
            self.start()
            self.hiss(hissed)

    @contextlib.contextmanager
    def frozen(self):
        """Its streams stall, with no error."""
        self._servers[0].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._servers[0].send_signal(signal.SIGCONT)

    @contextlib.contextmanager
    def microphone_unplugged(self):
        modules = self.pactl("list", "short", "modules").decode().splitlines()
        self.pactl("unload-module", next(m for m in modules if "=microphone" in m).split()[0])
        try:
            yield
        finally:
            self._plug_in()

    def hiss(self, on=True):
        """A real room is never digitally silent."""
        if self._hiss:
            self._hiss.kill()
            self._hiss.wait()
        self._hiss = None
        if on:
            quietly = {"env": self.environment, "stderr": subprocess.DEVNULL, "bufsize": 0}
            command = ["pacat", "--device=room", *_RAW]
            self._hiss = subprocess.Popen(command, stdin=subprocess.PIPE, **quietly)
            threading.Thread(target=_feed_noise, args=(self._hiss.stdin,), daemon=True).start()

    def add_alsa_devices(self, definitions):
        path = self.folder / "config/alsa/asoundrc"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(definitions)
        self.environment["XDG_CONFIG_HOME"] = str(self.folder / "config")

    def start_lyra(self, *options, until="ready", **popen):
        command = [LYRA, "run", "--state-dir", self.folder, "--events", self.events, *options]
        process = self._start(command, **popen)
        wait_for(lambda: read_events(self.events, until) or process.poll() is not None)
        assert process.poll() is None
        return process

    def play(self, sound):
        # On a closed pipe pacat spins, and at real-time priority two would starve both cores.
        (file := self.folder / "played.raw").write_bytes(to_pcm(sound))
        command = ["pacat", "--device=room", *_RAW, file]
        self._run(command, check=True, timeout=PATIENCE, preexec_fn=_as_on_a_desktop)

    def play_as_another_program(self, sound):
        """On the speaker, without waiting for its end."""
        (file := self.folder / "other.raw").write_bytes(to_pcm(sound))
        self._start(["pacat", "--device=speaker", *_RAW, file], preexec_fn=_as_on_a_desktop)

    def record(self):
        """Returns a function that gives all that the speaker has played since.

        It first waits for `more` seconds of sound, such as what is still in the server's buffers.
        """
        descriptor, name = tempfile.mkstemp(dir=self.folder)
        with os.fdopen(descriptor, "wb") as file:
            command = ["parec", "--device=speaker.monitor", *_RAW]
            self._start(command, stdout=file, preexec_fn=_as_on_a_desktop)
        path = Path(name)
        wait_for(lambda: path.stat().st_size)

        def recording(more=0.0):
            size = path.stat().st_size + 2 * RATE * more
            wait_for(lambda: path.stat().st_size >= size)
            return from_pcm((pcm := path.read_bytes())[: len(pcm) // 2 * 2])

        return recording

    def pactl(self, *arguments):
        return self._run(["pactl", *arguments]).stdout

    def _plug_in(self):
        self.pactl("load-module", *_MICROPHONE.split())
        self.pactl("set-default-source", "microphone")

    def _serve(self, *command, **environment):
        quietly = {"env": self.environment | environment, "stderr": subprocess.DEVNULL}
        self._servers.append(subprocess.Popen(command, preexec_fn=_as_on_a_desktop, **quietly))

    def _run(self, command, **options):
        return subprocess.run(command, env=self.environment, capture_output=True, **options)

    def _start(self, command, **options):
        process = subprocess.Popen(command, env=self.environment, **options)
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process


class PipeWire(Pulse):
    """Lyra reaches it by its own ALSA plug-in, and the tests by its PulseAudio socket."""

    def __init__(self, stack, *, echo):
        if not (shutil.which("wireplumber") and shutil.which("pipewire-pulse")):
            pytest.skip("install wireplumber and pipewire-pulse to run it")
        super().__init__(stack, echo=echo)
        # Debian's plug-in cannot be installed beside PulseAudio, so scripts/test unpacks it.
        plugin = "libasound_module_pcm_pipewire.so"
        unpacked = next(Path(sys.prefix, "pipewire-alsa").rglob(plugin), plugin)
        self.add_alsa_devices(_PIPEWIRE_ALSA.format(plugin=unpacked))
        for name, settings in _PIPEWIRE.items():
            (path := self.folder / "config" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(settings.replace("FOLDER", str(self.folder)))

    def start(self):
        (self.folder / "pipewire-0").unlink(missing_ok=True)
        self._serve("pipewire")
        wait_for((self.folder / "pipewire-0").exists)
        self._serve("wireplumber", XDG_STATE_HOME=str(self.folder))
        self._serve("pipewire", "-c", "pipewire-pulse.conf")
        wait_for(lambda: self.pactl("info"))
        for sink in ("speaker", "room"):
            self.pactl("load-module", "module-null-sink", f"sink_name={sink}")
        self._plug_in()
        if self._echo:
            self.pactl("load-module", *_LOUDSPEAKER.split())
        wait_for(
            lambda: (
                self.pactl("set-default-sink", "speaker") or b"Sink: speaker" in self.pactl("info")
            )
        )
        wait_for(
            lambda: (
                self.pactl("set-default-source", "microphone")
                or b"Source: microphone" in self.pactl("info")
            )
        )

    def start_lyra(self, *options, **more):
        environment = self.environment
        if not self._echo:  # with one, it needs the socket for the monitor
            self.environment = environment | {"PULSE_SERVER": f"unix:{self.folder}/none"}
        try:
            return super().start_lyra(*options, **more)
        finally:
            self.environment = environment


@contextlib.contextmanager
def sound_server(kind=Pulse, *, echo=False, started=True):
    with contextlib.ExitStack() as stack:
        server = kind(stack, echo=echo)
        if started:
            server.start()
        yield server
