"""From the value of `speaking.voice` to a Piper voice's .onnx file."""

import contextlib
import re
import shutil
from pathlib import Path

from lyra_voice.adapters.models import manifest, names, progress, store
from lyra_voice.adapters.models.source import Source
from lyra_voice.config.locale import defaults_of, known_languages
from lyra_voice.core.errors import LyraError
from lyra_voice.files import paths

_ESPEAK = ("espeak", "espeak-ng")
_REPO = "rhasspy/piper-voices"
_LOCALE = re.compile(r"^([a-z]+)_([a-z]+)-", re.IGNORECASE)
_VOICE_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_\w+)-(?P<speaker>\w+)-(?P<quality>\w+)")


def ensure_voice(name: str, *, repair: bool = False) -> Path:
    """The voice's .onnx file, fetched if missing. Damage is an error, unless `repair` is set."""
    if name.lower() in _ESPEAK:
        return _espeak("Install espeak-ng, or set speaking.voice to a Piper voice.")
    if _is_local(name):
        with names.reading_path_of("speaking.voice"):
            return _local(names.expand(name))
    pinned = manifest.pinned("piper")
    name, folder = _in_cache(name)
    parts = _VOICE_NAME.fullmatch(name)
    if parts is None:
        raise LyraError(
            f"speaking.voice: {name!r} is not a Piper voice or an .onnx file; "
            + names.suggestion(name, pinned)
        )
    # After one failure only a repair goes online again, so that starting stays offline.
    failed = folder.with_name(f".{folder.name}.failed")
    if failed.exists() and not (repair or folder.exists()) and shutil.which("espeak-ng"):
        return _stand_in(_how_to_get(parts))
    try:
        store.ensure(folder, f"voice {name}", lambda: pinned.get(name) or _on_hub(parts), repair)
    except LyraError as error:
        if folder.exists() or name in pinned or name not in _of_the_languages():
            raise
        advice = f"{error} {_how_to_get(parts)}"
        if repair:
            raise LyraError(advice) from None
        with contextlib.suppress(OSError):
            failed.parent.mkdir(parents=True, exist_ok=True)
            failed.touch()
        return _stand_in(advice)
    return folder / f"{name}.onnx"


def has_voice(name: str) -> bool:
    """Whether `ensure_voice` would only check it, and so stay offline."""
    return name.lower() in _ESPEAK or _is_local(name) or _in_cache(name)[1].exists()


def _how_to_get(parts: re.Match[str]) -> str:
    return (
        f"The voice {parts.string} could not be downloaded. Run `lyra models fetch` when the "
        f"network allows, or get {_path_of(parts)} and its .json from {_REPO} on Hugging Face, "
        "and set speaking.voice to that file."
    )


def _stand_in(advice: str) -> Path:
    program = _espeak(f"{advice} Or install espeak-ng, which can stand in.")
    progress.note(f"{advice} Until then espeak-ng speaks.")
    return program


def _espeak(otherwise: str) -> Path:
    if not (program := shutil.which("espeak-ng")):
        raise LyraError(f"There is no voice to speak with. {otherwise}")
    return Path(program)


def _of_the_languages() -> set[str]:
    return {
        defaults_of(code)[key] for code in known_languages() for key in ("voice", "second_voice")
    }


def _path_of(parts: re.Match[str]) -> str:
    return "/".join(
        [*parts.group("language", "locale", "speaker", "quality"), f"{parts.string}.onnx"]
    )


def _is_local(name: str) -> bool:
    return names.is_written_as_path(name) or "/" in name or name.endswith(".onnx")


def _in_cache(name: str) -> tuple[str, Path]:
    name = _LOCALE.sub(lambda found: f"{found[1].lower()}_{found[2].upper()}-", name, count=1)
    pinned = manifest.pinned("piper")
    name = next((known for known in pinned if known.lower() == name.lower()), name)
    return name, paths.models_dir() / "piper" / name


def _local(path: Path) -> Path:
    if path.is_dir():
        voices = list(path.glob("*.onnx"))
        if len(voices) != 1:
            raise LyraError(f"{path} holds {len(voices)} .onnx files; set speaking.voice to one.")
        path = voices[0]
    if path.suffix != ".onnx" or not path.is_file():
        raise LyraError(f"{path} is not an .onnx file; set speaking.voice to a Piper voice.")
    if not path.with_suffix(".onnx.json").is_file():
        raise LyraError(f"{path}.json is missing; copy it from where the voice came from.")
    return path


def _on_hub(parts: re.Match[str]) -> Source:
    from lyra_voice.adapters.models import hub

    name, model = parts.string, _path_of(parts)
    wanted = (model, f"{model}.json")
    source = hub.describe(_REPO, wanted)
    if len(source.files) < len(wanted):
        raise LyraError(
            f"speaking.voice: {_REPO} has no voice {name!r}; "
            + names.suggestion(name, manifest.pinned("piper"))
        )
    return source
