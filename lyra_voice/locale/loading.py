"""Makes a `Locale` of a language's folder."""

import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from lyra_voice.text.locale import Locale

_LANGUAGES = Path(__file__).parent


def load_locale(tag: str) -> Locale:
    """For "en" or "en-GB". The regions of a language share one."""
    return _load(tag.partition("-")[0])


@cache
def _load(code: str) -> Locale:
    numerals, speech = (import_module(f"{__package__}.{code}{part}") for part in ("", ".speech"))
    return Locale(code, _LANGUAGES / code, tables_of(code), numerals, speech)


@cache
def tables_of(code: str) -> dict[str, Any]:
    """All of a language's TOML files as one. Tables of one name are joined, and so are lists."""
    folder = _LANGUAGES / code
    tables: dict[str, Any] = {}
    for file in (*sorted(folder.glob("*.toml")), *sorted(folder.glob("*/*.toml"))):
        read = tomllib.loads(file.read_text(encoding="utf-8"))
        if file.parent.name == "vocabulary":
            read = {"vocabulary": {file.stem: read}}
        _join(tables, read, file)
    return tables


def _join(tables: dict[str, Any], more: dict[str, Any], file: Path) -> None:
    for name, part in more.items():
        if name not in tables:
            tables[name] = part
        elif isinstance(part, dict):
            _join(tables[name], part, file)
        elif isinstance(part, list):
            tables[name] += part
        else:
            raise ValueError(f"{file} sets {name}, which another file has set. Keep one of them.")
