"""Splits text into words that remember how they were written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lyra_voice.locale.data import english

_LETTERS = r"[^\W\d_¼½¾²³]+"
_WORD = re.compile(
    r"[ap]\. ?m\b\.?"
    r"|\d{1,2}(?:st|nd|rd|th)\b"
    r"|\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?"
    r"|\d+(?:[:.]\d+)?|(?<![\w.])\.\d+"
    rf"|{_LETTERS}(?:['\u2019]{_LETTERS})?"
    r"|(?<![^\W\d])-(?=\.?\d)|(?<=[\d)] )-(?= )"
    r"|\((?=[\d(-])|(?<=[\d)])\)"
    r"|\*\*|[+*/^%°&=$£€¼½¾²³√÷\u00d7\u2212]",
    re.IGNORECASE,
)
_SPELLINGS: dict[str, str] = english()["spellings"]

Keys = Sequence[str]


class Word(NamedTuple):
    key: str
    """In lower case and one spelling. "What's" makes two words, of which one is not written."""
    written: str
    gap: str
    """What was written between the last word and this one."""

    @property
    def after_a_pause(self) -> bool:
        return any(mark in self.gap for mark in ",.;:?!\N{EM DASH}\N{HORIZONTAL ELLIPSIS}")

    @property
    def opens_a_sentence(self) -> bool:
        return any(mark in self.gap for mark in ".?!;")


class Phrases:
    """A list of words and phrases, to be looked for at a place in a sentence."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[list[str]]] = {}
        for phrase in sorted((phrase.split() for phrase in phrases), key=len, reverse=True):
            self._by_first_word.setdefault(phrase[0], []).append(phrase)

    def ends(self, keys: Keys, start: int) -> Iterator[int]:
        """Where each phrase that begins at `start` ends, the longest first."""
        for phrase in self._by_first_word.get(at(keys, start), ()):
            if list(keys[start : start + len(phrase)]) == phrase:
                yield start + len(phrase)

    def skip(self, keys: Keys, start: int) -> int:
        return next(self.ends(keys, start), start)

    def skip_all(self, keys: Keys, start: int) -> int:
        while (end := self.skip(keys, start)) > start:
            start = end
        return start

    def occur_in(self, keys: Keys) -> bool:
        return any(self.skip(keys, start) > start for start in range(len(keys)))


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(english()["words"][name])


@cache
def phrases(name: str) -> Phrases:
    return Phrases(listed(name))


def at(keys: Keys, position: int) -> str:
    return keys[position] if 0 <= position < len(keys) else ""


def keys_of(words: Iterable[Word]) -> list[str]:
    return [word.key for word in words]


def split(text: str) -> list[Word]:
    words, end = [], 0
    for found in _WORD.finditer(text):
        key = found[0].lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace(",", "")
        first, *others = _SPELLINGS.get(key, key).split()
        words.append(Word(first, found[0], text[end : found.start()]))
        words += [Word(other, "", "") for other in others]
        end = found.end()
    return words


def written(words: Sequence[Word]) -> str:
    pieces = (word.gap * (n > 0) + word.written for n, word in enumerate(words))
    return " ".join("".join(pieces).split())


def fluent(words: Iterable[Word]) -> list[Word]:
    """Without "um". A "just" or a repeated word is hidden from the grammar, but stays written."""
    kept: list[Word] = []
    hidden = ""
    for word in words:
        if word.key in listed("hesitations"):
            continue
        if word.key in listed("padding"):
            hidden += word.gap + word.written
        elif kept and word.key == kept[-1].key and word.key.isalpha() and _stammered(word.key):
            kept[-1] = kept[-1]._replace(written=kept[-1].written + word.gap + word.written)
        else:
            kept.append(word._replace(gap=hidden + word.gap) if hidden else word)
            hidden = ""
    return kept


def _stammered(key: str) -> bool:
    return key not in english()["numbers"]["names"] and key not in listed("doubled")
