"""Names the intent of a sentence that no template fits.

A small network reads the sentence's embedding, its words and its word pairs.
`bench/language/understanding_fit.py` fits it, and credits the data.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lyra_voice.language.classifiers.embedding import Floats
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Keys

# Two classes that are no intent.
TALK, UNSUPPORTED = "talk", "unsupported"


class Opinion(NamedTuple):
    meaning: str
    """The likeliest class: an intent, perhaps with a slot, as in the grammar."""
    odds: dict[str, float]
    """The probability of each intent, and of the two other classes."""

    @property
    def intent(self) -> str:
        return self.meaning.split()[0]


def terms(keys: Keys, locale: Locale) -> Iterator[str]:
    marked = ["^", *("0" if locale.numerals.is_numeric(key) else key for key in keys), "$"]
    yield from marked[1:-1]
    yield from map(" ".join, pairwise(marked))


class Classifier:
    def __init__(self, locale: Locale) -> None:
        self._locale = locale
        with np.load(locale.weights("intents")) as stored:
            self._weights = dict(stored)
        vocabulary = self._weights.pop("terms").tobytes().decode().split("\n")
        self._rows = {term: row for row, term in enumerate(vocabulary)}
        self._meanings: list[str] = self._weights.pop("meanings").tolist()

    def __call__(self, keys: Keys, vector: Floats) -> Opinion:
        weights = self._weights
        rows = sorted({self._rows[t] for t in terms(keys, self._locale) if t in self._rows})
        hidden = vector @ weights["embedding"] + weights["hidden_bias"]
        hidden += weights["by_term"][rows].sum(axis=0) * weights["term_scale"]
        scores = np.maximum(hidden, 0) @ weights["output"] + weights["output_bias"]
        shares = np.exp(scores - scores.max())
        odds: dict[str, float] = {}
        for meaning, share in zip(self._meanings, (shares / shares.sum()).tolist(), strict=True):
            odds[meaning.split()[0]] = odds.get(meaning.split()[0], 0) + share
        intent = max(odds, key=odds.__getitem__)
        ranked = (self._meanings[n] for n in np.argsort(-scores))
        return Opinion(next(meaning for meaning in ranked if meaning.split()[0] == intent), odds)


@cache
def classifier(locale: Locale) -> Classifier:
    return Classifier(locale)
