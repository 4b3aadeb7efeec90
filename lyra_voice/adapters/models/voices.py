"""From the value of `speaking.voice` to a Piper voice's .onnx file."""

import re
from pathlib import Path

from lyra_voice.adapters.models import manifest, names, store
from lyra_voice.adapters.models.source import Source
from lyra_voice.core.errors import LyraError
from lyra_voice.files import paths

_REPO = "rhasspy/piper-voices"
_LOCALE = re.compile(r"^([a-z]+)_([a-z]+)-", re.IGNORECASE)
_VOICE_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_\w+)-(?P<speaker>\w+)-(?P<quality>\w+)")


def ensure_voice(name: str, *, repair: bool = False) -> Path:
    """The voice's .onnx file, fetched if missing. Damage is an error, unless `repair` is set."""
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
    store.ensure(folder, f"voice {name}", lambda: pinned.get(name) or _on_hub(parts), repair)
    return folder / f"{name}.onnx"


def has_voice(name: str) -> bool:
    """Whether `ensure_voice` would only check it, and so stay offline."""
    return _is_local(name) or _in_cache(name)[1].exists()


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

    name = parts.string
    model = "/".join([*parts.group("language", "locale", "speaker", "quality"), f"{name}.onnx"])
    wanted = (model, f"{model}.json")
    source = hub.describe(_REPO, wanted)
    if len(source.files) < len(wanted):
        raise LyraError(
            f"speaking.voice: {_REPO} has no voice {name!r}; "
            + names.suggestion(name, manifest.pinned("piper"))
        )
    return source
