"""The sound devices to choose from, and the setting that picks one of them for good."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lyra_voice.audio.devices import find_device
from lyra_voice.core.errors import LyraError

Kind = Literal["input", "output"]
NOUNS: dict[Kind, str] = {"input": "microphone", "output": "speaker"}

_CARD_NUMBER = re.compile(r" \(hw:\d+,\d+\)$")


@dataclass(frozen=True)
class Entry:
    index: int | None
    """None for one that PortAudio leaves out, because the running Lyra has it to itself."""
    name: str
    default: bool
    in_use: bool
    chosen: bool = False
    """The settings lead to it."""


def catalogue(kind: Kind, setting: str, in_use: str | None) -> list[Entry]:
    try:
        import sounddevice
    except OSError:
        find_device(kind, setting)  # which says how to install PortAudio
        raise
    default = sounddevice.default.device[kind]
    entries = [
        Entry(info["index"], info["name"], info["index"] == default, info["name"] == in_use)
        for info in sounddevice.query_devices()
        if info[f"max_{kind}_channels"]
    ]
    if in_use and not any(entry.in_use for entry in entries):
        entries.append(Entry(None, in_use, default=False, in_use=True))
    chosen = _matching(setting, entries)[:1]
    return [replace(entry, chosen=entry in chosen) for entry in entries]


def setting_for(kind: Kind, wanted: str, entries: Sequence[Entry]) -> str:
    """A name, and without its card's number if possible: numbers change from boot to boot."""
    if not (wanted := wanted.strip()):
        return ""
    found = _matching(wanted, entries)
    found = [entry for entry in found if entry.name.lower() == wanted.lower()] or found
    if len(found) != 1:
        names = ", ".join(repr(entry.name) for entry in found or entries)
        raise LyraError(
            f"{'More than one' if found else 'No'} {NOUNS[kind]} matches {wanted!r}. "
            + (f"Give --{kind} one of these: {names}." if names else "Plug one in.")
        )
    lasting = _CARD_NUMBER.sub("", found[0].name)
    return lasting if _matching(lasting, entries) == found else found[0].name


def _matching(setting: str, entries: Sequence[Entry]) -> list[Entry]:
    """The first is the one that `find_device` takes."""
    if setting.isdecimal():
        return [entry for entry in entries if entry.index == int(setting)]
    if not setting:
        return [entry for entry in entries if entry.default] or list(entries)
    found = [entry for entry in entries if setting.lower() in entry.name.lower()]
    return sorted(found, key=lambda entry: len(entry.name))
