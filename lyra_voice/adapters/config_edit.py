"""Changes one setting in the user's file, and leaves the rest as they wrote it."""

import contextlib
import json
import os
import re
import shutil
import tempfile
import tomllib
from pathlib import Path

from lyra_voice.core.config_file import parsed
from lyra_voice.core.errors import ConfigError
from lyra_voice.core.textfile import read_text

_MAX_BYTES = 1_000_000
_VALUE = r"""(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s#]+)"""


def write_setting(path: Path, section: str, key: str, value: str) -> None:
    path = path.resolve()  # a link to a shared file stays a link
    text = read_text(path, max_bytes=_MAX_BYTES, error=ConfigError) if path.exists() else ""
    line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
    by_hand = f"Add {line} under [{section}] yourself."
    edited = _edited(text, section, key, line)
    if not _differs_only_in(text, edited, section, key, value):
        raise ConfigError(f"Cannot edit {path} as it is laid out. {by_hand}")
    try:
        _replace(path, edited)
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}. {by_hand}") from error


def _edited(text: str, section: str, key: str, line: str) -> str:
    flags = re.MULTILINE | re.IGNORECASE
    header = re.search(rf"^[ \t]*\[[ \t]*{section}[ \t]*\].*", text, flags)
    if header is None:
        return f"{text.rstrip()}\n\n[{section}]\n{line}\n".lstrip("\n")
    body, *later = re.split(r"(?=^[ \t]*\[)", text[header.end() :], maxsplit=1, flags=flags)
    old = rf"^([ \t]*){key}[ \t]*=[ \t]*{_VALUE}"
    body, found = re.subn(old, lambda match: match[1] + line, body, flags=flags)
    return "".join([text[: header.end()], "" if found else f"\n{line}", body, *later])


def _differs_only_in(before: str, after: str, section: str, key: str, value: str) -> bool:
    def settings(text: str) -> dict[tuple[str, str], object]:
        tables = parsed(text).items()
        return {(s.lower(), k.lower()): v for s, table in tables for k, v in table.items()}

    try:
        return settings(after) == settings(before) | {(section, key): value}
    except (tomllib.TOMLDecodeError, AttributeError):
        return False


def _replace(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
