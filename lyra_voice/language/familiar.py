"""The words that Lyra's own requests and replies are made of."""

from lyra_voice.core.erasure import text_of
from lyra_voice.core.vocabulary import plain_words, singular
from lyra_voice.language.data import english

_WORDS = frozenset(map(singular, set(plain_words(text_of(english())))))


def is_familiar(word: str) -> bool:
    return _WORDS.issuperset(map(singular, plain_words(word)))
