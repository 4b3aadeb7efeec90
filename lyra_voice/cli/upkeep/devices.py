"""`lyra devices`."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lyra_voice.adapters import control
from lyra_voice.cli import options
from lyra_voice.core.errors import LyraError

if TYPE_CHECKING:
    from lyra_voice.audio.devices import Entry, Kind

_SOUND_SERVERS = {"pulse", "pipewire"}
_HELP = 'Part of its name, or its number; "" for the system\'s default.'


def devices(
    microphone: Annotated[
        str | None, typer.Option("--input", metavar="NAME", help=f"Use this microphone. {_HELP}")
    ] = None,
    speaker: Annotated[
        str | None, typer.Option("--output", metavar="NAME", help="Use this speaker, likewise.")
    ] = None,
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """List the microphones and speakers, or choose among them."""
    from lyra_voice.adapters.config_edit import write_setting
    from lyra_voice.audio.devices import NOUNS
    from lyra_voice.runtime.tools.device_list import catalogue, setting_for

    file = options.config_file(config)
    wanted: dict[Kind, str | None] = {"input": microphone, "output": speaker}
    is_new = not file.exists() and (microphone, speaker) != (None, None)
    audio = options.settings(None if is_new else config, overrides).audio
    held = _held_by_lyra(options.state_folder(state_dir))
    settings = {"input": audio.input_device, "output": audio.output_device}

    # Both are looked up before either is saved.
    picked = {
        kind: setting_for(kind, name, catalogue(kind, "", held.get(NOUNS[kind])))
        for kind, name in wanted.items()
        if name is not None
    }
    for kind, name in picked.items():
        write_setting(file, "audio", f"{kind}_device", name)
        settings[kind] = name

    found = {kind: catalogue(kind, settings[kind], held.get(NOUNS[kind])) for kind in wanted}
    if as_json:
        print(json.dumps({f"{NOUNS[k]}s": [asdict(e) for e in found[k]] for k in found}))
        return
    for kind, entries in found.items():
        print(f"{NOUNS[kind].title()}s", *map(_line, entries), sep="\n")
        if settings[kind] and not any(entry.chosen for entry in entries):
            print(f"  None matches {settings[kind]!r}. Plug it in, or choose with --{kind} NAME.")
        elif not entries:
            print("  None was found. Plug one in.")
    if picked:
        print(f"Saved in {file}." + " Run `lyra reload` to use it." * bool(held))
    elif any(entry.name in _SOUND_SERVERS for entries in found.values() for entry in entries):
        print("Plain pulse and pipewire follow the choice in your system's sound settings.")


def _held_by_lyra(folder: Path) -> dict[str, str]:
    try:
        audio = control.ask(folder, {"command": "status"})["audio"]
    except LyraError:
        return {}
    ends = ("microphone", "speaker")
    return {end: audio[end]["name"] for end in ends if audio[end]["index"] >= 0}  # not a pipe


def _line(entry: "Entry") -> str:
    notes = {"system default": entry.default, "chosen": entry.chosen, "in use": entry.in_use}
    said = ", ".join(note for note, applies in notes.items() if applies)
    number = "" if entry.index is None else entry.index
    name = entry.name + (entry.description and f" ({entry.description})")
    return f"{'*' if entry.chosen else ' '} {number:>2}  {name}" + (said and f"  [{said}]")


COMMANDS: list[Callable[..., None]] = [devices]
