"""Changes settings in the user's file, and leaves the rest as they wrote it."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Comment, Table, Whitespace

from lyra_voice.config.loading import toml_of
from lyra_voice.core.errors import ConfigError
from lyra_voice.files import atomic

Value = str | bool | float


def write_setting(path: Path, section: str, key: str, value: str) -> None:
    write_settings(path, {f"{section}.{key}": value})


def write_settings(
    path: Path, values: Mapping[str, Value], secrets: Mapping[str, str] | None = None
) -> None:
    """All in one step. Each secret gets a private file beside it, which its setting names."""
    files = {key: secret_file(path, key) for key in secrets or {}}
    values = {**values, **{key: f"file:{file}" for key, file in files.items()}}
    path = path.resolve()  # a link to a shared file stays a link
    by_hand = f"Add {', '.join(_in_words(*each) for each in values.items())} yourself."
    try:
        document = tomlkit.parse(toml_of(path) if path.exists() else "")
        for setting, value in values.items():
            section, _, key = setting.partition(".")
            table = document.setdefault(_as_spelt(section, document), tomlkit.table())
            _put(table, _as_spelt(key, table), value)
        for key, secret in (secrets or {}).items():
            _replace(files[key], f"{secret}\n", keep_mode=False)
        _replace(path, document.as_string(), keep_mode=True)
    except (TOMLKitError, TypeError, AttributeError) as error:
        raise ConfigError(f"Cannot edit {path} as it is laid out. {by_hand}") from error
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}. {by_hand}") from error


def secret_file(config: Path, setting: str) -> Path:
    return config.absolute().with_name(f"{config.stem}.{setting}")


def _put(table: Any, key: str, value: Value) -> None:
    """A new key goes before any comment that stands over the next section."""
    body = table.value.body if isinstance(table, Table) else []
    heading = []
    while body and isinstance(body[-1][1], Comment):
        heading.append(body.pop())
    if not (body and isinstance(body[-1][1], Whitespace)):  # they are this section's own
        body += reversed(heading)
        heading = []
    table[key] = tomlkit.item(value)
    body += reversed(heading)


def _in_words(setting: str, value: Value) -> str:
    section, _, key = setting.partition(".")
    return f"{key} = {tomlkit.item(value).as_string()} under [{section}]"


def _as_spelt(name: str, keys: Iterable[str]) -> str:
    """Letter case does not count, and of two spellings the later wins."""
    return next((key for key in reversed(list(keys)) if key.strip().lower() == name), name)


def _replace(path: Path, text: str, *, keep_mode: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with atomic.replacing(path, draft):
        draft.write_text(text, encoding="utf-8")
        if keep_mode:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(path, draft)
