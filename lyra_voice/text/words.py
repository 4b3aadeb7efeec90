"""Words that remember how they were written."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Keys = Sequence[str]


class Word(NamedTuple):
    key: str
    """In lower case and one spelling. "What's" makes two words, of which one is not written."""
    written: str
    gap: str
    """What was written between the last word and this one."""
    after_a_hesitation: bool = False

    @property
    def after_a_pause(self) -> bool:
        return any(mark in self.gap for mark in ",.;:?!\N{EM DASH}\N{HORIZONTAL ELLIPSIS}")

    @property
    def opens_a_sentence(self) -> bool:
        return any(mark in self.gap for mark in ".?!;")


class Read(NamedTuple):
    value: float
    end: int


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


def at(keys: Keys, position: int) -> str:
    return keys[position] if 0 <= position < len(keys) else ""


def keys_of(words: Iterable[Word]) -> list[str]:
    return [word.key for word in words]


def skip(keys: Keys, position: int, *optional: str) -> int:
    return position + (at(keys, position) in optional)


def written(words: Sequence[Word]) -> str:
    pieces = (word.gap * (n > 0) + word.written for n, word in enumerate(words))
    return " ".join("".join(pieces).split())
