"""`lyra models`."""

from collections.abc import Callable
from typing import Annotated

import typer

from lyra_voice.cli import options


def fetch(
    demo: Annotated[bool, typer.Option("--demo", help="Also the demo's second voice.")] = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Download the configured models, or repair them."""
    from lyra_voice.adapters.models import ensure_embedder, ensure_recogniser, ensure_voice
    from lyra_voice.runtime.demo import PERSON_VOICE

    settings = options.settings(config, overrides)
    print(ensure_recogniser(settings.hearing.model, repair=True))
    for voice in [settings.speaking.voice] + [PERSON_VOICE] * demo:
        print(ensure_voice(voice, repair=True))
    print(ensure_embedder(repair=True))


COMMANDS: list[Callable[..., None]] = [fetch]
