"""What the loop reads, a passage at a time, and the buffer that it rehearses from."""

import html
import html.entities
import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

import numpy as np

_PASSAGE = 400  # characters
_LONGEST_LINE = 300
_LIST_ENTRY = 40
_KEPT = 1000  # passages
_NOT_WORDS = re.compile(
    r"\]\([^()\s]{0,500}\)"  # a Markdown link's target
    r"|\b(?:https?://|www\.)[^\s,;]+|(?<![\w.+-])[\w.+-]+@[\w.-]+"
    r"|<[^<>]{0,200}>|^sep=.$|^\s*(?:[-+>]|\d+[.)])\s|\[[ x]\]"
    r'|[#*_`~\[\]"\u201c\u201d\ufeff\ufffd\x00-\x08\x0b-\x1f\x7f-\x9f]|-{3,}|={3,}'
)
_ENTITY = re.compile(r"&(\w{2,32};|#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};)")
_CELL_END = re.compile(r" ?(?:[;|\t]|,(?!\d))[,;|\t ]*")


class Context(IntEnum):
    PROSE = 0
    LIST = 1
    TURN = 2


class Passage(NamedTuple):
    text: str
    """Lines, each with a space before it so that its first word is like any other."""
    context: int


def lines_of(text: str) -> Iterator[str]:
    """The words of plain text, Markdown or CSV, without markup, addresses and empty cells."""
    for raw in re.finditer(r"[^\n]+", text):
        line = unicodedata.normalize("NFC", _ENTITY.sub(_character, raw[0])).replace("\u2019", "'")
        line = _CELL_END.sub(", ", _NOT_WORDS.sub(" ", line))
        line = " ".join(line.split()).replace(" ,", ",").strip(", ")
        if any(map(str.isalpha, line)):
            yield from _wrapped(line)


def passages(lines: Iterable[str], context: Context | None = None) -> Iterator[Passage]:
    def passage(text: str) -> Passage:
        is_list = len(text) < _LIST_ENTRY * text.count("\n")
        return Passage(text, context or (Context.LIST if is_list else Context.PROSE))

    text = ""
    for line in lines:
        text += f" {line}\n"
        if len(text) >= _PASSAGE:
            yield passage(text)
            text = ""
    if text:
        yield passage(text)


class Replay:
    """An even sample of the files that were read, and the turns that the history still holds."""

    def __init__(self, kept: Iterable[Passage] = (), offered: int = 0) -> None:
        self.kept = list(kept)
        self.offered = offered
        self.turns: list[Passage] = []
        """Never saved, so that a turn is on disk no longer than the history allows."""

    def add(self, passage: Passage, random: np.random.Generator) -> None:
        if passage.context == Context.TURN:
            self.turns = [*self.turns[1 - _KEPT :], passage]
            return
        self.offered += 1
        if len(self.kept) < _KEPT:
            self.kept.append(passage)
        elif (place := random.integers(self.offered)) < _KEPT:
            self.kept[place] = passage

    def sample(self, random: np.random.Generator) -> Passage | None:
        """Turns get their share however much else was read."""
        wants_turn = random.random() < min(len(self.turns) / 20, 0.5)
        among = self.turns if wants_turn or not self.kept else self.kept
        return among[random.integers(len(among))] if among else None


def _character(entity: re.Match[str]) -> str:
    """Only a whole name counts: `html.unescape` finds "&reg" in "Tom&regina"."""
    if entity[1].startswith("#"):
        return html.unescape(entity[0])
    return html.entities.html5.get(entity[1], entity[0])


def _wrapped(line: str) -> Iterator[str]:
    start = 0
    while len(line) - start > _LONGEST_LINE:
        end = line.rfind(" ", start + 1, start + _LONGEST_LINE)
        end = end if end > 0 else start + _LONGEST_LINE
        yield line[start:end].strip()
        start = end
    yield line[start:].strip()
