"""`lyra doctor`."""

import json
import textwrap
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated

import typer

from lyra_voice.cli import options

_MARGIN = " " * 25


def doctor(
    play: Annotated[
        bool, typer.Option("--play", help="Speak for ten seconds, and measure the echo.")
    ] = False,
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Check the installation, the sound and the services, and say how to fix what is wrong."""
    from lyra_voice.runtime.tools.doctor.examination import Examination
    from lyra_voice.runtime.tools.doctor.finding import Verdict

    examination = Examination(config, overrides or (), options.state_folder(state_dir), play=play)
    checks = []
    for name, finding in examination.findings():
        checks.append({"name": name} | asdict(finding))
        if not as_json:
            label = "FAULT" if finding.verdict is Verdict.FAULT else finding.verdict
            print(f"{label:<8} {name:<15} {finding.detail}", flush=True)
            if finding.fix:
                print(textwrap.indent(finding.fix, _MARGIN), flush=True)
    faults = [check["name"] for check in checks if check["verdict"] is Verdict.FAULT]
    if as_json:
        print(json.dumps({"ok": not faults, "checks": checks}))
    else:
        print(f"\nTo put right: {', '.join(faults)}." if faults else "\nNo faults.")
    if faults:
        raise typer.Exit(1)


COMMANDS: list[Callable[..., None]] = [doctor]
