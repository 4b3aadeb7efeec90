"""Rewrites what espeak-ng would read wrongly, by a language's `rules` of pronunciation."""

import re
from collections.abc import Mapping, Sequence
from string import Formatter
from typing import Any

from unicode_rbnf import RbnfEngine

from lyra_voice.text.written import Word, read

_LONGEST_WORD = 40  # letters
# Brackets matter most: espeak-ng takes [[this]] for raw phonemes.
_SILENT = re.compile(r"[][*_`#|~<>{}\\^«»„“”\N{BULLET}]+")
_LINK = re.compile(r"(?:[a-z]+://(?:[^/@]*@)?|(?=www\.))(?:www\.)?([\w.-]+).*")


class Speech(Formatter):
    """A language's `Pronunciation`."""

    def __init__(self, code: str, table: Mapping[str, Any]) -> None:
        self._table, self._numbers = table, RbnfEngine.for_language(code)

    def speakable(self, words: Sequence[str]) -> list[str]:
        return [self._said(word) for word in read(words, self._table["symbols"])]

    def stop_is_its_own(self, word: Word) -> bool:
        is_ordinal = word.text.isdecimal() and re.fullmatch(
            self._table["after_ordinals"], word.at(1).text
        )
        return bool(is_ordinal) or f"{word.text.lower()}." in self._table["titles"]

    def format_field(self, value: Any, format_spec: str) -> str:
        """A number may be spelt by one of CLDR's rules: "{0:spellout-cardinal-feminine}"."""
        if not format_spec:
            return str(value or "")
        return self._numbers.format_number(int(value), ruleset_names=[format_spec]).text

    def _said(self, word: Word) -> str:
        keeps_stop = word.punctuation.startswith(".") and self.stop_is_its_own(word)
        text, ending = word.text + "." * keeps_stop, word.punctuation[keeps_stop:]
        if title := self._table["titles"].get(text.lower()):
            return f"{title}{ending}"
        beside = {"before": word.before, "after": word.at(1).text if keeps_stop else word.after}
        for rule in self._table["rules"]:
            fits = all(re.fullmatch(rule.get(side, ".*"), near) for side, near in beside.items())
            if fits and (found := re.fullmatch(rule["word"], text[:_LONGEST_WORD])):
                return self.format(rule["say"], *found.groups()) + ending
        text = (link[1] if (link := _LINK.fullmatch(text)) else text)[:_LONGEST_WORD]
        for symbol, name in self._table["symbols"].items():
            text = text.replace(symbol, name)
        return " ".join(_SILENT.sub(" ", text).split()) + ending
