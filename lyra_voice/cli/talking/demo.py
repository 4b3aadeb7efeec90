"""`lyra demo`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from lyra_voice.cli import options


def demo(
    output: Annotated[Path, typer.Option(metavar="FILE", help="The WAV to write.")] = Path(
        "lyra-demo.wav"
    ),
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Hold a short conversation with a second voice. Needs no sound card, and keeps no state."""
    import numpy as np

    from lyra_voice.adapters.soundfiles import write_wav
    from lyra_voice.runtime.tools.demo import Demo

    settings = options.settings(config, overrides)
    write_wav(output, np.zeros(0, np.float32))  # a bad path is refused before, not after
    write_wav(output, Demo(settings, _Narrator().tell).run())
    print(f"\nThe conversation is in {output}.")


class _Narrator:
    def __init__(self) -> None:
        from rich.console import Console

        self._console = Console(highlight=False)
        self._person_began = 0.0
        self._person_ended: float | None = None

    def tell(self, event: dict[str, Any]) -> None:
        from rich.text import Text

        from lyra_voice.cli.display import describe

        t, line = event["t"], describe(event)
        match event["event"]:
            case "person":
                self._person_began, self._person_ended = t, event["end"]
                line = Text(f"person  {event['text']}", "bold")
            case "duck" if self._person_ended:
                delay = (t - self._person_began) * 1000
                line = Text(f"        (lowers its voice {delay:.0f} ms after they began)", "dim")
            case "say" if line and self._person_ended:
                line.append(f"  ({(t - self._person_ended) * 1000:.0f} ms after they ended)", "dim")
                self._person_ended = None
        if line:
            self._console.print(Text(f"{t:5.1f} s  ", "dim") + line, soft_wrap=True)
