"""The settings as they would be, and the questions that change them."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import typer

from lyra_voice.adapters.config_edit import Value, secret_file, write_settings
from lyra_voice.cli.upkeep.service import anchored
from lyra_voice.config import Config
from lyra_voice.config.loading import from_option, load_config
from lyra_voice.config.secret import Secret, source_of
from lyra_voice.core.errors import ConfigError
from lyra_voice.runtime.tools.doctor.finding import Finding, Verdict

NONE = "-"
"""The answer that empties a setting."""


class Draft:
    def __init__(self, file: Path, overrides: Iterable[str], *, asks: bool) -> None:
        self.file, self.asks = file, asks
        # Without a file, an empty one: the user's own must not stand in for a new --config.
        self.existing_file = file if file.exists() else Path(os.devnull)
        self.saved = self.config = load_config(self.existing_file)
        self._answers: dict[str, str] = {}
        self.set({given.key: given.value for given in map(from_option, overrides)})

    @property
    def overrides(self) -> list[str]:
        return _as_options(self._answers)

    def set(self, answers: dict[str, str]) -> None:
        """Raises `ConfigError`, and then takes none of them."""
        wanted = list(map(anchored, _as_options(self._answers | answers)))
        self.config = load_config(self.existing_file, wanted)
        self._answers = {given.key: given.value for given in map(from_option, wanted)}

    def heading(self, title: str) -> None:
        if self.asks:
            typer.secho(f"\n{title}", bold=True)

    def confirm(self, question: str, *, default: bool) -> bool:
        return typer.confirm(question, default) if self.asks else default

    def ask(self, question: str, key: str, suggestion: str = "") -> None:
        """Until the answer is one that the setting can have."""
        while self.asks:
            now = _value(self.config, key)
            is_secret = isinstance(now, Secret)
            shown = ("as before" if is_secret else str(now)) if now else suggestion
            answer = typer.prompt(
                question,
                shown,
                show_default=bool(shown),
                hide_input=is_secret and sys.stdin.isatty(),
            ).strip()
            try:
                if answer != shown or (suggestion and not now):
                    self.set({key: "" if answer == NONE else answer})
                return
            except ConfigError as error:
                print(str(error).replace(" (given with --set)", ""))

    def report(self, finding: Finding) -> bool:
        """Whether all is well enough to go on."""
        is_fault = finding.verdict is Verdict.FAULT
        typer.secho(f"{finding.detail} {finding.fix}".strip(), fg="red" if is_fault else None)
        return not is_fault

    def summary(self) -> list[str]:
        values, secrets = self._changes()
        lines = [
            f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()
        ]
        return lines + [f"{key}, privately in {secret_file(self.file, key)}" for key in secrets]

    def save(self) -> bool:
        """Whether there was anything to save. A --config that is new is made all the same."""
        values, secrets = self._changes()
        if is_due := bool(values or secrets or not self.file.exists()):
            write_settings(self.file, values, secrets)
        return is_due

    def _changes(self) -> tuple[dict[str, Value], dict[str, str]]:
        values: dict[str, Value] = {}
        secrets: dict[str, str] = {}
        for key, written in self._answers.items():
            new, old = _value(self.config, key), _value(self.saved, key)
            if isinstance(new, Secret) and new and source_of(new) == "text":
                if not _holds(old, key, written):
                    secrets[key] = written
            elif new != old:
                values[key] = new if isinstance(new, bool | int | float) else written
        return values, secrets


def _as_options(answers: dict[str, str]) -> list[str]:
    return [f"{key}={text}" for key, text in answers.items()]


def _value(config: Config, key: str) -> Any:
    section, _, name = key.partition(".")
    return dict(getattr(config, section)).get(name)


def _holds(secret: Secret, key: str, text: str) -> bool:
    try:
        return secret.reveal(key) == text
    except ConfigError:
        return False
