"""`lyra setup`. Its answers are gathered in a draft, and only its last step changes anything."""

import contextlib
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lyra_voice.adapters import control
from lyra_voice.adapters.systemd import unit_file, user_manager
from lyra_voice.cli import options
from lyra_voice.cli.upkeep import models, service
from lyra_voice.core.errors import LyraError

if TYPE_CHECKING:
    from lyra_voice.cli.setup.draft import Draft

_STOPPED = 130
_NAME_HELP = "Part of its name in `lyra devices`."


def setup(
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Ask nothing, and take each suggested answer.")
    ] = False,
    microphone: Annotated[
        str | None, typer.Option("--input", metavar="NAME", help=f"The microphone. {_NAME_HELP}")
    ] = None,
    speaker: Annotated[
        str | None, typer.Option("--output", metavar="NAME", help="The speaker, likewise.")
    ] = None,
    with_sound: Annotated[
        bool, typer.Option("--sound/--no-sound", help="Choose and try the devices.")
    ] = True,
    with_service: Annotated[
        bool, typer.Option("--service/--no-service", help="Offer to run Lyra in the background.")
    ] = True,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Choose the devices and the settings, and start Lyra. Whatever --set gives is saved too."""
    from lyra_voice.cli.setup import household, sound
    from lyra_voice.cli.setup.draft import Draft

    service.refuse_sudo()
    if not with_sound and (microphone, speaker) != (None, None):
        raise LyraError("--input and --output look for the device. Leave out --no-sound.")
    folder = options.state_folder(state_dir)
    draft = Draft(options.config_file(config), overrides or (), asks=not yes)
    try:
        if draft.asks:
            print("Enter takes the answer in [brackets]. Nothing is saved until the end.")
        if with_sound:
            sound.choose_microphone(draft, microphone, folder)
            sound.choose_speaker(draft, speaker, folder)
        household.introduce(draft)
        if with_sound and draft.asks:
            sound.check_echo(draft, folder)
        household.home_assistant(draft)
        household.rooms(draft)
        household.check_the_rest(draft, sound.status_of(folder))
        draft.heading("Finishing")
        is_due = with_service and not sound.status_of(folder)  # a Lyra that runs is left to run
        installs = is_due and _wants_service(draft, config, state_dir)
        _review(draft)
        no_models = _fetch_models(draft)
    except (typer.Abort, KeyboardInterrupt):
        print(
            "\nStopped. Nothing was changed." + " A script needs --yes." * (not sys.stdin.isatty())
        )
        raise typer.Exit(_STOPPED) from None

    if draft.save():
        print(f"Saved in {draft.file}.")
    household.tell_the_key(draft)  # now, since what follows may fail
    if no_models:
        raise no_models
    started = installs
    if installs:
        service.install(config=config, state_dir=state_dir)
    elif status := sound.status_of(folder):
        started = _hand_over(draft, folder, status)
    household.last_words(draft, config, state_dir, started=started)


def _hand_over(draft: "Draft", folder: Path, status: control.Message) -> bool:
    """Whether the Lyra that runs reads this file."""
    if not (theirs := status.get("config")):
        print("The running Lyra is an older one. Stop it, to use these settings.")
        return False
    if Path(theirs["file"]).resolve() != draft.file.resolve():
        print(f"The running Lyra reads {theirs['file']} instead. Stop it, to use these settings.")
        return False
    done = control.ask(folder, {"command": "reload"})["done"]
    but = f", but keeps its own --set for {own}" if (own := ", ".join(theirs["overridden"])) else ""
    print(f"The running Lyra {'has taken' if done else 'is taking'} the settings{but}.")
    return True


def _wants_service(draft: "Draft", config: Path | None, state_dir: Path | None) -> bool:
    if not user_manager.is_running():
        print("No systemd user manager answers here, so Lyra cannot run in the background.")
        return False
    unit, kept = unit_file.path(), {"--config": config, "--state-dir": state_dir, "--set": None}
    if not unit.is_file():
        return draft.confirm("Run Lyra from boot, in the background?", default=True)
    command = "".join(re.findall("(?m)^ExecStart=.*", unit.read_text(errors="replace")))
    if lost := [flag for flag, given in kept.items() if flag in command and not given]:
        print(
            f"The service has its own {' and '.join(lost)}, so it is left as it is. "
            "`lyra service install` replaces it."
        )
        return False
    return draft.confirm("Start Lyra's service, in the background?", default=True)


def _review(draft: "Draft") -> None:
    if changes := draft.summary():
        print(f"For {draft.file}:", *changes, sep="\n  ")
        if not draft.confirm("Save these?", default=True):
            raise typer.Abort
    else:
        print("No setting needs to change.")


def _fetch_models(draft: "Draft") -> LyraError | None:
    """A failure here must not cost the answers."""
    try:
        with contextlib.redirect_stdout(None):
            models.fetch(config=draft.existing_file, overrides=draft.overrides)
    except LyraError as error:
        return error
    return None
