"""`lyra echo`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from lyra_voice.cli import options
from lyra_voice.core.errors import LyraError


def echo(
    mic: Annotated[Path, typer.Argument(metavar="MIC", help="A recording of the microphone.")],
    played: Annotated[Path, typer.Argument(metavar="PLAYED", help="What was played meanwhile.")],
    clean: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write what recognition would get, as WAV.")
    ] = None,
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Run the reflex over a recording, and print when it would lower the voice."""
    from lyra_voice.adapters.soundfiles import read_frames, write_wav
    from lyra_voice.audio.recording import listen
    from lyra_voice.audio.reflex import Reflex

    options.settings(config, overrides)  # the reflex has no settings, but a mistake is still one
    if clean and clean.exists() and any(f.exists() and clean.samefile(f) for f in (mic, played)):
        raise LyraError(f"--clean {clean} would overwrite a recording. Choose another file.")
    outcome = listen(read_frames(mic), read_frames(played), Reflex())
    if not len(outcome.gains):
        raise LyraError(f"{mic} holds no sound. Give a recording of the microphone.")
    if clean:
        write_wav(clean, outcome.clean)
    if as_json:
        print(json.dumps({"ducks": outcome.ducks, "removed_db": round(outcome.removed_db, 1)}))
    else:
        times = ", ".join(f"{time:.2f}" for time in outcome.ducks)
        print(f"Ducks at {times} s." if times else "No ducks.")
        print(f"{outcome.removed_db:z.1f} dB of the microphone's sound was removed.")
