"""Names the intent of a sentence that no template fits, by its embedding, words and word pairs."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lyra_voice.language.classifiers.embedding import Floats
from lyra_voice.language.classifiers.network import network_in
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Keys

# Two classes that are no intent.
TALK, UNSUPPORTED = "talk", "unsupported"
_TALK_BY_NAME = 0.25  # how much of its odds talk keeps in a sentence that calls Lyra


class Opinion(NamedTuple):
    meaning: str
    """The likeliest class: an intent, perhaps with a slot, as in the grammar."""
    odds: dict[str, float]
    """The probability of each intent, and of the two other classes."""

    @property
    def intent(self) -> str:
        return self.meaning.split()[0]


def plain(keys: Keys, locale: Locale) -> list[str]:
    """One number is as good as another."""
    return ["0" if locale.numerals.is_numeric(key) else key for key in keys]


def terms(keys: Keys, locale: Locale) -> Iterator[str]:
    marked = ["^", *plain(keys, locale), "$"]
    yield from marked[1:-1]
    yield from map(" ".join, pairwise(marked))


def is_known(intent: str | None, locale: Locale) -> bool:
    """It was there when the classifier was fitted. Of a newer one, its opinion says nothing."""
    return locale.is_fitted("intents") and intent in network_in(locale.weights("intents")).known


def classify(keys: Keys, vector: Floats, locale: Locale, *, called: bool) -> Opinion:
    network = network_in(locale.weights("intents"))
    found = network(vector[None], [terms(keys, locale)])[0]
    found[network.classes.index(TALK)] *= _TALK_BY_NAME if called else 1
    shares = (found / found.sum()).tolist()
    odds: dict[str, float] = {}
    ranked = sorted(zip(shares, network.classes, strict=True), reverse=True)
    for share, meaning in ranked:
        odds[meaning.split()[0]] = odds.get(meaning.split()[0], 0) + share
    intent = max(odds, key=odds.__getitem__)
    return Opinion(next(meaning for _, meaning in ranked if meaning.split()[0] == intent), odds)
