"""Builds a `Config` from a TOML file and `--set` options, and says what is wrong with them."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from lyra_voice.core.config import Config
from lyra_voice.core.config.secret import Secret
from lyra_voice.core.errors import ConfigError
from lyra_voice.core.paths import default_config_file
from lyra_voice.core.textfile import read_text

_MAX_BYTES = 1_000_000
_DEFAULTS = {
    f"{section}.{key}": value
    for section, values in Config()
    if not isinstance(values, dict)
    for key, value in values
}
KEYS = tuple(_DEFAULTS)
_FREE_SECTIONS = tuple(section for section, values in Config() if isinstance(values, dict))
"""Those whose keys are the household's own phrases."""


class _Setting(NamedTuple):
    key: str
    value: Any
    origin: str


def load_config(file: Path | str | None = None, overrides: Iterable[str] = ()) -> Config:
    """Reads `file`, else the user's own if there is one, and applies `section.key=value` overrides.

    Raises `ConfigError` for an unknown key or a bad value.
    """
    if file is None and default_config_file().exists():
        file = default_config_file()
    from_file = _from_file(Path(file).expanduser()) if file is not None else ()
    settings = {setting.key: setting for setting in (*from_file, *map(_from_option, overrides))}

    sections: dict[str, dict[str, Any]] = {}
    for key, value, origin in settings.values():
        section, _, name = key.partition(".")
        if section in _FREE_SECTIONS:
            if not any(map(str.isalnum, name)):
                raise ConfigError(
                    f'{key} has no phrase ({origin}). Under [{section}], write "a phrase" = ...'
                )
        elif key not in KEYS:
            raise ConfigError(f"Unknown setting {key} ({origin}). Did you mean {_nearest(key)}?")
        sections.setdefault(section, {})[name] = value
    try:
        return Config.model_validate(sections)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"][:2]))
        fix = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        if where not in settings:  # it is missing, or several settings disagree
            raise ConfigError(f"{where} is incomplete: {fix}.") from None
        key, value, origin = settings[where]
        raise ConfigError(f"{key} cannot be {_shown(key, value)} ({origin}): {fix}.") from None


def _shown(key: str, value: object) -> str:
    """Not a secret, nor what may hold one: a command, or an address with a password or a key."""
    is_secret = isinstance(_DEFAULTS.get(key), Secret) or key.startswith("commands.")
    return "that" if is_secret or re.search("[@=]", repr(value)) else repr(value)


def _nearest(key: str) -> str:
    if sections := difflib.get_close_matches(key.partition(".")[0], _FREE_SECTIONS, cutoff=0.8):
        return f"[{sections[0]}]"
    same_name = [known for known in KEYS if known.endswith("." + key.rpartition(".")[2])]
    return difflib.get_close_matches(key, same_name or KEYS, n=1, cutoff=0)[0]


def _from_option(option: str) -> _Setting:
    key, equals, value = option.partition("=")
    if not equals:
        name = re.split(r"[\s:]", option.strip())[0]  # what follows may be a secret
        raise ConfigError(f"--set {name} has no value. Write --set section.key=value.")
    if quoted := re.fullmatch(r"""(["'])(.*)\1""", value.strip()):
        value = quoted[2]
    return _Setting(key.strip().lower(), value, "given with --set")


def _from_file(path: Path) -> Iterator[_Setting]:
    text = read_text(path, max_bytes=_MAX_BYTES, error=ConfigError)
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(
            f"{path} is not valid TOML: {error}. Write [section], then key = value, "
            'with text in "straight quotes".'
        ) from None
    for section, table in document.items():
        if not isinstance(table, dict):
            yield _Setting(section.lower(), table, _place(path, text, section))
            continue
        for name, value in table.items():
            yield _Setting(f"{section}.{name.strip()}".lower(), value, _place(path, text, name))


def _place(path: Path, text: str, name: str) -> str:
    found = re.search(rf"""^[ \t]*(\w+\.)?["']?{re.escape(name)}["']?[ \t]*=""", text, re.MULTILINE)
    if not found:
        return str(path)
    line = text.count("\n", 0, found.start()) + 1
    return f"{path}, line {line}"
