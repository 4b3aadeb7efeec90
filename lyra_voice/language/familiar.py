"""The words that Lyra's own requests and replies are made of."""

from functools import cache

from lyra_voice.core.stored.erasure import text_of
from lyra_voice.text.locale import Locale

# These hold names and rare words, which are no less strange for being there.
_LEFT_OUT = ("examples", "example_rules", "fillers", "training", "vocabulary")


def is_familiar(word: str, locale: Locale) -> bool:
    return _words(locale).issuperset(map(locale.singular, locale.plain_words(word)))


@cache
def _words(locale: Locale) -> frozenset[str]:
    tables = {name: table for name, table in locale.tables.items() if name not in _LEFT_OUT}
    return frozenset(map(locale.singular, set(locale.plain_words(text_of(tables)))))
