"""Runs the engine on a microphone and a speaker, through PortAudio."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lyra_voice.audio.engine import Callback, Engine
from lyra_voice.audio.link import Link
from lyra_voice.audio.mixer import Mixer
from lyra_voice.core.errors import LyraError, NoDeviceError
from lyra_voice.core.sound import FRAMES_PER_SECOND, Samples

Kind = Literal["input", "output"]
NOUNS: dict[Kind, str] = {"input": "microphone", "output": "speaker"}
_COMMON_RATES = (48_000, 44_100, 32_000, 16_000)
_BUFFER_SECONDS = 0.03
_STAY = "{ node.dont-reconnect = true, node.dont-fallback = true }"
"""PipeWire would move a stream when its device is unplugged, and never move it back."""
ON_SERVER = re.compile(r"(pulse|pipewire):(.+)")
"""The name of one of a sound server's own devices, after that of its ALSA plug-in."""


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    rate: int
    channels: int


@dataclass(frozen=True)
class Entry:
    """A line of the list of devices."""

    index: int | None
    """None for one that PortAudio leaves out, because the running Lyra has it to itself."""
    name: str
    default: bool
    in_use: bool = False
    chosen: bool = False
    """The settings lead to it."""
    description: str = ""


@dataclass(frozen=True)
class Streams:
    opened: list[Any] = field(default_factory=list)
    callbacks: list[Callback] = field(default_factory=list)

    @property
    def threads(self) -> set[int]:
        """The system's ids of those that have run a callback."""
        return {callback.thread for callback in self.callbacks} - {0}


def portaudio() -> Any:
    try:
        import sounddevice
    except OSError:
        raise LyraError(
            "PortAudio is not installed. Run `sudo apt install libportaudio2` "
            "(the package is `portaudio` on Fedora, Arch and Homebrew)."
        ) from None
    return sounddevice


def refresh() -> None:
    """PortAudio lists the devices once, as it starts. No stream may be open."""
    sd = portaudio()
    sd._terminate()
    sd._initialize()


def listed(kind: Kind) -> list[Entry]:
    sd = portaudio()
    return [
        Entry(info["index"], info["name"], info["index"] == sd.default.device[kind])
        for info in sd.query_devices()
        if info[f"max_{kind}_channels"]
    ]


def matching(setting: str, entries: Sequence[Entry]) -> list[Entry]:
    """The best first."""
    if setting.isdecimal():
        return [entry for entry in entries if entry.index == int(setting)]
    found = [entry for entry in entries if setting.lower() in entry.name.lower()]
    if setting:
        return sorted(found, key=lambda entry: len(entry.name))  # "default" before "sysdefault"
    # A screen's socket may open with nothing in it to hear.
    return sorted(found, key=lambda entry: (not entry.default, "hdmi" in entry.name.lower()))


def find_device(kind: Kind, wanted: str) -> Device:
    """The best match that opens. A Pi lists its HDMI outputs first, and they do not."""
    if named := ON_SERVER.fullmatch(wanted):
        with aimed(kind, wanted):
            return replace(find_device(kind, named[1]), name=wanted)
    found = _look_up(kind, wanted)
    for entry in found:
        if device := usable(kind, entry):
            return device
    raise NoDeviceError(
        f"The {NOUNS[kind]} {' or '.join(repr(entry.name) for entry in found)} is busy or takes no "
        f"usual sound format. Close what is using it, or choose another with audio.{kind}_device."
    )


@contextlib.contextmanager
def aimed(kind: str, name: str) -> Iterator[None]:
    """A sound server's plug-in learns from the environment which device a new stream is for."""
    named, before = ON_SERVER.fullmatch(name), dict(os.environ)
    pulse = "PULSE_SOURCE" if kind == "input" else "PULSE_SINK"
    variables = {pulse: named[2]} if named else {}
    if named and named[1] == "pipewire":
        variables = {"PIPEWIRE_NODE": named[2], "PIPEWIRE_PROPS": _STAY}
    os.environ.update(variables)
    try:
        yield
    finally:
        for variable in variables:
            del os.environ[variable]
        os.environ.update({each: before[each] for each in variables if each in before})


