"""The libraries, the config file and the state folder."""

import contextlib
import importlib
import os
import platform
import shlex
import shutil
import stat
from pathlib import Path

from lyra_voice import __version__
from lyra_voice.adapters.store import damage
from lyra_voice.adapters.store.database import FILE, Database, exists_in
from lyra_voice.config import Config
from lyra_voice.config.secret import secrets_in, source_of
from lyra_voice.runtime.processes.run_isolated import run_isolated
from lyra_voice.runtime.tools.doctor.finding import Finding, Verdict

# Those with native code, which is what breaks when a system is upgraded.
_NATIVE = (
    *("numpy", "sounddevice", "soxr", "webrtcvad", "av", "onnxruntime", "ctranslate2"),
    *("tokenizers", "faster_whisper", "piper", "pymicro_wakeword"),
)
_IMPORT_SECONDS = 300
_FULL_MB, _LOW_MB = 1, 50


def libraries() -> Finding:
    return run_isolated("library check", _IMPORT_SECONDS, _load_libraries, _NATIVE)


def _load_libraries(names: tuple[str, ...]) -> Finding:
    broken = {}
    for name in names:
        try:
            importlib.import_module(name)
        except Exception as error:
            broken[name] = str(error).strip().partition("\n")[0]
    if broken:
        causes = ", ".join(f"{name} ({cause})" for name, cause in broken.items())
        portaudio = ["PortAudio" in cause for cause in broken.values()]
        fixes = ["Run `sudo apt install libportaudio2`."] * any(portaudio)
        fixes += ["Reinstall Lyra in a new environment."] * (not all(portaudio))
        return Finding(Verdict.FAULT, f"Cannot load {causes}.", " ".join(fixes))

    from lyra_voice.audio import native

    native.library()
    detail = f"Lyra {__version__}, on Python {platform.python_version()}."
    return Finding(Verdict.OK, f"{detail} The audio callback is compiled: {native.library_path()}")


def settings(file: Path, config: Config) -> Finding:
    if not file.exists():
        return Finding(Verdict.OK, f"There is no {file}, so the defaults apply.")
    text = file.read_bytes()
    exposed = [
        key
        for key, secret in secrets_in(config).items()
        if source_of(secret) == "text" and os.fsencode(secret.reveal(key)) in text
    ]
    if exposed and file.stat().st_mode & stat.S_IROTH:
        detail = f"{file} holds {', '.join(exposed)}, and is not private."
        return Finding(Verdict.WARNING, detail, f"Run `chmod 600 {shlex.quote(str(file))}`.")
    return Finding(Verdict.OK, f"{file} is valid.")


def state_folder(folder: Path) -> Finding:
    folder = folder.absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        detail = f"{nearest} is not a folder that you can write to."
        return Finding(Verdict.FAULT, detail, "Make it one, or choose another --state-dir.")
    free_mb = shutil.disk_usage(nearest).free // 1_000_000
    if free_mb < _FULL_MB:
        return Finding(Verdict.FAULT, f"The disk of {folder} is full.", "Free some space.")
    if exists_in(folder):
        # This says why, if it cannot be opened at all.
        with contextlib.closing(Database(folder, only_reading=True)) as database:
            sound = database.is_sound()
        if not sound:
            fix = "Restart Lyra, which will set it aside and use its backup."
            return Finding(Verdict.FAULT, f"{folder / FILE} is damaged.", fix)
    if aside := damage.set_aside_in(folder):
        detail = f"Lyra once found its database damaged, and set it aside as {aside[-1]}."
        return Finding(Verdict.WARNING, detail, "Check the disk, and delete that file.")
    detail = f"{folder}, with {free_mb:,} MB free."
    if free_mb < _LOW_MB:
        return Finding(Verdict.WARNING, detail, "Free some space, or new timers may be refused.")
    return Finding(Verdict.OK, detail)
