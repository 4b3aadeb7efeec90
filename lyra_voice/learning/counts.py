"""Running statistics of the token stream, in tables of a fixed size."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lyra_voice.learning.tokens import BYTES, CAPACITY

_MEMORY = 40_000  # tokens, after which a count has faded to 1/e
_UNSEEN = 0.02  # the count of a byte that has not occurred


class Counts:
    def __init__(self) -> None:
        self.tokens = np.zeros(CAPACITY, np.float32)
        self.pairs = np.zeros((CAPACITY, CAPACITY), np.uint8)

    def add(self, tokens: Sequence[int]) -> None:
        self.tokens *= np.float32(math.exp(-len(tokens) / _MEMORY))
        self.tokens += np.bincount(tokens, minlength=CAPACITY)
        places, times = np.unique(_places(tokens), return_counts=True)
        flat = self.pairs.reshape(-1)
        flat[places] = np.minimum(flat[places] + times, 255)

    def unseen(self, tokens: Sequence[int]) -> float:
        """The share of the pairs that have never occurred."""
        return float(np.mean(self.pairs.reshape(-1)[_places(tokens)] == 0)) if tokens[1:] else 0.0

    def log_prior(self, size: int) -> NDArray[np.float32]:
        counts = self.tokens[:size] + np.float32(1e-6)
        counts[:BYTES] += _UNSEEN
        counts /= counts.sum()
        return np.asarray(np.log(counts), np.float32)

    def entropy(self) -> float:
        """In bits a token."""
        log_prior = self.log_prior(CAPACITY)
        return float(-np.exp(log_prior) @ log_prior / math.log(2))

    def mutual_information(self, first: int, second: int) -> float:
        """How many bits likelier the two are together than by chance."""
        together = float(self.pairs[first, second]) * float(self.tokens.sum())
        apart = (float(self.tokens[first]) + 1) * (float(self.tokens[second]) + 1)
        return math.log2(max(together, 1e-9) / apart)

    def move(self, parts: Sequence[int], token: int, count: float) -> None:
        """These parts will be counted as the new token from now on."""
        count = min(count, float(self.tokens[list(parts)].min()) + 1)
        for part in parts:
            self.tokens[part] = max(self.tokens[part] - count, self.tokens[part] / 4)
        self.tokens[token] = count
        if len(parts) == 2:
            self.pairs[parts[0], parts[1]] = 0

    def clear(self, token: int) -> None:
        self.tokens[token] = self.pairs[token] = self.pairs[:, token] = 0


def _places(tokens: Sequence[int]) -> NDArray[np.int64]:
    stream = np.asarray(tokens, np.int64)
    return stream[:-1] * CAPACITY + stream[1:]
