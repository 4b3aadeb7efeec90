"""`lyra chat` in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self


class Typist:
    def __init__(self, folder: Path, before: Sequence[str] = ()) -> None:
        """`before` is a command to run it under."""
        command = [*before, sys.executable, "-m", "lyra_voice", "chat", "--state-dir", str(folder)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.events: list[dict[str, Any]] = []
        self.next("ready")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        """It ends as a crash would."""
        self.process.kill()
        self.process.__exit__(*error)

    def type(self, text: str) -> None:
        print(text, file=self.process.stdin, flush=True)

    def next(self, kind: str) -> dict[str, Any]:
        """Raises `EOFError` if Lyra ends first."""
        assert self.process.stdout
        for line in self.process.stdout:
            if line.endswith("\n"):
                self.events.append(json.loads(line))
                if self.events[-1]["event"] == kind:
                    return self.events[-1]
        raise EOFError

    def ask(self, text: str) -> str:
        self.type(text)
        self.next("heard")
        return str(self.next("say")["text"])

    def of(self, kind: str, field: str) -> list[Any]:
        return [event[field] for event in self.events if event["event"] == kind]
