"""`lyra why` and `lyra reset-judgement`. Both work whether or not Lyra is running."""

import contextlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from lyra_voice.adapters import control
from lyra_voice.cli import options
from lyra_voice.core.clock import RealClock, local_time

_ACTIONS = {
    "SPEAK": "Answered",
    "ASK": "Asked a question",
    "WAIT": "Stayed silent",
    "RETRIEVE": "Looked in its memory",
    "REFLECT": "Took note, silently",
}
_DIRECTIVES = {
    "PROCEED": "sure enough to go ahead",
    "HEDGE": "sure enough to act, but not to take it for granted",
    "VERIFY": "worth confirming first",
    "ASK_CLARIFICATION": "too unsure to act",
    "ABSTAIN": "nothing that it could act on",
}
_NOTICEABLE = 0.005


def why(
    last: Annotated[int, typer.Option(metavar="N", min=1, help="How many, up to 20.")] = 5,
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Show Lyra's last decisions, and the reasons for them."""
    folder = options.daemon_folder(config, state_dir, overrides)
    try:
        account = control.ask(folder, {"command": "why"})
    except control.NotRunningError:
        account = _stored_account(folder)
    found = {name: account.get(name, [])[-last:] for name in ("decisions", "notices")}
    found["learned"] = account.get("utilities", {})
    print(json.dumps(found) if as_json else "\n\n".join(_in_words(found)))


def reset_judgement(
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Forget what feedback has taught Lyra about when to answer."""
    folder = options.daemon_folder(config, state_dir, overrides)
    try:
        control.ask(folder, {"command": "reset-judgement"})
    except control.NotRunningError:
        _drop_stored(folder)
    print("Lyra's judgement is as new. Its timers, lists and memories are untouched.")


def _stored_account(folder: Path) -> dict[str, Any]:
    from lyra_voice.adapters.store.database import Database, exists_in
    from lyra_voice.mind.judgement.reflection import DECISIONS_KEPT, stored_in
    from lyra_voice.mind.notices.ledger import recent_reasons

    if not exists_in(folder):
        return {}
    with contextlib.closing(Database(folder, only_reading=True)) as database:
        records = database.records()
    return {**stored_in(records), "notices": recent_reasons(records, DECISIONS_KEPT)}


def _drop_stored(folder: Path) -> None:
    from lyra_voice.adapters.store.database import Database, exists_in
    from lyra_voice.core.commands import Store
    from lyra_voice.mind.judgement.reflection import RECORD

    if exists_in(folder):
        with contextlib.closing(Database(folder)) as database:
            database.change(Store(None, drop=(RECORD,)), RealClock()())


def _in_words(found: dict[str, Any]) -> Iterator[str]:
    entries = [(each["at"], _decision(each)) for each in found["decisions"]]
    entries += [(each["at"], _notice(each)) for each in found["notices"]]
    if not entries:
        yield "Lyra has decided nothing yet."
    for at, text in sorted(entries, key=lambda entry: entry[0]):
        yield f"{local_time(at):%a %H:%M:%S}  {text}"
    learned = sorted((case, u) for case, u in found["learned"].items() if abs(u) >= _NOTICEABLE)
    if learned:
        rows = (f"  {utility:+.3f}  {case}" for case, utility in learned)
        yield "\n".join(["Learned from feedback (`lyra reset-judgement` forgets it):", *rows])


def _decision(decision: dict[str, Any]) -> str:
    about = f" ({decision['intent']})" if decision["intent"] else ""
    directive, evidence = decision["directive"], decision.get("evidence", {})
    scores = ("{action} {utility:.2f}".format(**score) for score in decision["candidates"])
    rows = {
        "addressed": f"{decision['addressed']:.0%} likely",
        "evidence": f"\n{'':13}".join(f"{odds:+.1f} {why}" for why, odds in evidence.items()),
        "scores": ", ".join(scores),
        "directive": f"{directive}: {_DIRECTIVES[directive]} "
        f"({decision['confidence']:.0%} sure of the words)",
        "affect": ", ".join(f"{name} {level:z.2f}" for name, level in decision["affect"].items()),
    }
    heading = f"{_ACTIONS[decision['action']]}{about}. {decision['reason']}"
    return "\n".join([heading, *(f"  {name:<10} {row}" for name, row in rows.items() if row)])


def _notice(notice: dict[str, Any]) -> str:
    # A sender's text may hold escape codes, which must not reach a terminal.
    return "Notice {text!r} from {sender!r}: {outcome}. {reason}".format(**notice)


COMMANDS: list[Callable[..., None]] = [why, reset_judgement]
