"""Does a sentence say that someone is in danger?

Its embedding is compared with those of typical sentences, some of them calls for help. The
embedding mostly gives the subject, so a weight for each word and word pair tells "he's choking"
from "the weeds are choking the roses". `bench/language/emergency_fit.py` fits both, and credits the
data.
"""

import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

from lyra_voice.language.classifiers import addressee
from lyra_voice.language.classifiers.addressee import BUCKETS, Floats
from lyra_voice.text.vocabulary import plain_words, stem

WEIGHTS = files("lyra_voice.locale").joinpath("en", "emergency.npz")
_SHARPNESS = 4.0
_MOST_WORDS = 60


def danger(sentence: str, embed: Callable[[Sequence[str]], Floats]) -> float:
    """The probability that it does."""
    weights = _weights()
    vector = embed([" ".join(addressee.plain_words(sentence))])[0]
    odds = likeness(vector, weights["typical"]) @ weights["by_typical"]
    odds += weights["by_term"][terms(sentence)].sum() + weights["bias"]
    return float(0.5 + 0.5 * np.tanh(odds / 2))


def likeness(vectors: Floats, typical: Floats) -> Floats:
    """A Gaussian kernel, for vectors of unit length."""
    return np.exp(_SHARPNESS * (vectors @ typical.T - 1))


def terms(sentence: str) -> list[int]:
    stems = [stem(word) for word in plain_words(sentence)[:_MOST_WORDS]]
    names = {*stems, *map(" ".join, pairwise(stems))}
    return sorted({zlib.crc32(name.encode()) % BUCKETS for name in names})


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


@cache
def _weights() -> Mapping[str, Floats]:
    with WEIGHTS.open("rb") as file, np.load(file) as stored:
        weights = {name: stored[name].astype(np.float32) for name in stored}
    return weights | {"typical": unit(weights["typical"])}
