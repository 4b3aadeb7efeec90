"""The sound devices to choose from, and the setting that picks one of them for good."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lyra_voice.audio.devices import NOUNS, ON_SERVER, Entry, Kind, listed, matching, usable
from lyra_voice.core.errors import LyraError
from lyra_voice.runtime.processes.run_isolated import run_isolated
from lyra_voice.runtime.tools.server_devices import nodes

_CARD_NUMBER = re.compile(r" \(hw:\d+,\d+\)$")
_SEARCH_SECONDS = 60.0


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    setting: str
    chosen: bool
    held: bool
    """The running Lyra has it to itself."""


def catalogue(kind: Kind, setting: str, in_use: str | None) -> list[Entry]:
    entries = listed(kind)
    entries = [replace(e, in_use=e.name == in_use) for e in (*entries, *_on_server(kind, entries))]
    if in_use and not any(entry.in_use for entry in entries):
        entries.append(Entry(None, in_use, default=False, in_use=True))
    if ON_SERVER.fullmatch(setting):
        return [replace(entry, chosen=entry.name == setting) for entry in entries]
    found = matching(setting, _own(entries))
    chosen = next((entry for entry in found if entry.in_use or usable(kind, entry)), None)
    return [replace(entry, chosen=entry == chosen) for entry in entries]


def choices(kind: Kind, setting: str, named: str | None, in_use: str | None) -> list[Choice]:
    """Real devices, without ALSA's aliases: the one `named`, or all, the likeliest first."""
    entries = run_isolated("device search", _SEARCH_SECONDS, catalogue, kind, setting, in_use)
    if named:
        setting = setting_for(kind, named, entries)
        return [_choice(entry, setting, entries) for entry in _meant(named, entries)]
    setting = setting if named is None else ""
    served = [entry for entry in entries if ON_SERVER.fullmatch(entry.name)]
    real = served or [e for e in entries if _CARD_NUMBER.search(e.name) or e.default] or entries
    offered = [
        _choice(e, (e.chosen and setting) or setting_for(kind, e.name, entries), entries)
        for e in entries
        if e in real or (e.chosen and setting)
    ]
    if not setting:  # what the system has chosen is left for the system to change
        usual = [e.name for e in real if (e.default if served else e.chosen)]
        offered = [replace(c, setting="", chosen=True) if c.name in usual else c for c in offered]
    return sorted(offered, key=lambda choice: (not choice.chosen, "hdmi" in choice.label.lower()))


def _choice(entry: Entry, setting: str, entries: Sequence[Entry]) -> Choice:
    held = entry.index is None and entry.in_use and not ON_SERVER.fullmatch(entry.name)
    label = entry.description or entry.name
    if sum(other.description == label for other in entries) > 1:  # two of one make
        label += f" ({entry.name})"
    return Choice(entry.name, label, setting, entry.chosen, held)


def _on_server(kind: Kind, entries: Sequence[Entry]) -> list[Entry]:
    names = {entry.name for entry in entries}
    plugin = next((name for name in ("pipewire", "pulse") if name in names), None)
    found = nodes(kind) if plugin else []
    return [Entry(None, f"{plugin}:{n.name}", n.default, description=n.description) for n in found]


def _own(entries: Sequence[Entry]) -> list[Entry]:
    """Those that PortAudio itself has."""
    return [entry for entry in entries if not ON_SERVER.fullmatch(entry.name)]


def _meant(wanted: str, entries: Sequence[Entry]) -> list[Entry]:
    wanted = wanted.strip().lower()
    exact = [e for e in entries if wanted in (e.name.lower(), e.name.lower().partition(":")[2])]
    described = [
        e for e in entries if e.description and wanted in f"{e.name} {e.description}".lower()
    ]
    if wanted.isdecimal():
        return matching(wanted, entries)
    return exact or matching(wanted, _own(entries)) or described


def setting_for(kind: Kind, wanted: str, entries: Sequence[Entry]) -> str:
    """A name, and without its card's number if possible: numbers change from boot to boot."""
    if not (wanted := wanted.strip()):
        return ""
    if len(found := _meant(wanted, entries)) != 1:
        names = ", ".join(repr(entry.name) for entry in found or entries)
        raise LyraError(
            f"{'More than one' if found else 'No'} {NOUNS[kind]} matches {wanted!r}. "
            + (f"Give --{kind} one of these: {names}." if names else "Plug one in.")
        )
    lasting = _CARD_NUMBER.sub("", found[0].name)
    return lasting if matching(lasting, _own(entries)) == found else found[0].name
