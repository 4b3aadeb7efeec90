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
    from lyra_voice.adapters.models import (
        ensure_chat_model,
        ensure_embedder,
        ensure_recogniser,
        ensure_voice,
        recogniser_of,
    )
    from lyra_voice.locale.loading import load_locale

    settings = options.settings(config, overrides)
    print(ensure_recogniser(recogniser_of(settings), repair=True))
    locale = load_locale(settings.locale.language)
    print(ensure_embedder(locale.embedder, repair=True))
    for voice in [settings.speaking.voice] + [locale["language"]["second_voice"]] * demo:
        print(ensure_voice(voice, repair=True))
    if settings.chat.embedded:
        print(ensure_chat_model(settings.chat.embedded))


def chat(
    size: Annotated[str, typer.Argument(help="360M, 135M, or off.")] = "360M",
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Download SmolLM2, and turn it on for open questions."""
    from lyra_voice.adapters.config_edit import write_setting
    from lyra_voice.adapters.models import ensure_chat_model

    file = options.config_file(config)
    wanted = [*(overrides or ()), f"chat.embedded={size}"]
    size = options.settings(file if file.exists() else None, wanted).chat.embedded
    if size:
        ensure_chat_model(size)
    write_setting(file, "chat", "embedded", size)
    print(f"SmolLM2 {f'{size} is on' if size else 'is off'} in {file}. `lyra reload` applies it.")


COMMANDS: list[Callable[..., None]] = [fetch, chat]
