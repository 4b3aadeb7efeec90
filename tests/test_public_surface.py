"""`public_surface.json` records what is public. Add to it freely; never change or remove an entry.

`python -m tests.test_public_surface` prints the surface as it is now.
"""

import dataclasses
import enum
import inspect
import json
import re
from pathlib import Path

import typer

import lyra_voice
from lyra_voice import skill
from lyra_voice.cli.app import app
from lyra_voice.config.loading import KEYS
from lyra_voice.core.reports import Report, Score
from tests.docs.manual import page

EVERYWHERE = {"--config", "--state-dir", "--set"}


def surface():
    # The rest of `skill` is for Lyra's own skills, and may change.
    shown = set(re.findall(r"(?<![\w.])\w+", " ".join(page("skills.md").code_spans)))
    public = {lyra_voice: lyra_voice.__all__, skill: [n for n in skill.__all__ if n in shown]}
    python = {
        f"{module.__name__}.{name}": shape(getattr(module, name))
        for module, names in public.items()
        for name in names
    }
    commands = flags(typer.main.get_command(app))
    events = {kind.event: shape(kind) for kind in Report.__subclasses__()}
    return {
        "python": python,
        "commands": {name: " ".join(sorted(own - EVERYWHERE)) for name, own in commands},
        "events": dict(sorted(events.items())) | {"decision.candidates": shape(Score)},
        "settings": {
            section: " ".join(key.split(".")[1] for key in KEYS if key.startswith(f"{section}."))
            for section in sorted(lyra_voice.Config.model_fields)
        },
    }


def shape(thing):
    """The names that a caller can depend on: parameters, members, fields and methods."""
    if inspect.isfunction(thing):
        return " ".join(inspect.signature(thing).parameters)
    if not inspect.isclass(thing) or thing is lyra_voice.Config:
        return ""
    if issubclass(thing, enum.Enum):
        return " ".join(thing.__members__)
    if issubclass(thing, Exception):
        return thing.__base__.__name__
    fields = [f.name for f in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
    methods = [
        f"{name}({shape(method).removeprefix('self').strip()})"
        for name, method in vars(thing).items()
        if inspect.isfunction(method) and (name[0] != "_" or (name == "__init__" and not fields))
    ]
    return " ".join(name for name in fields + methods if name[0] != "_" or "(" in name)


def flags(group, prefix=""):
    for name, command in group.commands.items():
        if getattr(command, "invoke_without_command", True):
            options = (o for p in command.params for o in p.opts + p.secondary_opts)
            yield prefix + name, {option for option in options if option.startswith("--")}
        if hasattr(command, "commands"):
            yield from flags(command, f"{name} ")


def test_the_surface_is_as_recorded():
    assert surface() == json.loads(Path(__file__).with_name("public_surface.json").read_text())


def test_every_command_takes_the_common_options():
    assert all(own >= EVERYWHERE for _, own in flags(typer.main.get_command(app)))


def test_the_package_is_typed():
    assert Path(lyra_voice.__file__).with_name("py.typed").exists()


if __name__ == "__main__":
    print(json.dumps(surface(), indent=2))
