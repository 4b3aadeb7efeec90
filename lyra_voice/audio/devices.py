"""Runs the engine on a microphone and a speaker, through PortAudio."""

import contextlib
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from lyra_voice.audio.engine import Engine
from lyra_voice.audio.link import Link
from lyra_voice.core.errors import LyraError, NoDeviceError
from lyra_voice.core.sound import FRAMES_PER_SECOND, Samples

_Kind = Literal["input", "output"]
_NOUN = {"input": "microphone", "output": "speaker"}
_COMMON_RATES = (48_000, 44_100, 32_000, 16_000)
_BUFFER_SECONDS = 0.03


@dataclass(frozen=True)
class Device:
    index: int
    name: str
    rate: int
    channels: int


@dataclass(frozen=True)
class Streams:
    opened: list[Any] = field(default_factory=list)
    threads: set[int] = field(default_factory=set)
    """The system's ids of those that have run a callback."""


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError:
        raise LyraError(
            "PortAudio is not installed. Run `sudo apt install libportaudio2` "
            "(the package is `portaudio` on Fedora, Arch and Homebrew)."
        ) from None
    return sounddevice


def find_device(kind: _Kind, wanted: str) -> Device:
    """The device, at its own rate where that is a whole number of samples in 10 ms."""
    sd = _sounddevice()
    info = _look_up(kind, wanted)
    check = sd.check_input_settings if kind == "input" else sd.check_output_settings
    rates = (int(info["default_samplerate"]), *_COMMON_RATES)
    for rate in (rate for rate in rates if rate % FRAMES_PER_SECOND == 0):
        for channels in (1, 2, info[f"max_{kind}_channels"]):
            with contextlib.suppress(sd.PortAudioError):
                check(info["index"], channels=channels, dtype="float32", samplerate=rate)
                return Device(info["index"], info["name"], rate, channels)
    raise LyraError(
        f"The {_NOUN[kind]} {info['name']!r} is busy or takes no usual sample rate. "
        f"Close what is using it, or choose another with audio.{kind}_device."
    )


def _look_up(kind: _Kind, wanted: str) -> Any:
    sd = _sounddevice()
    usable = [info for info in sd.query_devices() if info[f"max_{kind}_channels"]]
    if wanted.isdecimal():
        found = [info for info in usable if info["index"] == int(wanted)]
    elif wanted:
        found = [info for info in usable if wanted.lower() in info["name"].lower()]
        found.sort(key=lambda info: len(info["name"]))  # "default" before "sysdefault"
    else:
        found = [info for info in usable if info["index"] == sd.default.device[kind]] or usable
    if found:
        return found[0]
    if not wanted:
        raise NoDeviceError(
            f"No {_NOUN[kind]} was found. Plug one in, or try `lyra demo`, which needs none."
        )
    names = ", ".join(f"{info['index']} {info['name']!r}" for info in usable) or "none was found"
    raise LyraError(
        f"No {_NOUN[kind]} matches {wanted!r}. Set audio.{kind}_device to one of these: {names}."
    )


@contextlib.contextmanager
def streaming(engine: Engine, link: Link, microphone: Device, speaker: Device) -> Iterator[Streams]:
    """Yields the running streams: one where both ends are one device, else one for each clock."""
    sd = _sounddevice()

    streams = Streams()

    def note(trouble: Any) -> None:
        streams.threads.add(threading.get_native_id())
        if trouble:
            link.dropouts += 1

    def both(heard: Samples, output: Samples, _count: int, _time: Any, trouble: Any) -> None:
        note(trouble)
        engine.exchange(heard, output)

    def capture(heard: Samples, _count: int, _time: Any, trouble: Any) -> None:
        note(trouble)
        engine.react(heard)
        engine.pass_on()

    def playback(output: Samples, _count: int, _time: Any, trouble: Any) -> None:
        note(trouble)
        engine.play(output)
        engine.note_played()

    def settings(device: Device) -> dict[str, Any]:
        return {
            "device": device.index,
            "samplerate": device.rate,
            "blocksize": device.rate // FRAMES_PER_SECOND,
            "channels": device.channels,
            "dtype": "float32",
            "latency": _BUFFER_SECONDS,
        }

    wanted: list[tuple[Any, Any, dict[str, Any]]]
    with contextlib.ExitStack() as stack:
        try:
            if (microphone.index, microphone.rate) == (speaker.index, speaker.rate):
                duplex = settings(speaker) | {"channels": (microphone.channels, speaker.channels)}
                wanted = [(sd.Stream, both, duplex)]
            else:
                wanted = [
                    (sd.InputStream, capture, settings(microphone)),
                    (sd.OutputStream, playback, settings(speaker)),
                ]
            for kind, callback, options in wanted:
                streams.opened.append(stack.enter_context(kind(callback=callback, **options)))
        except sd.PortAudioError as error:
            raise LyraError(
                f"Cannot open {microphone.name!r} and {speaker.name!r}: {error}. Close what is "
                "using them, or choose others with audio.input_device and audio.output_device."
            ) from None
        yield streams
