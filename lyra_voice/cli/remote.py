"""The commands that talk to a running daemon."""

import json
from typing import Annotated

import typer

from lyra_voice.adapters import control
from lyra_voice.cli import options
from lyra_voice.core.limits import sayable


def say(
    text: Annotated[list[str], typer.Argument(help="What to say.")],
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Have the running Lyra say something now."""
    if config or overrides:
        options.settings(config, overrides)
    message = {"command": "say", "text": sayable(" ".join(text))}
    control.ask(options.state_folder(state_dir), message)


def status(
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Show what the running Lyra is doing."""
    if config or overrides:
        options.settings(config, overrides)
    found = control.ask(options.state_folder(state_dir), {"command": "status"})
    print(json.dumps(found) if as_json else _in_words(found))


def _in_words(found: control.Message) -> str:
    audio, reflex = found["audio"], found["reflex"]
    stance = "cautious until it knows the room's echo" if reflex["cautious"] else "confident"
    timers = [f"{timer['label']} ({timer['seconds_left']:.0f} s left)" for timer in found["timers"]]
    rows = {
        "state": "{doing}, in {mode} mode, for {uptime_seconds:.0f} s".format(**found),
        "microphone": "{name}, {rate} Hz".format(**audio["microphone"])
        + f", now at {audio['level_db']:.0f} dB",
        "speaker": "{name}, {rate} Hz".format(**audio["speaker"]),
        "priority": "real-time" if audio["realtime_priority"] else "normal",
        "dropouts": audio["dropouts"],
        "reflex": stance + (", and wary of talk in the room" if reflex["wary"] else ""),
        "echo": "{echo_removed_db:z.0f} dB removed, {echo_delay_ms:.0f} ms late".format(**reflex),
        "timers": ", ".join(timers) or "none",
    }
    return "\n".join(f"{name:<11} {value}" for name, value in rows.items())
