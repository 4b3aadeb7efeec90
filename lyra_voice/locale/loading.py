"""Makes a `Locale` of a language's folder."""

import tomllib
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from lyra_voice.text.locale import Locale, Numerals, Pronunciation
from lyra_voice.text.spelling import Spelling

LANGUAGES = Path(__file__).parent
_ENGLISH, _REGIONS = "en", "regions"


def load_locale(tag: str) -> Locale:
    """For "en" or "en-GB". A region that the language says nothing of changes nothing."""
    code, _, region = tag.partition("-")
    return _load(code, region if region in _regions(code) else "")


@cache
def tables_of(code: str) -> dict[str, Any]:
    """With all that Lyra needs, in the spelling that it matches."""
    if code == _ENGLISH:
        return as_written(code)
    from lyra_voice.locale.shared.translation import translated

    return translated(as_written(code), tables_of(_ENGLISH))


def as_written(code: str) -> dict[str, Any]:
    """All of a language's TOML files as one. Tables of one name are joined, and so are lists."""
    folder = LANGUAGES / code
    tables: dict[str, Any] = {}
    for file in (*sorted(folder.glob("*.toml")), *sorted(folder.glob("*/*.toml"))):
        try:
            read = tomllib.loads(file.read_text(encoding="utf-8"))
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"{file} is not TOML: {error}") from None
        if file.parent.name == "vocabulary":
            read = {"vocabulary": {file.stem: read}}
        _join(tables, read, file)
    return tables


@cache
def _load(code: str, region: str) -> Locale:
    tables = _overlaid(tables_of(code), _regions(code).get(region, {}))
    return Locale(code, LANGUAGES / code, tables, *_readers(code))


@cache
def _readers(code: str) -> tuple[Numerals, Pronunciation]:
    """A language may bring code of its own for them, as English does."""
    if (LANGUAGES / code / "__init__.py").exists():
        return import_module(f"{__package__}.{code}"), import_module(f"{__package__}.{code}.speech")
    from lyra_voice.locale.shared.glosses import Glosses
    from lyra_voice.locale.shared.speech import Speech

    tables = tables_of(code)
    glosses = Glosses(tables, Spelling(tables))
    tables["numbers"]["names"] = glosses.words.names
    return glosses, Speech(code, tables["vocabulary"]["pronunciation"])


@cache
def _regions(code: str) -> dict[str, dict[str, Any]]:
    """What each changes. A key such as "GB IE" is for several."""
    regions: dict[str, dict[str, Any]] = {}
    for names, changes in tables_of(code).get(_REGIONS, {}).items():
        regions |= {name: _overlaid(regions.get(name, {}), changes) for name in names.split()}
    return regions


def _overlaid(tables: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return tables | {
        name: _overlaid(tables.get(name, {}), part) if isinstance(part, dict) else part
        for name, part in changes.items()
    }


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
