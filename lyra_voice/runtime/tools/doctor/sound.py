"""The devices, the microphone's level and real-time priority.

A running Lyra is asked, since it may have the devices to itself. Nothing is stored.
"""

import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lyra_voice.adapters import control
from lyra_voice.adapters.control import Message
from lyra_voice.adapters.systemd import user_manager
from lyra_voice.config import Config
from lyra_voice.core.errors import NoDeviceError
from lyra_voice.runtime.processes.child import Child
from lyra_voice.runtime.processes.run_isolated import run_isolated
from lyra_voice.runtime.tools.doctor.finding import Finding, Verdict, explained

if TYPE_CHECKING:
    from lyra_voice.audio.devices import Kind

_Show = Callable[[float], None]

_BLOCK_SECONDS, _CHIME_SECONDS = 0.05, 1.0
_SETTLING_SECONDS, _LISTENING_SECONDS = 0.5, 1.5
_GLANCES = 10
_DEVICE_SECONDS = 60
_ZEROS_DB, _SILENT_DB = -119.5, -80.0
_BLARING_DB = -6.0  # speech or noise at this mean level has its peaks cut off
_FULL_SCALE, _CLIPPED_SHARE = 0.99, 0.001
_DROPOUTS_AN_HOUR, _FEW_DROPOUTS = 60, 10
_MIXER = "in the sound settings or `alsamixer`"


def speaker(config: Config, status: Message | None) -> Finding:
    if status is None or not status["audio"]["speaker"]["rate"]:
        return sound_speaker(config.audio.output_device, chime=False)
    detail = "{name}, at {rate} Hz.".format(**status["audio"]["speaker"])
    dropouts, hours = status["audio"]["dropouts"], status["uptime_seconds"] / 3600
    if dropouts > _FEW_DROPOUTS + _DROPOUTS_AN_HOUR * hours:
        detail += f" The sound has broken up {dropouts} times."
        return Finding(
            Verdict.WARNING, detail, "Allow real-time priority, or run less beside Lyra."
        )
    return Finding(Verdict.OK, detail)


def microphone(config: Config, folder: Path, status: Message | None) -> Finding:
    if status is None or not status["audio"]["microphone"]["rate"]:
        return listen(config.audio.input_device)
    if status["muted"]:
        return Finding(Verdict.WARNING, "Lyra is muted, so it hears nothing.", "Run `lyra unmute`.")
    levels = []
    for _ in range(_GLANCES):
        time.sleep(_LISTENING_SECONDS / _GLANCES)
        levels.append(control.ask(folder, {"command": "status"})["audio"]["level_db"])
    name = "{name}, at {rate} Hz".format(**status["audio"]["microphone"])
    return _judge_level(name, max(levels), clips=max(levels) > _BLARING_DB)


def priority(config: Config, status: Message | None) -> Finding:
    if not config.audio.realtime:
        return Finding(Verdict.SKIPPED, "audio.realtime is off.")
    if status:
        granted = status["audio"]["realtime_priority"]
    else:
        granted = run_isolated("priority check", _DEVICE_SECONDS, _try_real_time)
    if granted:
        return Finding(Verdict.OK, "Real-time.")
    detail = "Not real-time, so a busy machine may break up the sound."
    return Finding(Verdict.WARNING, detail, f"Run:\n{user_manager.real_time_fix()}")


def _try_real_time() -> bool:
    from lyra_voice.audio.priority import ask_for_real_time, has_real_time

    ask_for_real_time()
    return has_real_time()


def listen(
    wanted: str, seconds: float = _LISTENING_SECONDS, show: _Show = lambda _level_db: None
) -> Finding:
    return _on_device("input", wanted, seconds, show)


def sound_speaker(wanted: str, *, chime: bool) -> Finding:
    return _on_device("output", wanted, _CHIME_SECONDS * chime, lambda _level_db: None)


