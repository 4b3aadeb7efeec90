"""Was a sentence said to an assistant or to a person, by its wording alone?

A small network on the sentence's embedding, beside a weight for each of its words and word pairs.
`bench/judgement/fit.py` fits both, and credits the data.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from lyra_voice.language.classifiers.embedding import (
    Floats,
    buckets,
    logistic,
    plain_words,
    weights_in,
)
from lyra_voice.text.locale import Locale


class Addressee:
    def __init__(self, locale: Locale) -> None:
        self._weights = weights_in(locale.weights("addressee"))

    def __call__(self, sentence: str, vector: Floats) -> float:
        """The probability that it was said to an assistant, where either is as likely."""
        weights = self._weights
        hidden = np.maximum(vector @ weights["hidden"] + weights["offsets"], 0)
        by_words = weights["words"][features(plain_words(sentence))].sum()
        return logistic(hidden @ weights["output"] + by_words + weights["bias"])


def features(words: Sequence[str]) -> list[int]:
    marked = ["^", *("0" if word.isdigit() else word for word in words), "$"]
    length = f"#{min(len(words), 12 + len(words) // 4)}"
    return buckets([*marked, *map(" ".join, pairwise(marked)), " ".join(marked[:3]), length])
