"""`lyra history`, `lyra export` and `lyra forget`."""

import json
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lyra_voice.cli import options
from lyra_voice.core.errors import LyraError
from lyra_voice.core.limits import printable

if TYPE_CHECKING:
    from lyra_voice.text.losses import Loss

_SHOWN = 10  # of each kind

User = Annotated[
    str | None,
    typer.Option("--user", metavar="ID", help="Only this user's.", show_default=False),
]


def history(
    limit: Annotated[int, typer.Option(min=0, max=10**9, help="How many turns; 0 for all.")] = 50,
    as_json: options.AsJson = False,
    user: User = None,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Show what was said to Lyra, and what it said."""
    from lyra_voice.runtime.storage.exporting import turns

    options.settings(config, overrides)
    found = turns(options.state_folder(state_dir), user, limit or -1)
    if not found:
        print("There is no history.", file=sys.stderr)
    for line in map(json.dumps, found) if as_json else _in_words(found):
        print(line)


def export(
    user: User = None,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Print all that Lyra keeps, as JSON."""
    from lyra_voice.runtime.storage.exporting import everything

    settings, folder = options.settings(config, overrides), options.state_folder(state_dir)
    kept = everything(settings, folder, user, lambda warning: print(warning, file=sys.stderr))
    print(json.dumps(kept, indent=2, ensure_ascii=sys.stdout.encoding.lower() != "utf-8"))


def forget(
    words: Annotated[
        list[str] | None, typer.Argument(help="Whatever holds all these words.", show_default=False)
    ] = None,
    last: Annotated[bool, typer.Option("--last", help="The last conversation.")] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="History, facts, notes, lists, reminders, notices, words.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    user: User = None,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Erase something for good. At a terminal, it shows what will go and asks first."""
    from lyra_voice.runtime.storage import forgetting

    settings, folder = options.settings(config, overrides), options.state_folder(state_dir)
    wish = forgetting.Wish(options.locale(settings), " ".join(words or ()), last, everything, user)
    if settings.mqtt.host and settings.mqtt.share and not last:
        print("Lists, notes and facts that go from here go from every room.", file=sys.stderr)
        if words:
            print("Rooms that are connected now lose all else with those words.", file=sys.stderr)
    # A script that takes the output of one that names its words is not stopped by a question.
    if not yes and sys.stdin.isatty() and (everything or sys.stdout.isatty()):
        try:
            lost = forgetting.preview(wish, folder)
        except LyraError as error:  # forgetting restores a damaged store, which reading cannot
            print(f"Cannot show what would go. {error}")
            lost = None
        if lost:
            print("This will erase:", *_listed(lost), sep="\n")
        if lost != [] and not typer.confirm("Erase it for good?"):
            raise LyraError("Nothing was erased.")
    counts = forgetting.forget(wish, folder)
    gone = ", ".join(_counted(kind, count) for kind, count in counts.items())
    print(f"Forgotten: {gone}." if gone else "There was nothing like that to forget.")
    for caveat in forgetting.caveats(folder):
        print(caveat, file=sys.stderr)


def _listed(lost: "list[Loss]") -> Iterator[str]:
    for kind in dict.fromkeys(loss.kind for loss in lost):
        texts = [loss.text for loss in lost if loss.kind == kind]
        yield f"  {_counted(kind, len(texts))}"
        yield from (f"    {printable(text)}" for text in texts[:_SHOWN] if text)
        if len(texts) > _SHOWN:
            yield f"    and {len(texts) - _SHOWN} more"


def _counted(kind: str, count: int) -> str:
    return f"{count} {kind}{'s' * (count != 1)}"


def _in_words(turns: list[dict[str, Any]]) -> Iterator[str]:
    heading = None
    for turn in turns:
        day, clock = turn["at"][:10], turn["at"][11:16]
        if heading != (heading := (day, turn["user"], turn["conversation"])):
            who = "" if turn["user"] == "household" else f", {turn['user']}"
            yield from () if turn is turns[0] else ("",)
            yield f"{day} {clock}{printable(who)}"
        if turn["heard"]:
            yield f"  You:  {printable(turn['heard'])}"
        if turn["said"]:
            yield f"  Lyra: {printable(turn['said'])}" + " [cut off]" * (
                turn["status"] != "COMPLETED"
            )


COMMANDS: list[Callable[..., None]] = [history, export, forget]
