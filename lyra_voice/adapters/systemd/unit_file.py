"""Lyra's user unit on disk. A checksum in its first line tells whether someone has edited it."""

import hashlib
import itertools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import platformdirs

from lyra_voice.core.errors import LyraError
from lyra_voice.files.paths import bundled

NAME = "lyra.service"
_HEADER = "# Written by `lyra service install` ({}). Add to it with `systemctl --user edit lyra`."


class Written(NamedTuple):
    changed: bool
    copy: Path | None
    """Where the user's own version now is."""


def path() -> Path:
    return platformdirs.user_config_path() / "systemd/user" / NAME


def text_for(command: Sequence[str], environment: Mapping[str, str]) -> str:
    # Through env, as systemd refuses a program with a quote in its path, and would restart a
    # missing one for ever. But env would take a path with "=" for a variable.
    words = command if "=" in command[0] else ["/usr/bin/env", *command]
    lines = [f"Environment={_quoted(f'{name}={value}')}" for name, value in environment.items()]
    lines.append("ExecStart=" + " ".join(_quoted(word.replace("$", "$$")) for word in words))
    template = bundled(f"systemd/{NAME}").read_text(encoding="utf-8")
    body = re.sub(r"(?m)^ExecStart=.*$", lambda _: "\n".join(lines), template)
    return _signed(body.encode()).decode()


def write(text: str) -> Written:
    unit = path()
    draft = unit.with_name(f".{NAME}.{os.getpid()}")
    try:
        if unit.resolve() == Path(os.devnull):
            raise LyraError("The service is masked. Run `systemctl --user unmask lyra` first.")
        if unit.is_file() and unit.read_bytes() == text.encode():
            return Written(changed=False, copy=None)
        unit.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            copy = _set_aside_if_edited(unit)
            draft.replace(unit)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LyraError(
            f"Cannot write {unit}: {error.strerror}. Make its folder writable, with room to spare."
        ) from None
    return Written(changed=True, copy=copy)


def remove() -> Path | None:
    """Also the link that enables it. Returns where the user's own version now is."""
    unit = path()
    try:
        (unit.parent / "default.target.wants" / NAME).unlink(missing_ok=True)
        copy = _set_aside_if_edited(unit)
        unit.unlink(missing_ok=True)
    except OSError as error:
        raise LyraError(
            f"Cannot remove {unit}: {error.strerror}. Make its folder writable."
        ) from None
    return copy


def overriding_files() -> list[Path]:
    """The user's additions that replace the unit's command."""
    return [
        file
        for file in sorted(path().with_name(f"{NAME}.d").glob("*.conf"))
        if os.access(file, os.R_OK) and re.search(rb"(?m)^\s*ExecStart\s*=", file.read_bytes())
    ]


def _set_aside_if_edited(unit: Path) -> Path | None:
    if not unit.exists() or (data := unit.read_bytes()) == _signed(data.partition(b"\n")[2]):
        return None
    copies = (unit.with_name(f"{NAME}.edited-{number}") for number in itertools.count(1))
    return unit.rename(next(copy for copy in copies if not os.path.lexists(copy)))


def _signed(body: bytes) -> bytes:
    return _HEADER.format(hashlib.sha256(body).hexdigest()[:12]).encode() + b"\n" + body


def _quoted(word: str) -> str:
    """By the rules of systemd.syntax(7), with % doubled so that it is no specifier."""
    if re.fullmatch(r"[\w/.,:=@+-]+", word, re.ASCII):
        return word
    return '"' + "".join(map(_escaped, word)) + '"'


def _escaped(letter: str) -> str:
    if not letter.isprintable():
        return "".join(f"\\x{byte:02x}" for byte in os.fsencode(letter))
    return {"%": "%%", '"': '\\"', "\\": "\\\\"}.get(letter, letter)
