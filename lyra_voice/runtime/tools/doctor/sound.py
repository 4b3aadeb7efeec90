"""The devices, the microphone's level and real-time priority.

A running Lyra is asked, since it may have the devices to itself. Nothing is played or stored.
"""

import time
from collections.abc import Callable
from pathlib import Path

from lyra_voice.adapters import control
from lyra_voice.adapters.control import Message
from lyra_voice.adapters.systemd import user_manager
from lyra_voice.config import Config
from lyra_voice.core.errors import LyraError, NoDeviceError
from lyra_voice.runtime.processes.run_isolated import run_isolated
from lyra_voice.runtime.tools.doctor.finding import Finding, Verdict, explained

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
        return _on_device(_open_speaker, config.audio.output_device)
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
        return _on_device(_listen, config.audio.input_device)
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


def _on_device(check: Callable[[str], Finding], wanted: str) -> Finding:
    try:
        return run_isolated("sound check", _DEVICE_SECONDS, _opening, check, wanted)
    except NoDeviceError as error:
        if wanted or "busy" in str(error):
            raise
        fix = (
            "Plug one in. With a sound server, check that it runs, and install pipewire-alsa or "
            "(for PulseAudio) libasound2-plugins. Without one, join the audio group."
        )
        return Finding(Verdict.FAULT, explained(str(error)).detail, fix)
    except TimeoutError:
        fix = "Plug it in again, or restart the sound server."
        return Finding(Verdict.FAULT, "The device does not answer.", fix)


def _opening(check: Callable[[str], Finding], wanted: str) -> Finding:
    try:
        return check(wanted)
    except LyraError:
        raise
    except Exception as error:
        import sounddevice

        if not isinstance(error, sounddevice.PortAudioError):
            raise
        fix = "Close what is using it, or choose another with `lyra devices`."
        return Finding(Verdict.FAULT, f"Cannot use the device: {error.args[0]}.", fix)


def _open_speaker(wanted: str) -> Finding:
    from lyra_voice.audio.devices import find_device

    device = find_device("output", wanted)
    import sounddevice

    sounddevice.OutputStream(device.rate, device=device.index, channels=device.channels).close()
    return Finding(Verdict.OK, f"{device.name}, at {device.rate} Hz.")


def _listen(wanted: str) -> Finding:
    import numpy as np

    from lyra_voice.audio.devices import find_device
    from lyra_voice.core.sound import level_db

    device = find_device("input", wanted)
    import sounddevice

    with sounddevice.InputStream(
        device.rate, device=device.index, channels=device.channels, dtype="float32"
    ) as stream:
        stream.read(int(_SETTLING_SECONDS * device.rate))
        heard, _ = stream.read(int(_LISTENING_SECONDS * device.rate))
    mono = heard.mean(axis=1, dtype=np.float64)
    clips = bool(np.mean(np.abs(heard) >= _FULL_SCALE) > _CLIPPED_SHARE)
    # A steady offset is no sound.
    level = level_db((mono - mono.mean()).astype(np.float32))
    return _judge_level(f"{device.name}, at {device.rate} Hz", level, clips=clips)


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
