"""Where a reply's sentences and clauses end."""

import re
from collections.abc import Iterator

from lyra_voice.speaking.text.pronouncing import stop_is_its_own
from lyra_voice.speaking.text.written import ENGLISH, Word, read, split

_FIRST_CLAUSE = 6  # words; from here a reply's opening is cut at a comma, so that it starts sooner
_LONG_SENTENCE = 20
_LONGEST_SENTENCE = 35


def sentences(text: str) -> Iterator[str]:
    """The pieces that are synthesised one by one. Together they hold every word."""
    enough = _FIRST_CLAUSE
    for line in text.splitlines():
        piece: list[str] = []
        for word in read(line.split()):
            piece.append(word.raw)
            cut = _may_cut(word) and (len(piece) >= enough or word.punctuation[-1] in ".?!")
            if cut or len(piece) >= _LONGEST_SENTENCE:
                yield " ".join(piece)
                piece, enough = [], _LONG_SENTENCE
        if piece:
            yield " ".join(piece)


def ends_clause(word: str) -> bool:
    text, punctuation = split(word)
    return bool(punctuation) and (text + punctuation).lower() not in ENGLISH["titles"]


def _may_cut(word: Word) -> bool:
    if word.punctuation == "," and word.text.isdecimal():
        return not re.fullmatch(r"\d{4}", word.at(1).text)  # a date keeps its year
    if word.punctuation == "." and word.index == 0 and word.text.isdecimal():
        return False  # a numbered point
    return bool(word.punctuation) and not (word.punctuation == "." and stop_is_its_own(word))
