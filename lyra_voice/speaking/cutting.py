"""Where a reply's sentences and clauses end."""

import re
from collections.abc import Iterator

from lyra_voice.text.locale import Locale
from lyra_voice.text.written import Word, read, split

_FIRST_CLAUSE = 6  # words; from here a reply's opening is cut at a comma, so that it starts sooner
_LONG_SENTENCE = 20
_LONGEST_SENTENCE = 35


def sentences(text: str, locale: Locale) -> Iterator[str]:
    """The pieces that are synthesised one by one. Together they hold every word."""
    enough = _FIRST_CLAUSE
    for line in text.splitlines():
        piece: list[str] = []
        for word in read(line.split(), locale.vocabulary("pronunciation")["symbols"]):
            piece.append(word.raw)
            cut = _may_cut(word, locale) and (len(piece) >= enough or word.punctuation[-1] in ".?!")
            if cut or len(piece) >= _LONGEST_SENTENCE:
                yield " ".join(piece)
                piece, enough = [], _LONG_SENTENCE
        if piece:
            yield " ".join(piece)


def ends_clause(word: str, locale: Locale) -> bool:
    table = locale.vocabulary("pronunciation")
    text, punctuation = split(word, table["symbols"])
    return bool(punctuation) and (text + punctuation).lower() not in table["titles"]


def _may_cut(word: Word, locale: Locale) -> bool:
    if word.punctuation == "," and word.text.isdecimal():
        return not re.fullmatch(r"\d{4}", word.at(1).text)  # a date keeps its year
    if word.punctuation == "." and word.index == 0 and word.text.isdecimal():
        return False  # a numbered point
    return bool(word.punctuation) and not (
        word.punctuation == "." and locale.speech.stop_is_its_own(word)
    )