def _on_device(kind: "Kind", wanted: str, seconds: float, show: _Show) -> Finding:
    """In a process of its own, since a driver can crash or hang."""
    try:
        with Child("sound check", _serve, (kind, wanted, seconds)) as child:
            while child.connection.poll(_DEVICE_SECONDS):
                if isinstance(news := child.receive(), Finding):
                    return news
                show(news)
    except NoDeviceError as error:
        if wanted or "busy" in str(error):
            raise
        fix = (
            "Plug one in. With a sound server, check that it runs, and install pipewire-alsa or "
            "(for PulseAudio) libasound2-plugins. Without one, join the audio group."
        )
        return Finding(Verdict.FAULT, explained(str(error)).detail, fix)
    fix = "Plug it in again, or restart the sound server."
    return Finding(Verdict.FAULT, "The device does not answer.", fix)


def _serve(parent: "Connection[Any, Any]", job: tuple["Kind", str, float]) -> None:
    from lyra_voice.audio import devices

    kind, wanted, seconds = job
    device, sd = devices.find_device(kind, wanted), devices.portaudio()
    opener = sd.InputStream if kind == "input" else sd.OutputStream
    name = f"{device.name}, at {device.rate} Hz"
    try:
        with devices.aimed(kind, device.name):
            stream = opener(device.rate, device=device.index, channels=device.channels)
        if kind == "input":
            parent.send(_listen(stream, name, seconds, parent.send))
            return
        if seconds:
            _chime(stream, seconds)
        parent.send(Finding(Verdict.OK, f"{name}."))
    except sd.PortAudioError as error:
        fix = "Close what is using it, or choose another with `lyra devices`."
        parent.send(Finding(Verdict.FAULT, f"Cannot use the device: {error.args[0]}.", fix))


def _chime(stream: Any, seconds: float) -> None:
    import numpy as np

    from lyra_voice.core.commands import Tone
    from lyra_voice.speaking.tones import tone

    rate = int(stream.samplerate)
    sound = np.pad(
        tone(Tone.CHIME, rate).samples, int(seconds * rate / 2)
    )  # a speaker may be asleep
    with stream:
        stream.write(np.repeat(sound[:, None], stream.channels, axis=1))


def _listen(stream: Any, name: str, seconds: float, show: _Show) -> Finding:
    import numpy as np

    from lyra_voice.core.sound import level_db

    def level(heard: Any) -> float:
        mono = heard.mean(axis=1, dtype=np.float64)
        return level_db((mono - mono.mean()).astype(np.float32))  # a steady offset is no sound

    blocks = []
    with stream:
        stream.read(int(_SETTLING_SECONDS * stream.samplerate))
        for _ in range(round(seconds / _BLOCK_SECONDS)):
            blocks.append(stream.read(int(_BLOCK_SECONDS * stream.samplerate))[0])
            show(level(blocks[-1]))
    heard = np.concatenate(blocks)
    clips = bool(np.mean(np.abs(heard) >= _FULL_SCALE) > _CLIPPED_SHARE)
    return _judge_level(name, level(heard), clips=clips)


def _judge_level(name: str, level_db: float, *, clips: bool) -> Finding:
    if level_db < _ZEROS_DB:
        fix = (
            f"Unmute it {_MIXER}, or choose another with `lyra devices`. "
            "If it has a noise gate, talk while this check runs."
        )
        return Finding(Verdict.FAULT, f"{name}, gives only zeros.", fix)
    if clips:
        detail = f"{name}, is clipping, at {level_db:z.0f} dB."
        return Finding(Verdict.WARNING, detail, f"Turn its gain down {_MIXER}.")
    if level_db < _SILENT_DB:
        fix = f"Talk while this check runs. If it stays so, turn its gain up {_MIXER}."
        return Finding(Verdict.WARNING, f"{name}, is almost silent, at {level_db:.0f} dB.", fix)
    return Finding(Verdict.OK, f"{name}, hears {level_db:.0f} dB.")
