"""Was a sentence said to an assistant or to a person, by its wording alone?

A small network on the sentence's embedding, beside a weight for each of its words and word pairs.
`bench/judgement/fit.py` fits both, and credits the data.
"""

import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

BUCKETS = 2**16
WEIGHTS = files("lyra_voice.locale").joinpath("en", "addressee.npz")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_MOST_WORDS = 40


def directed(sentence: str, embed: Callable[[Sequence[str]], Floats]) -> float:
    """The probability that it was said to an assistant, where either is as likely."""
    words, weights = plain_words(sentence), _weights()
    hidden = np.maximum(embed([" ".join(words)])[0] @ weights["hidden"] + weights["offsets"], 0)
    odds = hidden @ weights["output"] + weights["words"][features(words)].sum() + weights["bias"]
    return float(0.5 + 0.5 * np.tanh(odds / 2))


def plain_words(sentence: str) -> list[str]:
    """Case and punctuation are the recogniser's guesses, and typed text may have neither."""
    sentence = sentence.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return _WORD.findall(sentence)[:_MOST_WORDS]


def features(words: Sequence[str]) -> list[int]:
    marked = ["^", *("0" if word.isdigit() else word for word in words), "$"]
    length = f"#{min(len(words), 12 + len(words) // 4)}"
    names = {*marked, *map(" ".join, pairwise(marked)), " ".join(marked[:3]), length}
    return sorted({zlib.crc32(name.encode()) % BUCKETS for name in names})


@cache
def _weights() -> Mapping[str, Floats]:
    with WEIGHTS.open("rb") as file, np.load(file) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
