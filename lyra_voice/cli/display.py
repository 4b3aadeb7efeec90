"""What `lyra run` shows. A log gets no words that were heard or said; a terminal does."""

import sys
import time
from typing import Any

from rich.console import Console
from rich.live import Live
from rich.text import Text

from lyra_voice.config import Config
from lyra_voice.core.limits import printable

_METER_CELLS, _METER_FLOOR_DB = 20, -70
_REFRESH_SECONDS = 0.1
_LOGGED = ("error", "recovered", "reloaded")


def describe(event: dict[str, Any]) -> Text | None:
    """An event as a line for people, if they would care."""
    match event:
        case {"event": "heard", "final": True, "text": text}:
            return _line("heard", text, "cyan")
        case {"event": "decision", "action": "WAIT", "reason": reason}:
            return _line("", f"(stays silent. {reason})", "dim")
        case {"event": "say", "text": text}:
            return _line("says", text, "green")
        case {"event": "closure", "status": "TRUNCATED", "played": played} if played:
            return _line("", f'(cut off after "...{" ".join(played.split()[-5:])}")', "dim")
        case {"event": "ring", "label": label}:
            return _line("rings", label, "yellow")
        case {"event": "media", "state": state, "title": title}:
            return _line("music", f"{title} ({state})", "magenta")
        case {"event": "error", "message": message}:
            return _line("error", message, "red")
        case {"event": "recovered", "message": message}:
            return _line("", message, "green")
        case {"event": "reloaded"}:
            return _line("", "The new settings are in use.", "green")
    return None


def _line(tag: str, text: str, style: str) -> Text:
    return Text.assemble((f"{tag:>6}  ", "dim"), (printable(text), style))


class Display:
    def __init__(self, config: Config) -> None:
        self._name = config.attention.name.title()
        self._console = Console(stderr=True, highlight=False)
        self._on_terminal = sys.stderr.isatty()
        self._live = Live(console=self._console, auto_refresh=False, transient=True)
        self._partial = ""
        self._drawn_at = 0.0

    def __enter__(self) -> None:
        if self._on_terminal:
            self._live.start()

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, event: dict[str, Any]) -> None:
        if event["event"] == "ready":
            self._console.print(Text(f'Listening. Try "{self._name}, what time is it?"'))
        elif event["event"] == "heard":
            self._partial = "" if event["final"] else event["text"]
        if (self._on_terminal or event["event"] in _LOGGED) and (line := describe(event)):
            self._console.print(line, soft_wrap=True)

    def show_level(self, level_db: float) -> None:
        if not self._on_terminal or time.monotonic() - self._drawn_at < _REFRESH_SECONDS:
            return
        self._drawn_at = time.monotonic()
        lit = max(round(_METER_CELLS * (1 - level_db / _METER_FLOOR_DB)), 0)
        meter = Text.assemble(
            ("   mic  ", "dim"),
            ("#" * lit, "red" if level_db > -6 else "green"),
            ("." * (_METER_CELLS - lit) + f" {level_db:4.0f} dB  ", "dim"),
            (self._partial, "italic"),
            no_wrap=True,
            overflow="ellipsis",
        )
        self._live.update(meter, refresh=True)
