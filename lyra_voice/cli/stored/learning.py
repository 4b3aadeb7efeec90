"""`lyra learn` and `lyra words`."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lyra_voice.cli import options
from lyra_voice.core.errors import LyraError
from lyra_voice.core.limits import LONGEST_TEXT, printable

if TYPE_CHECKING:
    from lyra_voice.learning.loop import Loop


def learn(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE...", help="Plain text, Markdown or CSV.", show_default=False),
    ] = None,
    chat: Annotated[
        bool, typer.Option("--chat", help="Talk with the small model, and watch it learn.")
    ] = False,
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Teach Lyra the names and words in some files."""
    from lyra_voice.adapters import control
    from lyra_voice.learning import checkpoint
    from lyra_voice.runtime.learning import process, studying

    settings, folder = options.settings(config, overrides), options.state_folder(state_dir)
    locale = options.locale(settings)
    if not files and not chat:
        raise LyraError("Give the files to learn from, or --chat.")
    if texts := studying.texts_of(files or ()):
        with contextlib.suppress(LyraError):
            control.ask(folder, {"command": "status"})
            process.give_way()  # to the Lyra that answered
        with checkpoint.locked(folder, wait=True):
            learned = checkpoint.load(folder, locale)
            studying.catch_up(learned, folder, from_turns=settings.learning.from_turns)
            with _progress(sum(len(text.lines) for text in texts)) as advance:
                result = studying.study_files(learned, folder, texts, advance)
            checkpoint.save(learned, folder)
        print(json.dumps(result) if as_json else _in_words(result, len(learned.lexicon.ranked())))
    if chat:
        _chat(checkpoint.load(folder, locale).loop)


def words(
    remove: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT", help="Unlearn a word or phrase; repeatable.", show_default=False
        ),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="At most so many words.", show_default=False)
    ] = None,
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """List the words and phrases that Lyra has learned, or remove some."""
    from lyra_voice.runtime.learning import learned

    locale = options.locale(options.settings(config, overrides))
    folder = options.state_folder(state_dir)
    for text in remove or ():
        learned.remove(text, folder, locale)
        print(json.dumps({"removed": text}) if as_json else f"Removed: {text}")
    if remove:
        return
    found = learned.listed(folder, locale)
    found["words"] = found["words"][:limit]
    if not any(found.values()):
        print("Lyra has learned nothing yet. Try `lyra learn FILE`.", file=sys.stderr)
    for line in [json.dumps(found)] if as_json else _table(found):
        print(line)


def _in_words(result: dict[str, float], known: int) -> str:
    return (
        "Tokens: {tokens_before} before, {tokens_after} now. Bits a character on held-out text: "
        "{bits_per_char_before:.2f} before, {bits_per_char_after:.2f} now.\n"
        "Words known: {known:,}. `lyra words` lists them."
    ).format(known=known, **result)


def _table(found: dict[str, list[dict[str, Any]]]) -> Iterator[str]:
    rows = [(p, f'"{p["phrase"]}" means "{p["meaning"]}"', p["evidence"]) for p in found["phrases"]]
    for word in found["words"]:
        evidence = [f"read {word['read']}, first in {word['source']}"] * bool(word["read"])
        evidence += [f"heard {word['heard']}"] * bool(word["heard"])
        rows.append((word, word["word"], "; ".join(evidence)))
    for entry, name, why in rows:
        unused = "" if entry["in_use"] else "; not in use"
        yield printable(f"{entry['confidence']:.2f}  {name:24}  {why}{unused}")


@contextlib.contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task("Learning", total=total)
        yield lambda characters: bar.advance(task, characters)
        bar.update(task, completed=total)


def _chat(loop: "Loop") -> None:
    from lyra_voice.learning.passages import Context, lines_of, passages

    print("The small model alone. Nothing here is kept. Ctrl-D ends it.", file=sys.stderr)
    model = loop.model
    for typed in _typed():
        for passage in passages(lines_of(typed), Context.TURN):
            tokens, bits = model.surprisals(passage)
            pieces = (repr(model.tokens.decode([token])) for token in tokens)
            print(" ", *(f"{piece}:{cost:.1f}" for piece, cost in zip(pieces, bits, strict=True)))
            done = loop.read(passage)
            print(
                f"  {bits.sum() / len(passage.text):.2f} bits a character, "
                f"NEW {done.senses.new:.2f}, {done.action}, {len(model.tokens)} tokens"
            )
        reply = model.tokens.decode(model.reply(typed.strip(), loop.random))
        print("model:", printable(reply).strip(), flush=True)


def _typed() -> Iterator[str]:
    while True:
        print("you: " * sys.stdin.isatty(), end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.buffer.readline().decode(errors="replace")):
            return
        if len(line) > LONGEST_TEXT:
            print(f"That is over the limit of {LONGEST_TEXT:,} characters.", file=sys.stderr)
        elif line.strip():
            yield line


COMMANDS: list[Callable[..., None]] = [learn, words]
