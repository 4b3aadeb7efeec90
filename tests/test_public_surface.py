"""The record of what is public. Add to it freely; never change or remove what stands here."""

import dataclasses
import inspect
from pathlib import Path

import typer

import lyra_voice
from lyra_voice.cli.app import app
from lyra_voice.core.config_file import KEYS
from lyra_voice.core.reports import Report, Score

EVERYWHERE = {"--config", "--state-dir", "--set"}
COMMANDS = {
    "run": {"--audio", "--events", "--or-demo"},
    "demo": {"--output"},
    "chat": set(),
    "say": set(),
    "status": {"--json"},
    "replay": {"--start"},
    "transcribe": {"--json"},
    "models fetch": {"--demo"},
    "bench reflex": {"--frames", "--json"},
}
EVENTS = {
    "ready": set(),
    "heard": {"text", "final"},
    "decision": {"action", "intent", "directive", "confidence", "candidates", "affect", "reason"},
    "say": {"text"},
    "duck": set(),
    "resume": set(),
    "closure": {"status", "played"},
    "ring": {"kind", "label"},
    "error": {"message"},
}
SETTINGS = {
    "attention": {"name", "mode", "follow_up_seconds"},
    "quiet": {"hours"},
    "audio": {"input_device", "output_device", "realtime"},
    "hearing": {"model", "threads"},
    "speaking": {"voice", "volume", "rate"},
    "ring": {"min_volume", "seconds"},
}


def test_python_names():
    exported = {name: getattr(lyra_voice, name) for name in lyra_voice.__all__}
    assert set(exported) == {
        *("Config", "ConfigError", "LyraError", "__version__", "load_config", "replay")
    }
    assert issubclass(exported["ConfigError"], exported["LyraError"])
    assert parameters(exported["load_config"]) == ["file", "overrides"]
    assert parameters(exported["replay"]) == ["scenario", "config", "state_dir", "start"]
    assert Path(lyra_voice.__file__).with_name("py.typed").exists()


def test_commands_and_flags():
    found = dict(flags(typer.main.get_command(app)))
    assert found == {name: own | EVERYWHERE for name, own in COMMANDS.items()}


def test_events():
    assert {kind.event: fields(kind) for kind in Report.__subclasses__()} == EVENTS
    assert fields(Score) == {"action", "utility"}


def test_settings():
    assert set(KEYS) == {f"{section}.{key}" for section, keys in SETTINGS.items() for key in keys}


def parameters(function):
    return list(inspect.signature(function).parameters)


def fields(kind):
    return {field.name for field in dataclasses.fields(kind)}


def flags(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from flags(command, f"{name} ")
        else:
            yield prefix + name, {o for p in command.params for o in p.opts if o.startswith("--")}
