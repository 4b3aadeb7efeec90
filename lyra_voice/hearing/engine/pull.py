"""How far a hypothesis is favoured, beyond what the sound says, for being what Lyra expects.

Each word is evidence for or against a request: how often it follows the two before it in the
sentences that can be said, over how common it is in any talk. A sentence that adds up to a request
gains, and one that does not is left alone. The household's words gain wherever they stand.

No word gains more than a few nats, so what was clearly said wins. All numbers are one word here,
so that no value is favoured over another, and so is whatever fills a free slot.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, KeysView
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from lyra_voice.core.sayable import FREE, NUMBER, Context, Sayable

_PARTS = re.compile(r"\w*'|\w+|[^\w']")
_WORD = re.compile(r"[\w']+")
_SHARES = (0.6, 0.35, 0.05)  # of two words before, one and none
_UNLISTED = 0.1  # of a request's words, those that no sentence foresaw
_UNSEEN_COUNT = 4
# In nats, set by trial.
_WEIGHT, _MOST, _NO_REQUEST = 0.45, 3.5, 1.2
_NAME_FIRST, _NAME, _HOUSEHOLD, _AT_HAND, _LEARNED, _SUSPECTED = 6.5, 5.0, 3.0, 2.5, 1.5, 13.0

History = tuple[str, ...]
Favoured = dict[tuple[str, str], tuple[float, float]]
"""By the word before ("" for any) and some letters: their gain as a beginning, and as a word."""

_START: History = ("^", "^")


class Progress(NamedTuple):
    """How far a hypothesis has got."""

    words: tuple[str, ...] = ()
    meant: tuple[str, ...] = ()
    """The same for all ways to write them, such as "ten" and "10"."""
    history: History = _START
    fit: float = 0.0
    """The evidence that it is a request."""
    favour: float = 0.0
    letters: str = ""
    """Of the word that is under way."""
    share: float = 1.0
    """How much of its gain that word may have."""


class Trigrams:
    def __init__(self, sentences: Iterable[Iterable[str]]) -> None:
        counts: dict[History, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            history = _START
            for word in sentence:
                if word != history[1]:
                    for before in (history, history[1:], ()):
                        counts[before][word] += 1
                    history = (history[1], word)
        self._next = {
            before: {word: count / total for word, count in after.items()}
            for before, after in counts.items()
            if (total := after.total())
        }
        self.words = self._next.get((), {}).keys()

    def chance(self, history: History, word: str) -> float:
        contexts = zip(_SHARES, (history, history[1:], ()), strict=True)
        return sum(share * self._next.get(before, {}).get(word, 0) for share, before in contexts)

    def followers(self, history: History) -> KeysView[str]:
        return self._next.get(history[1:], {}).keys()

    def freedom(self, history: History) -> float:
        """The chance that any word at all may come next."""
        return 1.0 if history[1] == FREE else self._next.get(history, {}).get(FREE, 0.0)

    def after(self, history: History, word: str) -> History:
        expected, usual = self._next.get(history, {}), self._next.get(history[1:], {})
        fills_a_slot = FREE in expected or (history[1] == FREE and word not in usual)
        if word not in expected and (fills_a_slot or word not in self.words):
            word = FREE
        return history if word == history[1] else (history[1], word)


class Expectations:
    """What can always be said, in the form that a search needs."""

    def __init__(self, sayable: Sayable, name_begins: str = "") -> None:
        """`name_begins` has the letters of the name's first token, which bears all its rarity."""
        self._spellings, self._numbers = sayable.spellings, sayable.numbers
        self.folded = sayable.folded
        self.name = tuple(self._words(sayable.name))
        self._directions = sayable.directions
        self.requests = self._trigrams(sayable.sentences)
        self.answers = {kind: self._trigrams(some) for kind, some in sayable.answers.items()}
        self.favoured = [
            self._naming(_NAME),
            self._naming(_NAME_FIRST, after=_START[-1]),
            {(_START[-1], name_begins): (_NAME_FIRST, 0.0)},
            self.favouring(sayable.words, _HOUSEHOLD),
        ]
        self.favouring_many = lru_cache(maxsize=2)(self.favouring)
        """For the home's names and for titles, which seldom change."""
        self._counts: Counter[str] = Counter()
        for word, count in sayable.word_counts.items():
            self._counts.update(dict.fromkeys(self.keys(word), count))
        self._total = self._counts.total() + _UNSEEN_COUNT
        self.by_beginning: dict[str, set[str]] = defaultdict(set)
        known = set(self.requests.words).union(*(each.words for each in self.answers.values()))
        for word in known | self._numbers.keys():
            for size in range(1, len(word)):
                self.by_beginning[word[:size]].add(NUMBER if word in self._numbers else word)
        self.most_telling = {
            letters: max(sorted(words), key=self._telling)
            for letters, words in self.by_beginning.items()
        }
        """For some letters, the word that would gain most where none of them is expected."""

    def _trigrams(self, sentences: Iterable[str]) -> Trigrams:
        @cache
        def keyed(text: str) -> list[str]:
            return [key for word in self._words(text) for key in self.keys(word)] or [text]

        return Trigrams([key for text in each.split() for key in keyed(text)] for each in sentences)

    def _naming(self, gain: float, after: str = "") -> Favoured:
        """The "the" of "The Doctor" keeps no gain, or it would creep into every request."""
        favoured = self.favouring([" ".join(self.name)], gain, after)
        if self.name[1:] and self.keys(self.name[0])[0] in self.requests.words:
            favoured[after, self.name[0]] = gain, 0.0
        return favoured

    def _telling(self, word: str) -> float:
        return self.requests.chance(("", ""), word) / self.commonness(word)

    def keys(self, word: str) -> list[str]:
        """As the sentences have it."""
        meant = self.meant(word)
        return [NUMBER] if meant[0].isdigit() else meant.split()

    def meant(self, word: str) -> str:
        word = self.folded(word) or word
        return str(self._numbers.get(word, self._spellings.get(word, word)))

    def is_elided(self, letters: str) -> bool:
        """As is the French "l'", which is a word although no space follows it."""
        return letters.endswith("'") and letters in self._spellings

    def favouring(self, phrases: Iterable[str], gain: float, after: str = "") -> Favoured:
        favoured: Favoured = {}
        for phrase in phrases:
            for before, word in pairwise([after, *self._words(phrase)]):
                for size in range(1, len(word) + 1):
                    begun, whole = favoured.get((before, word[:size]), (0.0, 0.0))
                    begun = max(begun, gain * math.sqrt(size / len(word)))
                    favoured[before, word[:size]] = begun, gain if size == len(word) else whole
        return favoured

    def _words(self, phrase: str) -> list[str]:
        parts = _PARTS.findall(phrase.lower())
        return _WORD.findall("".join(part + " " * self.is_elided(part) for part in parts))

    def is_a_value(self, word: str) -> bool:
        """A scene called "Lights off" or a "Lamp 2" must not decide what was asked for."""
        return word not in self.name and self.keys(word)[0] in (NUMBER, *self._directions)

    def commonness(self, key: str) -> float:
        return max(self._counts[key], _UNSEEN_COUNT) / self._total


