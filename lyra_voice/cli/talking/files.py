"""The commands that work through files."""

import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from lyra_voice.cli import options
from lyra_voice.core.errors import LyraError


def replay(
    scenario: Annotated[Path, typer.Argument(metavar="FILE", help="A scenario, in JSON Lines.")],
    start: Annotated[
        str | None, typer.Option(metavar="TIME", help="The wall clock, as 2027-03-01T09:00:00.")
    ] = None,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Run a scenario on a virtual clock and print its events. Keeps state only with --state-dir."""
    from lyra_voice.runtime.headless.replay import replay

    for event in replay(
        scenario,
        config=options.settings(config, overrides),
        state_dir=state_dir and options.state_folder(state_dir),
        start=_moment(start) if start else None,
    ):
        print(json.dumps(event))


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
        if 1970 <= moment.year <= 9000:
            return moment
    except ValueError:
        pass
    raise LyraError(f"--start {text} is not a time from 1970 on. Write it as 2027-03-01T09:00:00.")


def transcribe(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Sound files.")],
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Print what Lyra hears in sound files, one line for each."""
    from lyra_voice.runtime.tools.transcribe import Transcriber

    transcriber = Transcriber(options.settings(config, overrides), options.state_folder(state_dir))
    failed = False
    for file in files:
        try:
            text = transcriber.text_of(Path(file))
        except LyraError as error:  # one bad file does not lose the rest
            print("lyra:", error, file=sys.stderr)
            failed = True
            continue
        plain = f"{file}: {text}" if len(files) > 1 else text
        print(json.dumps({"file": file, "text": text}) if as_json else plain, flush=True)
    raise typer.Exit(int(failed))
