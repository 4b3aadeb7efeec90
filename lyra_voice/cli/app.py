"""The commands. Each imports what it needs when it runs, so that `lyra --help` is quick."""

from collections.abc import Callable
from typing import Annotated

import typer

from lyra_voice import __version__
from lyra_voice.cli.setup import setup
from lyra_voice.cli.stored import history, learning, why
from lyra_voice.cli.talking import chat, demo, files, notices, page, remote, run
from lyra_voice.cli.upkeep import bench, devices, doctor, echo, language, models, service

app = typer.Typer(
    help="Lyra, an offline voice assistant.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"lyra {__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None: ...


_COMMANDS: list[Callable[..., None]] = [
    setup,
    run.run,
    demo.demo,
    chat.chat,
    remote.say,
    remote.listen,
    remote.mute,
    remote.unmute,
    remote.reload,
    remote.status,
    page.ui,
    files.replay,
    files.transcribe,
    echo.echo,
    *notices.COMMANDS,
    *why.COMMANDS,
    *history.COMMANDS,
    *learning.COMMANDS,
    *doctor.COMMANDS,
    *devices.COMMANDS,
]
for command in _COMMANDS:
    app.command()(command)

for name, summary, subcommands in (
    ("models", "Manage the models.", models.COMMANDS),
    ("language", "For translators.", language.COMMANDS),
    ("service", "Run Lyra in the background, with systemd.", service.COMMANDS),
):
    group = typer.Typer(help=summary, no_args_is_help=True)
    for subcommand in subcommands:
        group.command()(subcommand)
    app.add_typer(group, name=name)

_bench = typer.Typer(callback=bench.report, invoke_without_command=True)
_bench.command()(bench.reflex)
app.add_typer(_bench, name="bench")
