"""Numbers in words, however they are joined: "quatre-vingt-dix-sept", "dreihundertzwölf".

Unicode's CLDR spells those below a hundred. The language's `multipliers` make up the rest.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from unicode_rbnf import RbnfEngine

from lyra_voice.text.words import Keys, Read, at

_LONGEST = 14  # words


class NumberWords:
    def __init__(self, numbers: Mapping[str, Any], keys_in: Callable[[str], list[str]]) -> None:
        def spelt(kind: str, values: range) -> Iterator[tuple[list[str], int]]:
            return ((keys_in(text), n) for text, n in _spelt(numbers[kind], values))

        cardinals, ordinals = [*spelt("cardinals", range(100))], [*spelt("ordinals", range(1, 32))]
        self._cardinals = {"".join(keys): n for keys, n in cardinals} | numbers["also"]
        self._ordinals = {"".join(keys): n for keys, n in ordinals}
        self._multipliers = sorted(numbers["multipliers"].items(), key=lambda pair: -pair[1])
        self._and, self._in_figures = numbers["and"], re.compile(numbers["ordinal_figures"])
        self.names = {keys[0]: n for keys, n in cardinals if len(keys) == 1} | numbers["also"]
        """Those of one word."""
        pieces = {key for keys, _ in cardinals for key in keys} | {self._and, *numbers["also"]}
        self._made_of_pieces = re.compile(f"(?:{'|'.join(pieces | {*numbers['multipliers']})})+")

    def cardinal(self, keys: Keys, position: int) -> Read | None:
        last = position
        while last < position + _LONGEST and self._made_of_pieces.fullmatch(at(keys, last)):
            last += 1
        for end in range(last, position, -1):
            if (value := self._value("".join(keys[position:end]))) is not None:
                return Read(value, end)
        return None

    def ordinal(self, keys: Keys, position: int) -> Read | None:
        if figures := self._in_figures.fullmatch(at(keys, position)):
            return Read(int(figures[1]), position + 1)
        for end in range(min(position + 3, len(keys)), position, -1):
            if value := self._ordinals.get("".join(keys[position:end])):
                return Read(value, end)
        return None

    def _value(self, letters: str) -> int | None:
        if letters in self._cardinals:
            return int(self._cardinals[letters])
        for word, size in self._multipliers:
            head, found, tail = letters.partition(word)
            if not found:
                continue
            count = self._value(head) if head else 1
            rest = self._value(tail.removeprefix(self._and)) if tail else 0
            if count and rest is not None and rest < size and count < (20 if size == 100 else 1000):
                return int(count * size + rest)
        return None


def _spelt(rule_sets: Iterable[str], values: range) -> Iterator[tuple[str, int]]:
    """Each is named as "fr_BE/spellout-numbering"."""
    for language, name in (each.split("/") for each in rule_sets):
        engine = RbnfEngine.for_language(language)
        yield from ((engine.format_number(n, ruleset_names=[name]).text, n) for n in values)
