"""The sound devices to choose from, and the setting that picks one of them for good."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lyra_voice.audio.devices import NOUNS, Entry, Kind, listed, matching, usable
from lyra_voice.core.errors import LyraError

_CARD_NUMBER = re.compile(r" \(hw:\d+,\d+\)$")


def catalogue(kind: Kind, setting: str, in_use: str | None) -> list[Entry]:
    entries = [replace(entry, in_use=entry.name == in_use) for entry in listed(kind)]
    if in_use and not any(entry.in_use for entry in entries):
        entries.append(Entry(None, in_use, default=False, in_use=True))
    chosen = next((e for e in matching(setting, entries) if e.in_use or usable(kind, e)), None)
    return [replace(entry, chosen=entry == chosen) for entry in entries]


def setting_for(kind: Kind, wanted: str, entries: Sequence[Entry]) -> str:
    """A name, and without its card's number if possible: numbers change from boot to boot."""
    if not (wanted := wanted.strip()):
        return ""
    found = matching(wanted, entries)
    found = [entry for entry in found if entry.name.lower() == wanted.lower()] or found
    if len(found) != 1:
        names = ", ".join(repr(entry.name) for entry in found or entries)
        raise LyraError(
            f"{'More than one' if found else 'No'} {NOUNS[kind]} matches {wanted!r}. "
            + (f"Give --{kind} one of these: {names}." if names else "Plug one in.")
        )
    lasting = _CARD_NUMBER.sub("", found[0].name)
    return lasting if matching(lasting, entries) == found else found[0].name
