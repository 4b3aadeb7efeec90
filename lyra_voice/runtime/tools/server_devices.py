"""A sound server's own microphones and speakers, which PortAudio sees as a single device."""

import json
import os
import re
import subprocess
from typing import Any, NamedTuple

from lyra_voice.audio.devices import Kind

_ANSWER_SECONDS = 5


class Node(NamedTuple):
    name: str
    description: str
    default: bool


def nodes(kind: Kind) -> list[Node]:
    """Empty without a server, or without a program to ask it."""
    return _by_pactl("source" if kind == "input" else "sink") or _by_pw_dump(kind)


def _by_pactl(noun: str) -> list[Node]:
    listing = _output("pactl", "list", f"{noun}s")
    default = re.findall(rf"(?im)^Default {noun}: (.*)", listing and _output("pactl", "info"))
    found = [
        Node(name, description, name in default)
        for name, description in re.findall(r"(?m)^\tName: (.*)\n\tDescription: (.*)", listing)
    ]
    # A monitor hears what is played, and no room.
    return [node for node in found if node.default or not node.name.endswith(".monitor")] or found


def _by_pw_dump(kind: Kind) -> list[Node]:
    """A Pi has PipeWire, and may have none of PulseAudio's programs."""
    noun = "Source" if kind == "input" else "Sink"
    try:
        objects: list[Any] = json.JSONDecoder().raw_decode(_output("pw-dump", "--no-colors"))[0]
    except ValueError:
        return []
    settings = {entry["key"]: entry["value"] for o in objects for entry in o.get("metadata") or ()}
    default = settings.get(f"default.audio.{noun.lower()}")
    return [
        Node(name, each.get("node.description", name), default == {"name": name})
        for each in ((o.get("info") or {}).get("props") or {} for o in objects)
        if each.get("media.class", "").startswith(f"Audio/{noun}")
        and (name := each.get("node.name"))
    ]


def _output(*command: str) -> str:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_ANSWER_SECONDS,
            env=os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": "C"},
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
