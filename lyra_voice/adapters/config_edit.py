"""Changes one setting in the user's file, and leaves the rest as they wrote it."""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from lyra_voice.config.loading import toml_of
from lyra_voice.core.errors import ConfigError
from lyra_voice.files import atomic


def write_setting(path: Path, section: str, key: str, value: str) -> None:
    path = path.resolve()  # a link to a shared file stays a link
    by_hand = f"Add {key} = {tomlkit.string(value).as_string()} under [{section}] yourself."
    try:
        document = tomlkit.parse(toml_of(path) if path.exists() else "")
        table = document.setdefault(_as_spelt(section, document), tomlkit.table())
        table[_as_spelt(key, table)] = tomlkit.string(value)
        _replace(path, document.as_string())
    except (TOMLKitError, TypeError, AttributeError) as error:
        raise ConfigError(f"Cannot edit {path} as it is laid out. {by_hand}") from error
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}. {by_hand}") from error


def _as_spelt(name: str, keys: Iterable[str]) -> str:
    """Letter case does not count, and of two spellings the later wins."""
    return next((key for key in reversed(list(keys)) if key.strip().lower() == name), name)


def _replace(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with atomic.replacing(path, draft):
        draft.write_text(text, encoding="utf-8")
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, draft)
