"""Cuts a reply into sentences, and rewrites what espeak-ng would read wrongly."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

_TITLES = {"dr.": "doctor", "mr.": "mister", "mrs.": "missus", "ms.": "miz", "prof.": "professor"}
_HALVES = {"AM": "ay-em", "PM": "pee-em"}
_MONTH = re.compile(
    "January|February|March|April|May|June|July|August|September|October|November|December"
)
_CLOCK_TIME = re.compile(r"(\d{1,2}):([0-5]\d)")
_SENTENCE_END = re.compile(r"""[.?!]["')]*$""")
_CLAUSE_END = re.compile(r"""[.?!,;:]["')]*$""")
_FIRST_CLAUSE = 6  # words; from here a reply's opening is cut at a comma, so that it starts sooner
_LONG_SENTENCE = 20
_LONGEST_SENTENCE = 35
_LONGEST_WORD = 40  # letters; synthesis costs more than a sentence's length squared


def sentences(text: str) -> Iterator[str]:
    """The pieces that are synthesised one by one. Together they hold every word."""
    enough = _FIRST_CLAUSE
    for line in text.splitlines():
        words: list[str] = []
        for word in line.split():
            words.append(word)
            ends = _SENTENCE_END.search(word) and word.lower() not in _TITLES
            cut = len(words) >= enough and ends_clause(word)
            if ends or cut or len(words) >= _LONGEST_SENTENCE:
                yield " ".join(words)
                words, enough = [], _LONG_SENTENCE
        if words:
            yield " ".join(words)


def ends_clause(word: str) -> bool:
    return bool(_CLAUSE_END.search(word)) and word.lower() not in _TITLES


def speakable(words: Sequence[str]) -> list[str]:
    """What to pronounce for each written word."""
    bare = ["", "", *(word.rstrip(".,;:?!") for word in words), ""]
    return [
        _TITLES.get(word.lower())
        or _pronounce(*bare[index : index + 4]) + word[len(bare[index + 2]) :][:3]
        for index, word in enumerate(words)
    ]


def _pronounce(two_before: str, before: str, word: str, after: str) -> str:
    if time := _CLOCK_TIME.fullmatch(word):
        hour, minute = map(int, time.groups())
        if minute == 0:
            return f"{hour}" if after in _HALVES else f"{hour} o'clock"
        return f"{hour} oh {minute}" if minute < 10 else f"{hour} {minute}"
    if word in _HALVES and before[-1:].isdigit():
        return _HALVES[word]
    if _MONTH.fullmatch(before) and re.fullmatch(r"[0-3]?[0-9]", word):
        teen = 10 < int(word) < 20
        return word + ("th" if teen else {"1": "st", "2": "nd", "3": "rd"}.get(word[-1], "th"))
    if _MONTH.fullmatch(two_before) and re.fullmatch(r"(19|20)[1-9][0-9]", word):
        return f"{word[:2]} {word[2:]}"
    return "".join(filter(_is_read_out, word))[:_LONGEST_WORD]


def _is_read_out(character: str) -> bool:
    # Brackets matter most: espeak-ng takes [[this]] for raw phonemes.
    is_symbol = unicodedata.category(character) in ("So", "Sk", "Cc", "Cf", "Cs", "Mn")
    return character == "\N{DEGREE SIGN}" or not (is_symbol or character in "[]*_`#|~<>")