def usable(kind: Kind, entry: Entry) -> Device | None:
    """At its own rate, where that is a whole number of samples in 10 ms."""
    sd = portaudio()
    info = sd.query_devices(entry.index)
    check = sd.check_input_settings if kind == "input" else sd.check_output_settings
    rates = (int(info["default_samplerate"]), *_COMMON_RATES)
    for rate in (rate for rate in rates if rate % FRAMES_PER_SECOND == 0):
        for channels in (*((1, 2) if kind == "input" else (2, 1)), info[f"max_{kind}_channels"]):
            with contextlib.suppress(sd.PortAudioError):
                check(info["index"], channels=channels, dtype="float32", samplerate=rate)
                return Device(info["index"], info["name"], rate, channels)
    return None


def _look_up(kind: Kind, wanted: str) -> list[Entry]:
    entries = listed(kind)
    if found := matching(wanted, entries):
        return found
    if not wanted:
        raise NoDeviceError(
            f"No {NOUNS[kind]} was found. Plug one in, or try `lyra demo`, which needs none."
        )
    if not entries:
        raise NoDeviceError(f"No {NOUNS[kind]} matches {wanted!r}, or is there at all. Plug it in.")
    names = ", ".join(f"{entry.index} {entry.name!r}" for entry in entries)
    raise NoDeviceError(
        f"No {NOUNS[kind]} matches {wanted!r}. "
        f"Plug it in, or set audio.{kind}_device to one of these: {names}."
    )


@contextlib.contextmanager
def playing(link: Link, speaker: Device) -> Iterator[None]:
    """With no microphone, and so with no reflex."""
    mixer = Mixer(link, speaker.rate // FRAMES_PER_SECOND)

    def playback(output: Samples, *_: object) -> None:
        output[:] = mixer.next_block(1.0)[:, None]

    with (
        _explained(speaker),
        aimed("output", speaker.name),
        portaudio().OutputStream(callback=playback, **_settings(speaker)),
    ):
        yield


@contextlib.contextmanager
def streaming(engine: Engine, microphone: Device, speaker: Device) -> Iterator[Streams]:
    """Yields the running streams: one for both ends if they keep in step, else one for each."""
    sd = portaudio()
    inputs, outputs = microphone.channels, speaker.channels
    if _in_step(microphone, speaker):
        duplex = _settings(speaker) | {"channels": (inputs, outputs)}
        wanted = [("duplex", engine.callback(inputs, outputs), duplex)]
    else:
        wanted = [
            ("input", engine.callback(inputs, 0), _settings(microphone)),
            ("output", engine.callback(0, outputs), _settings(speaker)),
        ]
    streams = Streams(callbacks=[callback for _, callback, _ in wanted])
    with _explained(microphone, speaker), contextlib.ExitStack() as stack:
        for kind, callback, options in wanted:
            # The class that sounddevice documents for callbacks in C.
            data = sd._ffi.cast("void *", callback.data)
            with aimed(kind, (microphone if kind == "input" else speaker).name):
                stream = sd._StreamBase(kind, callback=callback.function, userdata=data, **options)
            streams.opened.append(stack.enter_context(stream))
        yield streams


def _in_step(microphone: Device, speaker: Device) -> bool:
    """PulseAudio's two ends are not, and PortAudio then spins on most of a core to join them.

    Any other name, "default" too, may hide PulseAudio.
    """
    is_one = replace(microphone, channels=speaker.channels) == speaker
    return is_one and ("(hw:" in speaker.name or speaker.name == "pipewire")


def _settings(device: Device) -> dict[str, Any]:
    return {
        "device": device.index,
        "samplerate": device.rate,
        "blocksize": device.rate // FRAMES_PER_SECOND,
        "channels": device.channels,
        "dtype": "float32",
        "latency": _BUFFER_SECONDS,
    }


@contextlib.contextmanager
def _explained(*devices: Device) -> Iterator[None]:
    try:
        yield
    except portaudio().PortAudioError as error:
        names = " and ".join(dict.fromkeys(repr(device.name) for device in devices))
        raise LyraError(
            f"Cannot open {names}: {error}. Close what is using it, or choose another with "
            "`lyra devices`."
        ) from None
