"""From the value of `hearing.model` to a folder with Moonshine or a faster-whisper model."""

import re
from pathlib import Path

from lyra_voice.adapters.models import manifest, names, store
from lyra_voice.adapters.models.source import Source
from lyra_voice.config import Config
from lyra_voice.core.errors import LyraError
from lyra_voice.files import paths

_REPO_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_SHORT_NAME = re.compile(r"\w[\w.-]*", re.ASCII)
_REQUIRED = ("model.bin", "config.json", "tokenizer.json")
_VOCABULARIES = ("vocabulary.json", "vocabulary.txt")
_OPTIONAL = ("preprocessor_config.json",)
_AUTO, MOONSHINE, _FOR_OTHER_LANGUAGES = "auto", "moonshine", "base"


def recogniser_of(config: Config) -> str:
    """The setting, or the model that "auto" stands for. Moonshine knows only English."""
    name, is_english = config.hearing.model, config.locale.language.startswith("en")
    if name.lower() == MOONSHINE and not is_english:
        raise LyraError('Moonshine hears only English; set hearing.model = "auto".')
    if name.lower() in (_AUTO, MOONSHINE):
        return MOONSHINE if is_english else _FOR_OTHER_LANGUAGES
    return name


def title(name: str) -> str:
    return "Moonshine" if name == MOONSHINE else f"Whisper {name}"


def is_moonshine(folder: Path) -> bool:
    return (folder / "step.onnx").exists()


def is_pinned(name: str) -> bool:
    return name.lower() in (_AUTO, MOONSHINE) or name in manifest.pinned("whisper")


def ensure_recogniser(name: str, *, repair: bool = False) -> Path:
    """The model's folder, fetched if missing. Damage is an error, unless `repair` is set."""
    pinned = manifest.pinned("whisper") | {MOONSHINE: manifest.pinned("moonshine")["base"]}
    with names.reading_path_of("hearing.model"):
        if _is_local(name):
            return _local(names.expand(name))
    if not (_SHORT_NAME.fullmatch(name) or _REPO_ID.fullmatch(name)):
        raise _unknown(name, list(pinned))
    name, folder = _in_cache(name)
    store.ensure(folder, title(name), lambda: pinned.get(name) or _on_hub(name), repair)
    return folder


def has_recogniser(name: str) -> bool:
    """Whether `ensure_recogniser` would only check it, and so stay offline."""
    return _is_local(name) or _in_cache(name)[1].exists()


def _is_local(name: str) -> bool:
    """A folder that happens to be called "base" must not hide the default model."""
    if not name or is_pinned(name):
        return False
    return names.is_written_as_path(name) or Path(name).is_dir()


def _in_cache(name: str) -> tuple[str, Path]:
    name = name if "/" in name else name.lower()
    if name == MOONSHINE:
        return name, paths.models_dir() / MOONSHINE / "base"
    return name, paths.models_dir() / "whisper" / name.replace("/", "--")


def _local(folder: Path) -> Path:
    if not folder.is_dir():
        raise LyraError(f"{folder} is not a folder; set hearing.model to a faster-whisper model.")
    if missing := _missing({path.name for path in folder.iterdir() if path.is_file()}):
        raise LyraError(
            f"{folder} has no {missing}; copy in what is missing, "
            "or set hearing.model to a complete faster-whisper model."
        )
    return folder


def _on_hub(name: str) -> Source:
    from lyra_voice.adapters.models import hub

    repo = name if "/" in name else _repo_of(name)
    source = hub.describe(repo, _REQUIRED + _VOCABULARIES + _OPTIONAL)
    if not source.files:
        raise LyraError(
            f"Found no folder {name!r}, and no public model {repo} at {hub.endpoint()}; "
            "check hearing.model."
        )
    if missing := _missing({file.name for file in source.files}):
        raise LyraError(
            f"{repo} has no {missing}; set hearing.model to a faster-whisper (CTranslate2) model."
        )
    return source


def _repo_of(short_name: str) -> str:
    # Private, but the only list of its short names; pyproject.toml pins the minor version.
    from faster_whisper.utils import _MODELS

    if short_name not in _MODELS:
        raise _unknown(short_name, [MOONSHINE, *_MODELS])
    return str(_MODELS[short_name])


def _missing(present: set[str]) -> str:
    missing = [name for name in _REQUIRED if name not in present]
    if present.isdisjoint(_VOCABULARIES):
        missing.append(_VOCABULARIES[0])
    return " or ".join(missing)


def _unknown(name: str, known: list[str]) -> LyraError:
    return LyraError(
        f"hearing.model: {name!r} is not a Whisper model, moonshine, a Hub repo id or a folder; "
        + names.suggestion(name, known)
    )
