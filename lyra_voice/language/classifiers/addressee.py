"""Whom a sentence is for, by its wording alone.

Two small networks read each token's state in the encoder's middle layer, which knows the token's
part in the sentence. The encoder blurs "reminded" into "remind", so words and word pairs have
weights of their own. `bench/judgement/fit.py` fits them, and credits the data.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lyra_voice.language.classifiers.embedding import (
    Floats,
    buckets,
    logistic,
    plain_words,
    weights_in,
)
from lyra_voice.text.encoded import Encode, Encoded
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Word, written

PLACES = 11
_REACH = 3  # tokens on either side of the name that have a place of their own
_CONTEXT = 14  # words on either side of it
_LEEWAY = 2.5  # log-odds


class Tokens(NamedTuple):
    states: Floats
    places: NDArray[np.intp]


class Layers(NamedTuple):
    alone: Floats
    windows: Floats
    """Each token's row of `alone`, between its neighbours'."""
    in_context: Floats
    pooled: Floats


class Wording(NamedTuple):
    directed: float | None = None
    to_another: float = 0.0
    follows: Mapping[str, float] = {}


class Addressee:
    def __init__(self, locale: Locale, encode: Encode) -> None:
        weights = weights_in(locale.weights("addressee"))
        self._wording, self._naming = _part(weights, "wording"), _part(weights, "naming")
        self._encode, self._stand_in = encode, locale["judgement"]["stand_in"]

    def wording(self, words: Sequence[Word]) -> Wording:
        if not (plain := plain_words(written(words))):
            return Wording()
        odds = outputs(self._wording, from_the_ends(self._encode(" ".join(plain))))
        asks, goes_on = (self._wording[n][terms(plain)].sum() for n in ("terms", "following"))
        directed, to_another = odds.pop("directed") + asks, odds.pop("to_another")
        # What suits another skill far better is out of place here, however much it goes on.
        par = max(odds.values()) - _LEEWAY
        follows = {
            skill: round(logistic(fit + min(fit - par, 0) + goes_on), 3)
            for skill, fit in odds.items()
        }
        return Wording(round(logistic(directed), 4), round(logistic(to_another), 4), follows)

    def odds_of_a_call(self, words: Sequence[Word], start: int, end: int) -> float:
        """The log-odds that the name in `words[start:end]` is an address, and not a mention."""
        around = Surroundings.of(words, start, end)
        odds = outputs(self._naming, around.tokens(self._stand_in, self._encode))["called"]
        return float(odds + self._naming["terms"][around.terms()].sum())


def terms(words: Sequence[str]) -> list[int]:
    marked = ["^", *("0" if word.isdigit() else word for word in words), "$"]
    length = f"#{min(len(words), 12 + len(words) // 4)}"
    return buckets([*marked, *map(" ".join, pairwise(marked)), " ".join(marked[:3]), length])


def from_the_ends(encoded: Encoded) -> Tokens:
    """An address or a link to the last sentence stands in the first two tokens, or the last two."""
    count = len(encoded.syntax)
    places = np.zeros(count, np.intp)
    places[-2:], places[:2] = (3, 4)[-count:], (1, 2)[:count]
    return Tokens(encoded.syntax, places)


class Surroundings(NamedTuple):
    """The name's own sentence."""

    before: list[str]
    after: list[str]
    pauses: int
    """1 for one before the name, and 2 more for one after it."""

    @classmethod
    def of(cls, words: Sequence[Word], start: int, end: int) -> "Surroundings":
        breaks = [n for n, word in enumerate(words) if word.opens_a_sentence]
        first = max(start - _CONTEXT, 0, *(n for n in breaks if n <= start))
        last = min([end + _CONTEXT, *(n for n in breaks if n >= end)])
        before, after = (
            plain_words(written(part)) for part in (words[first:start], words[end:last])
        )
        pauses = (
            bool(before and words[start].after_a_pause),
            bool(after and words[end].after_a_pause),
        )
        return cls(before, after, pauses[0] + 2 * pauses[1])

    def tokens(self, stand_in: str, encode: Encode) -> Tokens:
        encoded = encode(" ".join([*self.before, stand_in, *self.after]))
        name = np.searchsorted(encoded.starts, sum(len(word) + 1 for word in self.before))
        places = np.clip(np.arange(len(encoded.syntax)) - name, -_REACH, _REACH) + _REACH
        places[places == _REACH] = 2 * _REACH + 1 + self.pauses
        return Tokens(encoded.syntax, places)

    def terms(self) -> list[int]:
        (far, last), (first, second) = ["^", "^", *self.before][-2:], [*self.after, "$", "$"][:2]
        edges = f"{bool(self.before)} {bool(self.after)}"
        near = (
            *(last, first, second, f"{far} {last}", f"{first} {second}", f"{last} {first}"),
            *(last[-2:], first[-1:], first[-2:], second[-1:], second[-2:], self.pauses),
            *(f"{edges} {each}" for each in (last, first, first[-1:], first[-2:], self.pauses)),
        )
        earlier = (f"< {word}" for word in self.before)
        return buckets([*(f"{n} {term}" for n, term in enumerate(near)), *earlier])


def outputs(weights: Mapping[str, Floats], tokens: Tokens) -> dict[str, float]:
    """In log-odds."""
    pooled = layers(weights, Tokens(tokens.states[None], tokens.places[None])).pooled[0]
    return {name: float(pooled @ row) for name, row in _part(weights, "output").items()}


def layers(weights: Mapping[str, Floats], batch: Tokens) -> Layers:
    """Each token alone, then with its neighbours and the mean, pooled by maximum and by mean."""

    def times(rows: Floats, name: str) -> Floats:  # as one product, which is far faster
        return (rows.reshape(-1, rows.shape[2]) @ weights[name]).reshape(*rows.shape[:2], -1)

    alone = np.maximum(times(batch.states, "hidden") + weights["places"][batch.places], 0)
    edge = np.zeros_like(alone[:, :1])
    padded = np.hstack([edge, alone, edge])
    windows = np.dstack([padded[:, :-2], alone, padded[:, 2:]])
    whole = times(alone.mean(axis=1, keepdims=True), "whole")
    in_context = np.maximum(times(windows, "near") + whole, 0)
    both = alone + in_context
    pooled = np.hstack([both.max(axis=1), both.mean(axis=1), edge[:, 0, :1] + 1])
    return Layers(alone, windows, in_context, pooled)


def _part(weights: Mapping[str, Floats], name: str) -> dict[str, Floats]:
    prefix = f"{name}."
    return {key.removeprefix(prefix): weights[key] for key in weights if key.startswith(prefix)}
