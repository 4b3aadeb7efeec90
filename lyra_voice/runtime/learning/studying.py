"""Feeds the language loop: with files, and with the turns that the history holds."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from lyra_voice.adapters.store.database import FILE, Database
from lyra_voice.core.clock import RealClock
from lyra_voice.core.errors import LyraError
from lyra_voice.core.stored.erasure import text_of
from lyra_voice.core.stored.records import HOUSEHOLD
from lyra_voice.files.text import read_text
from lyra_voice.learning import checkpoint
from lyra_voice.learning.checkpoint import Learned
from lyra_voice.learning.control import aim
from lyra_voice.learning.passages import Context, Passage, lines_of, passages

MOST_BYTES = 10_000_000
_MOST_TURNS = 5000
_HELD_OUT_EVERY, _MOST_HELD_OUT = 10, 300  # lines
_PASSAGES_BETWEEN_SAVES = 250


@dataclass(frozen=True)
class Text:
    source: str
    lines: str
    """One string, since a list of short lines takes many times the memory."""

    def __iter__(self) -> Iterator[str]:
        start = 0
        while (end := self.lines.find("\n", start)) >= 0:
            yield self.lines[start:end]
            start = end + 1


def texts_of(files: Sequence[Path]) -> list[Text]:
    """All are checked before any is learned."""
    texts, size = [], 0
    for file in files:
        text = read_text(file, max_bytes=MOST_BYTES)
        if text.startswith(("%PDF-", "{\\rtf")):
            raise LyraError(f"{file} is not plain text. Save it as text, Markdown or CSV.")
        if (size := size + len(text)) > MOST_BYTES:
            raise LyraError(f"The files are over {MOST_BYTES:,} bytes in all. Give fewer at once.")
        lines = bytearray()
        for line in lines_of(text):
            lines += f"{line}\n".encode()
        if not lines:
            raise LyraError(f"{file} holds no words. Is it the right file?")
        texts.append(Text(file.name, lines.decode()))
    return texts


def study_files(
    learned: Learned, folder: Path, texts: Sequence[Text], advance: Callable[[int], None]
) -> dict[str, float]:
    """Every tenth line is kept from the model, to measure it on. Its words are still learned."""
    count = sum(text.lines.count("\n") for text in texts)
    every = min(max(_HELD_OUT_EVERY, count // _MOST_HELD_OUT), count)

    def lines(*, held_out: bool) -> Iterator[str]:
        for number, line in enumerate(chain(*texts), 1):
            if count == 1:
                cut = line.rfind(" ") + 1
                yield from filter(None, [line[cut:] if held_out else line[:cut].strip()])
            elif (number % every == 0) == held_out:
                yield line

    model, unseen = learned.loop.model, list(passages(lines(held_out=True)))
    tokens, bits = len(model.tokens), model.bits_per_char(unseen)
    for passage in passages(lines(held_out=False)):
        checkpoint.check_not_overtaken(learned, folder)
        learned.loop.read(passage)
        advance(len(passage.text))
    for text in texts:
        for line in text:
            learned.lexicon.read(line, text.source)
    return {
        "tokens_before": tokens,
        "tokens_after": len(model.tokens),
        "bits_per_char_before": round(bits, 3),
        "bits_per_char_after": round(model.bits_per_char(unseen), 3),
    }


def catch_up(learned: Learned, folder: Path, *, from_turns: bool) -> None:
    """Reads what forgetting left, and then the new turns. It saves as it goes."""
    loop, progress, locale = learned.loop, learned.progress, learned.lexicon.locale
    while progress.unstudied:
        loop.read(loop.replay.kept[-progress.unstudied], keep=False)
        progress.unstudied -= 1
        if progress.unstudied % _PASSAGES_BETWEEN_SAVES == 0:
            checkpoint.save(learned, folder)
    if not from_turns or not (folder / FILE).exists():
        return
    with contextlib.closing(Database(folder, only_reading=True)) as database:
        turns = [t for t in database.history.turns(HOUSEHOLD, _MOST_TURNS) if t["heard"]]
        goals = locale.key_words(_to_be_done(database))
    turns = [turn for turn in turns if turn["at_utc"] > progress.turns_from]
    for passage in _passages(turn for turn in turns if turn["at_utc"] <= progress.turns_until):
        loop.replay.add(passage, loop.random)
    if new := [turn for turn in turns if turn["at_utc"] > progress.turns_until]:
        for passage in _passages(new):
            loop.read(passage)
        for turn in new:
            if turn["intent"]:  # a sentence that made no sense may well have been misheard
                learned.lexicon.hear(turn["heard"], aim(locale.key_words(turn["heard"]), goals))
        progress.turns_until = new[-1]["at_utc"]
        checkpoint.save(learned, folder)


def _passages(turns: Iterable[dict[str, Any]]) -> Iterator[Passage]:
    return passages((line for turn in turns for line in lines_of(turn["heard"])), Context.TURN)


def _to_be_done(database: Database) -> str:
    """The words of what is still to be done: timers, reminders and lists."""
    labels = [timer.label for timer in database.timers(RealClock()())]
    lists = [dict(record.fields) for record in database.records(kinds=["list"])]
    return text_of([labels, lists])
