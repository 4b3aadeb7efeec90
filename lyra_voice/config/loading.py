"""Builds a `Config` from a TOML file and `--set` options, and says what is wrong with them."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from lyra_voice.config import Config
from lyra_voice.config.secret import Secret
from lyra_voice.core.errors import ConfigError
from lyra_voice.files.paths import default_config_file
from lyra_voice.files.text import read_text

_MAX_BYTES = 1_000_000
_LONGEST_QUOTE = 120
_STRING_OR_COMMENT = re.compile(
    r"""("{3}(?:\\.|(?!"{3}).)*+"{0,5}|'{3}(?:(?!'{3}).)*+'{0,5}"""
    r"""|"(?:\\.|[^"\n])*+"?|'[^'\n]*'?|#[^\n]*)""",
    re.DOTALL,
)
_SWITCH = re.compile(r"(=[ \t]*+)(?:(true|yes|on)|false|no|off)(?![\w.-])", re.IGNORECASE)
_DEEP_KEY = re.compile(r"(?:\.[^.=,\n]*+){4}")  # tomllib's cost grows with the square of the dots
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
    settings = {setting.key: setting for setting in (*from_file, *map(from_option, overrides))}

    sections: dict[str, dict[str, Any]] = {}
    for key, value, origin in settings.values():
        section, _, name = key.partition(".")
        if section in _FREE_SECTIONS:
            if not any(map(str.isalnum, name)):
                raise ConfigError(
                    f"{_short(key)} has no phrase ({origin}). "
                    f'Under [{section}], write "a phrase" = ...'
                )
        elif key not in KEYS:
            key = _short(key)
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
        raise ConfigError(
            f"{_short(key)} cannot be {_shown(key, value)} ({origin}): {fix}."
        ) from None


def _shown(key: str, value: object) -> str:
    """Not a secret, nor what may hold one: a command, or an address with a password or a key."""
    is_secret = isinstance(_DEFAULTS.get(key), Secret) or key.startswith("commands.")
    return "that" if is_secret or re.search("[@=]", repr(value)) else _short(repr(value))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."


def _nearest(key: str) -> str:
    if sections := difflib.get_close_matches(key.partition(".")[0], _FREE_SECTIONS, cutoff=0.8):
        return f"[{sections[0]}]"
    same_name = [known for known in KEYS if known.endswith("." + key.rpartition(".")[2])]
    return difflib.get_close_matches(key, same_name or KEYS, n=1, cutoff=0)[0]


def from_option(option: str) -> _Setting:
    key, equals, value = option.partition("=")
    if not equals:
        name = re.split(r"[\s:]", option.strip())[0]  # what follows may be a secret
        raise ConfigError(f"--set {_short(name)} has no value. Write --set section.key=value.")
    value = value.strip()
    if quoted := re.fullmatch(r"""(["'])((?:(?!\1\s).)*)\1""", value):
        value = quoted[2]
    return _Setting(key.strip().lower(), value, "given with --set")


def toml_of(path: Path) -> str:
    """The file as strict TOML, which has no `yes` or `Off`, nor the spaces of a web page."""
    parts = _STRING_OR_COMMENT.split(read_text(path, max_bytes=_MAX_BYTES, error=ConfigError))
    parts[::2] = [
        _SWITCH.sub(_as_toml, syntax.replace("\N{NO-BREAK SPACE}", " ")) for syntax in parts[::2]
    ]
    if _DEEP_KEY.search("".join(parts[::2])):
        raise _not_toml(path, "a name has too many dots")
    return "".join(parts)


def _as_toml(switch: re.Match[str]) -> str:
    return switch[1] + ("true" if switch[2] else "false")


def _not_toml(path: Path, cause: str) -> ConfigError:
    return ConfigError(
        f"{path} is not valid TOML: {_short(cause)}. Write [section], then key = value, "
        'with text in "straight quotes".'
    )


def _from_file(path: Path) -> Iterator[_Setting]:
    text = toml_of(path)
    try:
        document = tomllib.loads(text)
        repr(document)  # fails for a number of thousands of digits, as checking it would
    except (ValueError, RecursionError) as error:
        raise _not_toml(path, str(error)) from None
    lines = _lines_of_keys(text)
    for section, table in document.items():
        if not isinstance(table, dict):
            yield _Setting(section.lower(), table, _place(path, lines, section))
            continue
        for name, value in table.items():
            key = f"{_short(section)}.{name.strip()}".lower()
            yield _Setting(key, value, _place(path, lines, key))


def _lines_of_keys(text: str) -> dict[str, int]:
    """By section, since several have a key of the same name."""
    lines: dict[str, int] = {}
    section = ""
    for number, line in enumerate(text.split("\n"), 1):
        name = re.sub(r"""["'\[\]]""", "", re.split("[=#]", line)[0]).strip().lower()
        if line.lstrip().startswith("["):
            section = f"{_short(name)}."
            lines.setdefault(name, number)
        elif "=" in line:
            lines.setdefault(section + name, number)
    return lines


def _place(path: Path, lines: dict[str, int], key: str) -> str:
    line = lines.get(key.lower()) or lines.get(key.partition(".")[0])
    return f"{path}, line {line}" if line else str(path)
