"""A language, as the rest of Lyra sees it: its tables, and what is done to words by them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from lyra_voice.text import written
from lyra_voice.text.spelling import Spelling, straight
from lyra_voice.text.times import Said
from lyra_voice.text.words import Keys, Phrases, Read, Word, keys_of
from lyra_voice.text.words import written as as_written

LONGEST_REQUEST = 1000
"""Characters. A longer text is neither searched to its end nor passed on to a service."""


class Numerals(Protocol):
    """What a language's package offers. Each reader takes what starts at `position`."""

    def is_numeric(self, key: str) -> bool: ...

    def number(self, keys: Keys, position: int) -> Read | None: ...

    def quantity(self, keys: Keys, position: int) -> Read | None:
        """A number that may have a sign or a fraction."""

    def ordinal(self, keys: Keys, position: int) -> Read | None: ...

    def length(self, keys: Keys, position: int) -> Read | None:
        """Of time, in seconds."""

    def times(
        self, keys: Keys, position: int, *, bare: bool = False, further: bool = False
    ) -> Iterator[tuple[int, Said]]:
        """Each reading of a time or a day, and its end. With `bare`, a number alone is one.

        With `further`, so is what only adds to one: "until Friday", "the day before".
        """

    def weekday_of(self, key: str) -> int | None: ...


class Pronunciation(Protocol):
    """What a language's module `speech` offers."""

    def speakable(self, words: Sequence[str]) -> list[str]:
        """What to pronounce for each written word."""

    def stop_is_its_own(self, word: written.Word) -> bool:
        """Whether a full stop after it marks an abbreviation, and the sentence goes on."""


class Locale:
    """There is one for each language, so what is worked out from it can be cached by it."""

    def __init__(
        self,
        code: str,
        folder: Path,
        tables: Mapping[str, Any],
        numerals: Numerals,
        speech: Pronunciation,
    ) -> None:
        self.code, self.folder, self.tables = code, folder, tables
        self.numerals, self.speech = numerals, speech
        self.embedder: str = tables["language"]["embedder"]
        self.spelling = Spelling(tables)
        self._fitted = {n for n in tables["language"]["classifiers"] if self.weights(n).exists()}
        self._listed = {name: frozenset(words) for name, words in tables["words"].items()}
        self._phrases = {name: Phrases(words) for name, words in tables["words"].items()}
        self._grammar = grammar = self.vocabulary("grammar")
        self._plurals = [(re.compile(ending), instead) for ending, instead in grammar["plurals"]]
        self._tenses = [(re.compile(ending), instead) for ending, instead in grammar["tenses"]]
        self._small_words = frozenset(grammar["small_words"].split())
        self._same = {word: group.split()[0] for group in grammar["same"] for word in group.split()}
        persons = "|".join(grammar["persons"])
        self._person = re.compile(rf"(?<![\w'@./-])({persons})(?:(?<=')|(?![\w'@/-]|\.\w))")
        self._agreeing = [(re.compile(old), new) for old, new in grammar["agreeing"]]

    def __repr__(self) -> str:
        return f"Locale({self.code!r})"

    def __deepcopy__(self, _: object) -> "Locale":
        return self

    def __getitem__(self, table: str) -> Any:
        return self.tables[table]

    def vocabulary(self, subject: str) -> dict[str, Any]:
        words: dict[str, Any] = self.tables["vocabulary"][subject]
        return words

    def listed(self, name: str) -> frozenset[str]:
        """A list of the table `words`."""
        return self._listed[name]

    def phrases(self, name: str) -> Phrases:
        """The same list, to be looked for in a sentence."""
        return self._phrases[name]

    def weights(self, classifier: str) -> Path:
        return self.folder / str(self.tables["language"]["classifiers"][classifier])

    def is_fitted(self, classifier: str) -> bool:
        """A language works from its templates alone until its classifiers have been fitted."""
        return classifier in self._fitted

    def has_cue(self, name: str, text: str) -> bool:
        """Whether it holds a turn of phrase that makes a request risky, or a sentence untrue."""
        plain = straight(" ".join(text.split()))[:LONGEST_REQUEST]
        return bool(re.search(self.vocabulary("cues")[name], plain, re.IGNORECASE | re.VERBOSE))

    def split(self, text: str) -> list[Word]:
        return self.spelling.split(text)

    def name(self, words: Sequence[Word]) -> str:
        """A name as it is stored and said. Without its accents it would be said wrongly."""
        return as_written(words) if self.spelling.folds else " ".join(keys_of(words))

    def fluent(self, words: Iterable[Word]) -> list[Word]:
        """Without "um". A "just" or a repeated word is hidden from the grammar, but kept."""
        kept: list[Word] = []
        hidden, hesitated = "", False
        for word in words:
            if word.key in self.listed("hesitations"):
                hesitated = True
                continue
            if self.is_padding(word.key, kept[-1].key if kept else ""):
                hidden += word.gap + word.written
            elif kept and word.key == kept[-1].key and self._may_be_stammered(word.key):
                kept[-1] = kept[-1]._replace(written=kept[-1].written + word.gap + word.written)
            else:
                kept.append(word._replace(gap=hidden + word.gap, after_a_hesitation=hesitated))
                hidden, hesitated = "", False
        return kept

    def length_after(self, marker: str, keys: Keys, position: int) -> Read | None:
        """The length that follows the word at `position`, if that word fits the pattern."""
        is_marked = re.fullmatch(marker, keys[position])
        return self.numerals.length(keys, position + 1) if is_marked else None

    def is_padding(self, key: str, before: str) -> bool:
        """German's "mal" is, in "stell mal", but not in "drei mal vier"."""
        if key not in self.listed("padding"):
            return False
        if not (after := self.tables.get("meant_after", {}).get(key)):
            return True
        return ("0" if self.numerals.is_numeric(before) else before) not in after

    def plain_words(self, text: str) -> list[str]:
        """In lower case, without accents, punctuation or a possessive's ending."""
        return self.spelling.plain_words(text)

    def singular(self, word: str) -> str:
        """The same for a noun and its plural, though not always a word."""
        return _rewritten(self._grammar["irregular"].get(word, word), self._plurals)

    def stem(self, word: str) -> str:
        """The same for all forms of a word, and for its everyday synonyms."""
        return _rewritten(self.singular(self._same.get(word, word)), self._tenses)

    def key_words(self, text: str) -> dict[str, str]:
        """The words that carry the meaning, by their stems."""
        words = self.plain_words(text)
        return {self.stem(word): word for word in words if word not in self._small_words}

    def said_back(self, text: str) -> str:
        """A person's sentence as Lyra would say it to them: "my" becomes "your"."""
        persons = self._grammar["persons"]
        turned = self._person.sub(lambda found: persons[found[0]], straight(text).rstrip(".!? "))
        first, space, rest = _rewritten(turned, self._agreeing).partition(" ")
        is_common = first.istitle() and first.lower() in self._grammar["openers"]
        return (first.lower() if is_common else first) + space + rest

    def figures(self, number: str) -> str:
        """A number that Python has formatted, with this language's marks in it."""
        marks = self.tables["wording"]["marks"]
        return re.sub("[,.]", lambda mark: str(marks[mark[0]]), number)

    def _may_be_stammered(self, key: str) -> bool:
        is_a_number = key in self.tables["numbers"]["names"]
        return key.isalpha() and not is_a_number and key not in self.listed("doubled")


def _rewritten(word: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    for ending, instead in rules:
        word = ending.sub(instead, word)
    return word
