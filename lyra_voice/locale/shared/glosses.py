"""Reads a language's numbers and times by glossing them, phrase by phrase, in English.

"Tous les lundis à sept heures moins le quart" becomes "every monday at quarter to 7". What such
parts mean together is the same in any language, and the English readers already know it.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import hassil
from hassil.sample import sample_expression

from lyra_voice.locale import en
from lyra_voice.locale.loading import tables_of
from lyra_voice.locale.shared.number_words import NumberWords
from lyra_voice.text.spelling import Spelling
from lyra_voice.text.times import Said
from lyra_voice.text.words import Keys, Read, at, keys_of

_ENGLISH = tables_of("en")
_SLOTS = ("n", "nth", "weekday", "month")
_UNKNOWN, _MEANS = "?", ""
_LOOKS_BACK, _LOOKS_AHEAD = 2, 40  # words
_Tree = dict[str, Any]
"""By the next word or slot: the rest of each phrase. Its gloss is under `_MEANS`."""


class _Gloss(NamedTuple):
    words: list[str]
    ends: dict[int, int]
    """By how many of these words: how many of the language's own they stand for."""


class Glosses:
    """A language's `Numerals`."""

    def __init__(self, tables: Mapping[str, Any], spelling: Spelling) -> None:
        self._keys_in: Callable[[str], list[str]] = lambda text: keys_of(spelling.split(text))
        self._numbers, self._times = tables["numbers"], tables["times"]
        self.words = NumberWords(self._numbers, self._keys_in)
        self._trees: dict[str, _Tree] = {"amounts": {}, "times": {}}
        for kind, tree in self._trees.items():
            for template, means in (tables["glosses"]["amounts"] | tables["glosses"][kind]).items():
                self._plant(tree, template, means, tables["glosses"]["rules"])
        self._glossed = lru_cache(512)(self._gloss)
        self.is_numeric = lru_cache(1024)(self._is_numeric)

    def number(self, keys: Keys, position: int) -> Read | None:
        return self._or_as_spelt(self._read(en.number, keys, position), keys, position)

    def quantity(self, keys: Keys, position: int) -> Read | None:
        return self._or_as_spelt(self._read(en.quantity, keys, position), keys, position)

    def ordinal(self, keys: Keys, position: int) -> Read | None:
        return self.words.ordinal(keys, position)

    def length(self, keys: Keys, position: int) -> Read | None:
        return self._read(en.length, keys, position)

    def times(
        self, keys: Keys, position: int, *, bare: bool = False, further: bool = False
    ) -> Iterator[tuple[int, Said]]:
        if not (found := self._around("times", keys, position)):
            return
        words, start, ends = found
        # "Deux heures" is a time of day, but not after "dans".
        is_a_length = at(keys, position - 1) in self._times["before_lengths"]
        is_a_length = is_a_length and self.length(keys, position) is not None
        for end, said in en.times(words, start, bare=bare, further=further):
            if (count := ends.get(end - start)) and not (is_a_length and "hour" in said.parts):
                yield position + count, said

    def weekday_of(self, key: str) -> int | None:
        names: list[str] = self._times["weekdays"]
        return next((n for n, name in enumerate(names) if key in (name, f"{name}s")), None)

    def _is_numeric(self, key: str) -> bool:
        if key in self._numbers["articles"]:
            return False
        is_a_word = key in self._numbers["fractions"] or self.words.cardinal([key], 0) is not None
        return key[-1:].isdigit() or is_a_word

    def _is_an_article(self, keys: Keys, position: int) -> bool:
        """As the "un" of "un minuteur" is, but not that of "un plus deux"."""
        after = at(keys, position + 1)
        is_counted = not after[:1].isalnum() or after in self._numbers["after_one"]
        return at(keys, position) in self._numbers["articles"] and not is_counted

    def _or_as_spelt(self, read: Read | None, keys: Keys, position: int) -> Read | None:
        """The "un" that ends "mille un", or stands alone, has been glossed as an article."""
        spelt = self.words.cardinal(keys, position)
        is_longer = spelt and (spelt.end > read.end if read else len(keys) == 1)
        return spelt if is_longer else read

    def _read(
        self, read: Callable[[Keys, int], Read | None], keys: Keys, position: int
    ) -> Read | None:
        if not (found := self._around("amounts", keys, position)):
            return None
        words, start, ends = found
        if (value := read(words, start)) and (count := ends.get(value.end - start)):
            return Read(value.value, position + count)
        # The 7 of "7 heures 30" is a number, though it ends within a phrase.
        first = value and self._figure(keys, position)
        return Read(value.value, first[0]) if value and first and value.end == start + 1 else None

    def _around(
        self, kind: str, keys: Keys, position: int
    ) -> tuple[list[str], int, dict[int, int]] | None:
        """The gloss of what starts here, after that of the words before it, and where it starts."""
        gloss = self._glossed(kind, tuple(keys[position : position + _LOOKS_AHEAD]))
        if not gloss.ends:
            return None
        before: list[str] = []
        for key in keys[max(position - _LOOKS_BACK, 0) : position]:
            is_an_article = key in self._numbers["articles"]
            before += ["a"] if is_an_article else self._glossed(kind, (key,)).words
        return before + gloss.words, len(before), gloss.ends

    def _gloss(self, kind: str, keys: tuple[str, ...]) -> _Gloss:
        """Up to the first word that has none. Each time, the longest phrase is taken."""
        gloss, position = _Gloss([], {}), 0
        while position < len(keys):
            phrases = self._phrases(self._trees[kind], keys, position, ())
            found = max(phrases, key=lambda phrase: phrase[0], default=None)
            position, means = found or self._figure(keys, position) or (0, _UNKNOWN)
            gloss.words.extend(means.split())
            if means == _UNKNOWN:
                break
            gloss.ends[len(gloss.words)] = position
        return gloss

    def _phrases(
        self, tree: _Tree, keys: Keys, position: int, filled: tuple[str, ...]
    ) -> Iterator[tuple[int, str]]:
        """Those that spell a word out come before those with a slot for it."""
        if _MEANS in tree:
            yield position, tree[_MEANS].format(*filled)
        if position >= len(keys):
            return
        figure = self._figure(keys, position)
        end, key = figure or (position + 1, keys[position])
        if keys[position] in tree:
            yield from self._phrases(tree[keys[position]], keys, position + 1, filled)
        if key != keys[position] and key in tree:
            yield from self._phrases(tree[key], keys, end, filled)
        for slot in _SLOTS:
            if (rest := tree.get(f"{{{slot}}}")) and (found := self._slot(slot, keys, position)):
                yield from self._phrases(rest, keys, found[0], (*filled, found[1]))

    def _slot(self, slot: str, keys: Keys, position: int) -> tuple[int, str] | None:
        if slot == "n":
            return self._figure(keys, position)
        if slot == "nth":
            nth = self.ordinal(keys, position)
            return nth and (nth.end, f"{nth.value}th")
        if slot == "month":
            month = self._times["months"].get(keys[position])
            return month and (position + 1, _ENGLISH["wording"]["months"][month - 1].lower())
        day = self.weekday_of(keys[position])
        return None if day is None else (position + 1, _ENGLISH["times"]["weekdays"][day])

    def _figure(self, keys: Keys, position: int) -> tuple[int, str] | None:
        key = at(keys, position)
        if key[:1].isdecimal() and key[-1].isdecimal():
            return position + 1, key
        read = self.words.cardinal(keys, position)
        if read and read.end == position + 1 and self._is_an_article(keys, position):
            return None
        return read and (read.end, str(read.value))

    def _plant(self, tree: _Tree, template: str, means: str, rules: Mapping[str, str]) -> None:
        parsed = {name: hassil.parse_sentence(rule) for name, rule in rules.items()}
        sentence = hassil.parse_sentence(template).expression
        for phrase in sample_expression(sentence, expansion_rules=parsed, expand_lists=False):
            branch = tree
            for part in phrase.split():
                for key in (
                    [part] if part[0] == "{" or not part[0].isalnum() else self._keys_in(part)
                ):
                    branch = branch.setdefault(key, {})
            branch[_MEANS] = means
