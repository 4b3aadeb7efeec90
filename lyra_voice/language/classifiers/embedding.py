"""What the classifiers share: a sentence's vector, hashed terms, and stored weights."""

import re
import zlib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

BUCKETS = 2**16
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_MOST_WORDS = 40


def plain_words(sentence: str) -> list[str]:
    """Case and punctuation are the recogniser's guesses, and typed text may have neither."""
    sentence = sentence.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return _WORD.findall(sentence)[:_MOST_WORDS]


def buckets(terms: Iterable[str]) -> list[int]:
    return sorted({zlib.crc32(term.encode()) % BUCKETS for term in terms})


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)


def logistic(odds: float) -> float:
    return float(0.5 + 0.5 * np.tanh(odds / 2))


@cache
def weights_in(file: Path) -> Mapping[str, Floats]:
    with np.load(file) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
