"""One hidden layer, over a vector from the encoder and a bag of terms.

`bench/language/understanding_fit.py` fits the two that there are, and credits the data.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from lyra_voice.language.classifiers.embedding import Floats


class Network:
    def __init__(self, file: Path) -> None:
        with np.load(file) as stored:
            self._weights = dict(stored)
        terms = self._weights.pop("terms").tobytes().decode().split("\n")
        self._rows = {term: row for row, term in enumerate(terms)}
        self._by_vector = self._weights.pop("by_vector").astype(np.float32)
        self.classes: list[str] = self._weights.pop("classes").tolist()
        self.known = frozenset(self._weights.pop("known").tolist())
        """The intents that there were when it was fitted."""

    def __call__(self, vectors: Floats, bags: Sequence[Iterable[str]]) -> Floats:
        """For each vector and its terms, the probability of each class."""
        weights, hidden = self._weights, vectors @ self._by_vector
        for row, terms in zip(hidden, bags, strict=True):
            known = sorted({self._rows[term] for term in terms if term in self._rows})
            row += weights["by_term"][known].sum(axis=0) * weights["term_scale"]
        scores = np.maximum(hidden + weights["bias"], 0) @ weights["output"] + weights["offset"]
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)


network_in = cache(Network)
