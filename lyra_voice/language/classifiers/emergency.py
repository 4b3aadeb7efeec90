"""Does a sentence say that someone is in danger?

Its embedding is compared with those of typical sentences, some of them calls for help. The
embedding mostly gives the subject, so a weight for each word and word pair tells "he's choking"
from "the weeds are choking the roses". `bench/language/emergency_fit.py` fits both, and credits the
data.
"""

from itertools import pairwise

import numpy as np

from lyra_voice.language.classifiers.embedding import (
    Floats,
    buckets,
    logistic,
    unit,
    weights_in,
)
from lyra_voice.text.locale import Locale

_SHARPNESS = 4.0
_MOST_WORDS = 60


class Danger:
    def __init__(self, locale: Locale) -> None:
        self._locale, self._weights = locale, weights_in(locale.weights("emergency"))
        self._typical = unit(self._weights["typical"])

    def __call__(self, sentence: str, vector: Floats) -> float:
        """The probability that it does."""
        weights = self._weights
        odds = likeness(vector, self._typical) @ weights["by_typical"] + weights["bias"]
        return logistic(odds + weights["by_term"][terms(sentence, self._locale)].sum())


def likeness(vectors: Floats, typical: Floats) -> Floats:
    """A Gaussian kernel, for vectors of unit length."""
    return np.exp(_SHARPNESS * (vectors @ typical.T - 1))


def terms(sentence: str, locale: Locale) -> list[int]:
    stems = [locale.stem(word) for word in locale.plain_words(sentence)[:_MOST_WORDS]]
    return buckets([*stems, *map(" ".join, pairwise(stems))])
