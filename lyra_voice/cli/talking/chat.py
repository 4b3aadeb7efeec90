"""`lyra chat`."""

import json
import sys
from typing import Any

from lyra_voice.cli import options


def chat(
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Type instead of speaking. Prints replies to a terminal, and events to a pipe."""
    from lyra_voice.runtime.headless.chat import chat

    settings, folder = options.settings(config, overrides), options.state_folder(state_dir)
    if sys.stdout.isatty():
        chat(settings, folder, _print_reply, lambda: print("\r> ", end="", flush=True))
        print()
    else:
        chat(settings, folder, lambda event: print(json.dumps(event), flush=True), lambda: None)


def _print_reply(event: dict[str, Any]) -> None:
    match event:
        case {"event": "ready"}:
            print('Try "what time is it?". Ctrl-D ends.')
        case {"event": "media", "state": state, "title": title}:
            print(f"\r({title}: {state})\n> ", end="", flush=True)
        case {"event": "say", "text": text} | {"event": "error", "message": text}:
            print(f"\r{text}\n> ", end="", flush=True)
