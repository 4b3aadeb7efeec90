"""The options that every command takes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lyra_voice.files.paths import default_config_file, default_state_dir

if TYPE_CHECKING:
    from lyra_voice.config import Config
    from lyra_voice.text.locale import Locale

ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Settings, in TOML.", show_default=False),
]
StateDir = Annotated[
    Path | None,
    typer.Option("--state-dir", metavar="DIR", help="Where timers are kept.", show_default=False),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="SECTION.KEY=VALUE", help="One setting; repeatable.", show_default=False
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def settings(config: Path | None, overrides: list[str] | None) -> "Config":
    from lyra_voice.config.loading import load_config

    return load_config(config, overrides or ())


def locale(settings: "Config") -> "Locale":
    from lyra_voice.locale.loading import load_locale

    return load_locale(settings.locale.language)


def state_folder(state_dir: Path | None) -> Path:
    return state_dir.expanduser() if state_dir else default_state_dir()


def daemon_folder(config: Path | None, state_dir: Path | None, overrides: list[str] | None) -> Path:
    """For a command that needs no settings. Any that it is given are still checked."""
    if config or overrides:
        settings(config, overrides)
    return state_folder(state_dir)


def config_file(config: Path | None) -> Path:
    return config.expanduser() if config else default_config_file()
