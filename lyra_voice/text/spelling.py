"""Splits a text into words, and gives each one key however it was spelt."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from lyra_voice.text.words import Word

_LETTERS = r"[^\W\d_¼½¾²³]+"
_WORD = (
    r"\d+(?:[:.]\d+)?|(?<![\w.])\.\d+"
    rf"|{_LETTERS}(?:['\u2019]{_LETTERS})?"
    r"|(?<![^\W\d])-(?=\.?\d)|(?<=[\d)] )-(?= )"
    r"|\((?=[\d(-])|(?<=[\d)])\)"
    r"|\*\*|[+*/^%°&=$£€¼½¾²³√÷\u00d7\u2212]"
)
_DATE = re.compile(r"(?<![\d./])(\d\d?)[./](\d\d?)[./]((?:19|20|21)\d\d)(?!\d)")
# A language's compounds may take one without its year, where it can be no time and no fraction.
_DAY = re.compile(r"(\d\d?)(?:/|\.(?=\d+\.))(\d\d?)[./]?(\d{4}|)")
_ACCENT = re.compile("[\u0300-\u036f]")
_IN_A_PATTERN = re.compile(r"\\.|\[(?:\\.|[^\]])+\]|(?<=[^\W\d])-(?=[^\W\d])|'|[^\x00-\x7f]")


class Spelling:
    def __init__(self, tables: Mapping[str, Any]) -> None:
        language = tables["language"]
        self.folds = "letters" in language
        """Its keys have no accents, which recognisers and typists often get wrong."""
        self._letters = str.maketrans(language.get("letters", {}))
        self._figures = [(re.compile(old), new) for old, new in language["figures"]]
        self._clitic = re.compile(tables["vocabulary"]["grammar"]["clitic"])
        self._date_order = language.get("date_order", "")
        self._months = tables["wording"]["months"]
        dates = [_DATE.pattern] if self._date_order else []
        self._word = re.compile("|".join([*dates, language["compounds"], _WORD]), re.IGNORECASE)
        self.same = {
            self.folded(stem + ending): self.folded(stem + group["endings"][0])
            for group in tables.get("inflections", ())
            for stem in group["stems"].split()
            for ending in group["endings"][1:]
        }
        self.same |= {
            self.folded(old): self.folded(new) for old, new in tables["spellings"].items()
        }

    def folded(self, text: str) -> str:
        plain = straight(text.lower())
        if not self.folds:
            return plain
        plain = unicodedata.normalize("NFC", plain).translate(self._letters)
        return _ACCENT.sub("", unicodedata.normalize("NFD", plain)).strip()

    def plain_words(self, text: str) -> list[str]:
        letters = unicodedata.normalize("NFKD", self.folded(text).casefold())
        bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
        return re.findall(r"[^\W_]+", self._clitic.sub("", bare).replace("'", ""))

    def split(self, text: str) -> list[Word]:
        text = unicodedata.normalize("NFC", text) if self.folds else text
        words, end = [], 0
        for found in self._word.finditer(text):
            key = self.folded(found[0])
            key = self._in_figures(key) if key[:1].isdecimal() else self.same.get(key, key)
            first, *others = key.split() or [found[0]]
            words.append(Word(first, found[0], text[end : found.start()]))
            words += [Word(other, "", "") for other in others]
            end = found.end()
        return words

    def pattern(self, written: str) -> str:
        """A regular expression that finds its words as they were written, or folded."""

        def either(found: re.Match[str]) -> str:
            sign = found[0]
            if len(sign) > 1:
                return sign
            if sign in "'-":
                return "['\u2019 ]" if sign == "'" else "[- ]"
            return sign if self.folded(sign) == sign else f"(?:{sign}|{self.folded(sign)})"

        return _IN_A_PATTERN.sub(either, written)

    def _in_figures(self, key: str) -> str:
        if self._date_order and (date := _DAY.fullmatch(key)):
            day, month = (int(date[self._date_order.index(part) + 1]) for part in "dm")
            if 1 <= month <= len(self._months):
                return f"{day} {self.folded(self._months[month - 1])} {date[3]}"
        for old, new in self._figures:
            key = old.sub(new, key)
        return key


def straight(text: str) -> str:
    return text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
