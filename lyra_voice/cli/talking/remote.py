"""The commands that talk to a running daemon."""

import json
import re
from typing import Annotated

import typer

from lyra_voice.adapters import control
from lyra_voice.cli import options
from lyra_voice.cli.talking import notices
from lyra_voice.core.errors import LyraError
from lyra_voice.core.limits import sayable

_LENGTH = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?)?")
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def say(
    text: Annotated[list[str], typer.Argument(help="What to say.")],
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Have the running Lyra say something now."""
    _ask({"command": "say", "text": sayable(" ".join(text))}, config, state_dir, overrides)


def listen(
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Have it listen now, as if called: for a hotkey or a button. Ends a mute or a ring."""
    _ask({"command": "listen"}, config, state_dir, overrides)


def mute(
    length: Annotated[
        str | None, typer.Option("--for", metavar="TIME", help="Such as 90, 20m or 1.5h.")
    ] = None,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Stop listening. Timers and alarms still ring."""
    seconds = None if length is None else _seconds(length)
    _ask({"command": "mute", "seconds": seconds}, config, state_dir, overrides)


def unmute(
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Listen again."""
    _ask({"command": "unmute"}, config, state_dir, overrides)


def reload(
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Have it read its config file again. If that is wrong, the old settings stay."""
    done = _ask({"command": "reload"}, config, state_dir, overrides)["done"]
    print("The new settings are in use." if done else "It is still loading. Its log will tell.")


def status(
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Show what the running Lyra is doing."""
    found = _ask({"command": "status"}, config, state_dir, overrides)
    print(json.dumps(found) if as_json else _in_words(found))


def _ask(
    message: control.Message,
    config: options.ConfigFile,
    state_dir: options.StateDir,
    overrides: options.Overrides,
) -> control.Message:
    return control.ask(options.daemon_folder(config, state_dir, overrides), message)


def _seconds(length: str) -> float:
    if not (found := _LENGTH.fullmatch(length.strip().lower())):
        raise LyraError(f"--for {length} is no length of time. Write 90, 20m or 1.5h.")
    return float(found[1]) * _UNITS[(found[2] or "s")[0]]


def _device(device: control.Message, more: str = "") -> str:
    return "{name}, {rate} Hz".format(**device) + more if device["rate"] else "none"


def _music(media: control.Message) -> str:
    playing = "{title} ({state}), at {volume}%" if media["title"] else "stopped"
    folder = (
        "; reading file {files_read:,} of {files:,}" if media["indexing"] else "; {files:,} files"
    )
    return (playing + folder).format(**media)


def _in_words(found: control.Message) -> str:
    audio, reflex = found["audio"], found["reflex"]
    stance = "cautious until it knows the room's echo" if reflex["cautious"] else "confident"
    timers = [f"{timer['label']} ({timer['seconds_left']:.0f} s left)" for timer in found["timers"]]
    rows = {
        "state": "{doing}, in {mode} mode, for {uptime_seconds:.0f} s".format(**found),
        "problems": " ".join(found.get("problems", ())) or "none",
        "microphone": _device(audio["microphone"], f", now at {audio['level_db']:.0f} dB"),
        "speaker": _device(audio["speaker"]),
        "priority": "real-time" if audio["realtime_priority"] else "normal",
        "profile": found["profile"],
        "guesses": "; ".join(
            "{}: {hits} hits, {misses} misses".format(what, **tally)
            for what, tally in found["speculation"].items()
        ),
        "dropouts": audio["dropouts"],
        "reflex": stance + (", and wary of talk in the room" if reflex["wary"] else ""),
        "echo": "{echo_removed_db:z.0f} dB removed, {echo_delay_ms:.0f} ms late".format(**reflex),
        "timers": ", ".join(timers) or "none",
        "music": _music(found["media"]) if "media" in found else "none",
    } | notices.status_rows(found)
    return "\n".join(f"{name:<11} {value}" for name, value in rows.items())