class Pull:
    """For one search: it remembers its sums, and what was said must not linger."""

    def __init__(self, expected: Expectations, context: Context, suspected: Iterable[str]) -> None:
        """`suspected` are words that the first transcript sounded like."""
        self._expected, answers = expected, expected.answers.get(context.awaited)
        self._models = [expected.requests, *([answers] if answers else [])]
        self._favoured = [
            *expected.favoured,
            expected.favouring_many(context.home, _HOUSEHOLD),
            expected.favouring(context.urged, _NAME),
            expected.favouring(context.words, _AT_HAND),
            expected.favouring(context.learned, _LEARNED),
            expected.favouring(suspected, _SUSPECTED),
        ]
        self._cues = context.title_cues
        self._titles = expected.favouring_many(context.titles, _AT_HAND)
        self._hopes: dict[tuple[History, str], float] = {}

    def advanced(self, progress: Progress, text: str, share: float = 1.0) -> Progress:
        """A word that begins in `text` gets only `share` of its gain."""
        for part in _PARTS.findall(text.lower()):
            if _WORD.match(part):
                own = progress.share if progress.letters else share
                progress = progress._replace(letters=progress.letters + part, share=own)
                if self._expected.is_elided(progress.letters):
                    progress = self._closed(progress)
            elif progress.letters:
                progress = self._closed(progress)
        return progress

    def gain(self, progress: Progress) -> float:
        """So far, with the most that the word under way may bring."""
        fit, favour = progress.fit, progress.favour
        if progress.letters:
            hope = self._hope(progress.history, progress.letters)
            fit += min(hope, progress.share * hope)
            favour += progress.share * self._favour(progress, whole=False)
        return favour + max(fit - _NO_REQUEST, 0) + math.log1p(math.exp(-abs(fit - _NO_REQUEST)))

    def _hope(self, history: History, letters: str) -> float:
        if (history, letters) not in self._hopes:
            keys = {self._expected.keys(letters)[0]}
            if begun := self._expected.by_beginning.get(bare := self._expected.folded(letters)):
                keys.add(self._expected.most_telling[bare])
                keys.update(*(model.followers(history) & begun for model in self._models))
            self._hopes[history, letters] = max(self._fit(history, key) for key in keys)
        return self._hopes[history, letters]

    def _closed(self, progress: Progress) -> Progress:
        word, history, fit = progress.letters, progress.history, 0.0
        for key in self._expected.keys(word):
            fit += self._fit(history, key)
            history = self._expected.requests.after(history, key)
        if favour := self._favour(progress, whole=True):
            fit = max(fit, 0)
        words = (*progress.words, word)
        if words[-len(self._expected.name) :] == self._expected.name:
            history = _START
        before = "".join(progress.words[-1:])
        loops = word == before or (before, word) in pairwise(progress.words)
        share = 0.0 if loops else progress.share
        fit, favour = progress.fit + min(fit, share * fit), progress.favour + share * favour
        meant = (*progress.meant, self._expected.meant(word))
        return Progress(words, meant, history, fit, favour)

    def _fit(self, history: History, key: str) -> float:
        if key == history[1] == NUMBER:
            return 0.0
        chance = max(model.chance(history, key) for model in self._models)
        ratio = chance / self._expected.commonness(key) + self._expected.requests.freedom(history)
        return min(_WEIGHT * math.log(_UNLISTED + (1 - _UNLISTED) * ratio), _MOST)

    def _favour(self, progress: Progress, *, whole: bool) -> float:
        letters = progress.letters.removesuffix("'s")
        if not letters or (whole and self._expected.is_a_value(letters)):
            return 0.0
        keys = [(before, letters) for before in ("", *(progress.words or _START)[-1:])]
        tables = self._favoured + [self._titles] * (not self._cues.isdisjoint(progress.words))
        found = (table[key][whole] for table in tables for key in keys if key in table)
        return max(found, default=0.0)
