"""`lyra service`."""

import contextlib
import json
import os
import shutil
import sys
import textwrap
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lyra_voice.adapters.systemd import unit_file, user_manager
from lyra_voice.cli import options
from lyra_voice.cli.upkeep import models
from lyra_voice.core.errors import ConfigError, LyraError

if TYPE_CHECKING:
    from lyra_voice.config import Config

_FOLDER_VARIABLES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
_PATHS = ("hearing.model", "speaking.voice", "mqtt.ca_file", "media.folder")
_NOT_RUNNING = 3  # as `systemctl status` exits
_GLANCE_SECONDS = 0.5
_TROUBLE_GLANCES = 10  # a sound server that is only just starting is no trouble
_START_GLANCES = 600
_NO_TROUBLE = ("", "Starting.", "Listening.", "Muted.")
_LASTING_FAILURES = {
    "2": "an option is wrong; run `lyra service install` again",
    "78": "a setting is wrong; `lyra doctor` says which",
    "127": "lyra has moved; run `lyra service install` again",
}


def install(
    linger: Annotated[
        bool, typer.Option(help="Run from boot, and while nobody is logged in.")
    ] = True,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Run Lyra in the background from now on, with the options given here."""
    refuse_sudo()
    config, state_dir = (path and path.expanduser().absolute() for path in (config, state_dir))
    settings = options.settings(config, overrides)
    overrides = [_for_the_unit(override, settings) for override in overrides or ()]
    command = [*_lyra(), "run"]
    for flag, values in (
        ("--config", [config]),
        ("--state-dir", [state_dir]),
        ("--set", overrides),
    ):
        command += [word for value in values if value for word in (flag, str(value))]

    # The service starts in the home folder, so a path that it would not find fails here.
    with contextlib.chdir(Path.home() if Path.home().is_dir() else "/"):
        _check_secrets(options.settings(config, overrides))
        with contextlib.redirect_stdout(None):
            models.fetch(config=config, overrides=overrides)

    folders = {name: os.environ[name] for name in _FOLDER_VARIABLES if os.environ.get(name)}
    written = unit_file.write(unit_file.text_for(command, folders))
    print(f"Wrote {unit_file.path()}." if written.changed else f"{unit_file.path()} is up to date.")
    _mention_copy(written.copy)
    for file in unit_file.overriding_files():
        print(f"{file} replaces the unit's command. Remove its ExecStart lines to use this one.")
    if user_manager.is_running():
        _enable(linger=linger)
        daemon = _start(afresh=written.changed)
        if settings.audio.realtime:
            _explain_real_time(daemon)
    else:
        if settings.audio.realtime:
            _explain_real_time(None)
        print(_left_to_do(linger=linger))


def refuse_sudo() -> None:
    if os.getuid() == 0 and os.environ.get("SUDO_USER", "root") != "root":
        raise LyraError("The service belongs to the user who has the sound. Run this without sudo.")


def uninstall(
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Stop the service and remove it. Settings, models and what Lyra remembers stay."""
    if not os.path.lexists(unit_file.path()):
        print("The service is not installed.")
        return
    managed = user_manager.is_running()
    # systemd refuses to stop a unit that it could not load.
    if managed and user_manager.properties("ActiveState")["ActiveState"] != "inactive":
        user_manager.systemctl("stop", unit_file.NAME)
    _mention_copy(unit_file.remove())
    print(f"Removed {unit_file.path()}. Settings, models and what Lyra remembers are kept.")
    if not managed:
        print("No systemd user manager answers here, so nothing was stopped.")
        return
    user_manager.systemctl("daemon-reload")
    with contextlib.suppress(user_manager.ManagerError):  # it had not failed
        user_manager.systemctl("reset-failed", unit_file.NAME)
    if user_manager.lingers():
        print("Lingering stays on, as other services may need it: `loginctl disable-linger`.")


def status(
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Show whether the service runs, and starts at boot. Exits with 3 if it is not running."""
    running, rows = _standing()
    lines = (f"{name:<9} {value}" for name, value in rows.items())
    print(json.dumps({"running": running} | rows) if as_json else "\n".join(lines))
    if not running:
        raise typer.Exit(_NOT_RUNNING)


def logs(
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until Ctrl-C.")] = False,
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="How many to show.")] = 50,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Show the service's log."""
    raise typer.Exit(user_manager.show_log(lines, follow=follow))


def _lyra() -> list[str]:
    """Links are not followed: pipx and uv keep theirs valid through an upgrade."""
    for program in (Path(sys.argv[0]).absolute(), Path(sys.executable).with_name("lyra")):
        if program.name == "lyra" and shutil.which(program):
            return [str(program)]
    return [sys.executable, "-P", "-m", "lyra_voice"]


def _for_the_unit(override: str, settings: "Config") -> str:
    from lyra_voice.config.loading import from_option
    from lyra_voice.config.secret import secrets_in, source_of

    key, value, _ = from_option(override)
    is_secret = key in secrets_in(settings) and value
    if is_secret and source_of(secrets_in(options.settings(None, [override]))[key]) == "text":
        raise ConfigError(
            f"Every user could read {key} in the service's command line. "
            f"Put it in the config file, or write --set {key}=file:PATH."
        )
    return anchored(override)


def anchored(override: str) -> str:
    """A `--set` whose path no longer depends on the current folder."""
    from lyra_voice.adapters.models.recognisers import is_pinned
    from lyra_voice.config.loading import from_option

    key, value, _ = from_option(override)
    prefix = "file:" * value.lower().startswith("file:")
    path = value[len(prefix) :].strip()
    is_path = (prefix or key in _PATHS) and not is_pinned(path) and os.path.lexists(path)
    return f"{key}={prefix}{Path(path).absolute()}" if is_path else override


def _check_secrets(settings: "Config") -> None:
    from lyra_voice.config.secret import secrets_in, source_of

    for key, secret in secrets_in(settings).items():
        if source_of(secret) == "env":
            print(
                f"{key} comes from a variable, and the service does not get this shell's. "
                "Set it with `systemctl --user edit lyra`, or use file:PATH."
            )
        else:
            secret.reveal(key)


def _mention_copy(copy: Path | None) -> None:
    if copy:
        print(f"Your edited unit is kept as {copy}.")


def _explain_real_time(daemon: str | None) -> None:
    if user_manager.allows_real_time():
        print("Real-time priority is allowed.")
        return
    if not (daemon and user_manager.runs_in_real_time(daemon)):
        print("Real-time priority is not allowed, so a busy machine may break up the sound. Run:")
    elif user_manager.lingers():
        print("rtkit has given real-time priority, but may refuse it at boot. To be sure, run:")
    else:
        print("rtkit has given real-time priority.")
        return
    print(textwrap.indent(user_manager.real_time_fix(), "    "))


def _left_to_do(*, linger: bool) -> str:
    if not shutil.which("systemctl"):
        return "Not started: this machine has no systemd. Have its own init system run `lyra run`."
    steps = ["systemctl --user daemon-reload", "systemctl --user enable --now lyra"]
    steps += ["loginctl enable-linger"] * linger
    return (
        f"Not started: no systemd user manager answers here. Log in as {user_manager.user()}, "
        f"without su or sudo, and run `{' && '.join(steps)}`."
    )


def _enable(*, linger: bool) -> None:
    user = user_manager.user()
    user_manager.systemctl("daemon-reload")
    user_manager.systemctl("enable", unit_file.NAME)
    if user_manager.lingers() or (linger and user_manager.ask_to_linger()):
        print("Lyra starts at boot, and stays when you log out.")
    else:
        print(
            f"Lyra runs while you are logged in. For always: `sudo loginctl enable-linger {user}`."
        )
    if linger and user_manager.lacks_audio_group():
        print(f"For sound with nobody logged in, run `sudo usermod -aG audio {user}`, and reboot.")


def _start(*, afresh: bool) -> str | None:
    """Returns the daemon's process id, unless it is still waiting, as for a microphone."""
    print("Waiting for Lyra to listen...", flush=True)
    user_manager.systemctl("--no-block", "restart" if afresh else "start", unit_file.NAME)
    troubled = 0
    for _ in range(_START_GLANCES):
        unit = user_manager.properties("Job", "ActiveState", "StatusText", "MainPID")
        if not unit["Job"] and unit["ActiveState"] != "active":
            raise LyraError(
                "The service is installed, but Lyra did not start. "
                "`lyra service logs` has the cause, and `lyra doctor` the fix."
            )
        if not unit["Job"]:
            print(f"Lyra is running. {_trouble(unit)}" if _trouble(unit) else "Lyra is listening.")
            return unit["MainPID"]
        troubled = troubled + 1 if _trouble(unit) else 0
        if troubled == _TROUBLE_GLANCES:
            break
        time.sleep(_GLANCE_SECONDS)
    print(f"Lyra is not listening yet, and goes on trying. {_trouble(unit)}".strip())
    return None


def _trouble(unit: dict[str, str]) -> str:
    """What the daemon has told systemd is wrong."""
    is_there = unit["ActiveState"] in ("activating", "active") and unit["MainPID"] != "0"
    return unit["StatusText"] if is_there and unit["StatusText"] not in _NO_TROUBLE else ""


def _standing() -> tuple[bool, dict[str, str]]:
    if not unit_file.path().is_file():
        return False, {"state": "not installed; run `lyra service install`"}
    rows = {"unit": str(unit_file.path())}
    if not user_manager.is_running():
        return False, rows | {"state": "installed, but no systemd user manager answers here"}
    unit = user_manager.properties(
        *("ActiveState", "SubState", "ActiveEnterTimestamp", "MainPID", "ExecMainStatus"),
        *("UnitFileState", "NRestarts", "StatusText"),
    )
    match unit["ActiveState"], unit["SubState"]:
        case "active", _:
            state = "running since {ActiveEnterTimestamp}, as process {MainPID}".format(**unit)
        case "activating", step if step.startswith("auto-restart"):
            state = "failed, and about to try again; see `lyra service logs`"
        case "activating", _:
            state = "starting"
        case "failed", _:
            cause = _LASTING_FAILURES.get(unit["ExecMainStatus"], "see `lyra service logs`")
            state = f"failed: {cause}"
        case _:
            state = "stopped; run `systemctl --user start lyra`"
    if unit["UnitFileState"] != "enabled":
        starts = "only by hand; run `systemctl --user enable lyra`"
    else:
        starts = "at boot" if user_manager.lingers() else "when you log in"
    if user_manager.allows_real_time():
        priority = "allowed"
    elif unit["ActiveState"] == "active" and user_manager.runs_in_real_time(unit["MainPID"]):
        priority = "given by rtkit"
    else:
        priority = "not allowed; see `lyra doctor`"
    return unit["ActiveState"] == "active", rows | {
        "state": state,
        **({"problem": problem} if (problem := _trouble(unit)) else {}),
        "starts": starts,
        "restarts": unit["NRestarts"] or "0",
        "priority": f"real-time is {priority}",
    }


COMMANDS: list[Callable[..., None]] = [install, uninstall, status, logs]
