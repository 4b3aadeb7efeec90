"""The words that Lyra's own requests and replies are made of."""

from lyra_voice.core.stored.erasure import text_of
from lyra_voice.locale.data import english
from lyra_voice.text.vocabulary import plain_words, singular

_UNSAID = ("examples", "example_rules", "fillers")
_TABLES = {name: table for name, table in english().items() if name not in _UNSAID}
_WORDS = frozenset(map(singular, set(plain_words(text_of(_TABLES)))))


def is_familiar(word: str) -> bool:
    return _WORDS.issuperset(map(singular, plain_words(word)))
