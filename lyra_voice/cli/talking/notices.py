"""`lyra notify` and `lyra senders`."""

import contextlib
import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from lyra_voice.adapters import control
from lyra_voice.cli import options
from lyra_voice.core.errors import LyraError
from lyra_voice.core.messaging import dyads
from lyra_voice.core.messaging.messages import LARGEST_MESSAGE, notice_message

_EXIT_CODES = {"spoken": 0, "silenced": 3, "expired": 4, "duplicate": 5}
_STILL_WAITING = 6
_POLL_SECONDS = 0.2
_RESTART_SECONDS = 30.0


class _BusyError(LyraError):
    exit_code = 75  # EX_TEMPFAIL


def _text_option(name: str, metavar: str, about: str) -> Any:
    return typer.Option(name, metavar=metavar, help=about, show_default=False)


def notify(
    text: Annotated[list[str], typer.Argument(help="What to say, or - to read standard input.")],
    priority: Annotated[
        str, typer.Option(metavar="low|medium|high|critical", help="Critical cuts in at once.")
    ] = "medium",
    ttl: Annotated[
        float | None, _text_option("--ttl", "SECONDS", "Drop it if it is not spoken by then.")
    ] = None,
    sender: Annotated[str | None, _text_option("--from", "NAME", "Who is sending it.")] = None,
    notice_id: Annotated[
        str | None, _text_option("--id", "ID", "Makes it safe to send again.")
    ] = None,
    wait: Annotated[
        bool,
        typer.Option(
            "--wait", help="Exit with the outcome: 0 spoken, 3 silenced, 4 expired, 5 duplicate."
        ),
    ] = False,
    timeout: Annotated[
        float | None, _text_option("--timeout", "SECONDS", "Wait only so long, then exit with 6.")
    ] = None,
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Have the running Lyra say something at a good moment."""
    folder = options.daemon_folder(config, state_dir, overrides)
    if timeout is not None and not timeout >= 0:
        raise LyraError("--timeout must be a number of seconds, 0 or more.")
    words = " ".join(text)
    if words == "-":
        words = sys.stdin.buffer.read(LARGEST_MESSAGE).decode("utf-8-sig", "replace").strip()
    fields = {"text": words, "priority": priority, "ttl": ttl, "from": sender, "id": notice_id}
    notice_message(fields, "lyra", 0)
    standing = control.ask(folder, {"command": "notify", **fields})
    if "busy" in standing:
        raise _BusyError(standing["busy"])
    if not wait and timeout is None:
        print(json.dumps(standing) if as_json else standing["id"])
        return
    standing = _await_outcome(folder, standing, math.inf if timeout is None else timeout)
    outcome = standing["outcome"] or "waiting"
    print(json.dumps(standing) if as_json else f"{outcome}: {standing['reason']}".strip(": "))
    raise typer.Exit(_EXIT_CODES[outcome] if standing["settled"] else _STILL_WAITING)


def _await_outcome(folder: Path, standing: control.Message, seconds: float) -> control.Message:
    """By asking again and again, which holds no thread of Lyra's and outlasts its restart."""
    began = answered = time.monotonic()
    while not standing["settled"] and time.monotonic() - began < seconds:
        time.sleep(_POLL_SECONDS)
        try:
            standing = control.ask(folder, {"command": "notice", "id": standing["id"]})
            answered = time.monotonic()
        except LyraError:
            if time.monotonic() - answered > _RESTART_SECONDS:
                raise
    return standing


def senders(
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """List who has sent notices, and how those were received."""
    found = _senders_of(options.daemon_folder(config, state_dir, overrides))
    if as_json:
        print(json.dumps(found))
        return
    if not found:
        print("Nobody has sent a notice yet. Try `lyra notify --from NAME TEXT`.")
        return
    width = max(len("sender"), *(len(sender["name"]) for sender in found))
    print(f"{'sender':<{width}}  notices  compatibility  utility  heard")
    for sender in found:
        heard = (
            "no" if sender["critical_silenced"] else "if critical" if sender["silenced"] else "yes"
        )
        figures = "{notices:>7}  {compatibility:>13.2f}  {utility:>7.2f}".format(**sender)
        print(f"{sender['name']:<{width}}  {figures}  {heard}")


def _senders_of(folder: Path) -> list[dict[str, Any]]:
    with contextlib.suppress(control.NotRunningError):
        return list(control.ask(folder, {"command": "senders"})["senders"])
    from lyra_voice.adapters.store.database import Database, exists_in

    if not exists_in(folder):
        return []
    with contextlib.closing(Database(folder, only_reading=True)) as database:
        return dyads.listing(database.records(), time.time())


def status_rows(status: control.Message) -> dict[str, str]:
    """The notices' lines of `lyra status`."""
    mailbox, notices, rooms = status["mailbox"], status["notices"], status["rooms"]
    outcomes = "".join(f", {count} {outcome}" for outcome, count in notices["outcomes"].items())
    refused = sum(mailbox["refused"].values())
    rows = {
        "notices": f"{notices['waiting']} waiting{outcomes}",
        "mailbox": f"{mailbox['received']} received, {refused} refused, {mailbox['sent']} sent",
    }
    if rooms:
        others = ", ".join(rooms["routes"]) or "no other"
        rows["rooms"] = rooms["trouble"] or f"this is {rooms['here']}; it reaches {others}"
    return rows


COMMANDS: list[Callable[..., None]] = [notify, senders]
