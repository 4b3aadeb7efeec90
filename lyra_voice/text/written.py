"""A written word, with its markup taken off and its neighbours at hand."""

import html
import re
import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

_LONGEST = 500  # characters that are looked at
_MARKUP = re.compile(
    r"""\]\([^)]*\)?            # a link's target
      | \[\^?\d+\] | \[[xX]\]   # a footnote, a ticked box
      | </?[a-zA-Z]+/?>
      | ^```\w* | ~~
      | ^:[a-z_]+:$ | ^[:;]-?[()DP]$   # emoji, spelt out
      | ^[|:=-]{3,}$            # a rule, also in a table
    """,
    re.VERBOSE,
)
_OPENING = "([{<\"'*_`|\N{LEFT DOUBLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}"
_CLOSING = ")]}>\"'*_`|\N{RIGHT DOUBLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"
_PUNCTUATION = ".,;:?!"
_PLAIN = str.maketrans(
    {
        "\N{MINUS SIGN}": "-",
        "\N{EN DASH}": "-",
        "\N{NON-BREAKING HYPHEN}": "-",
        "\N{HORIZONTAL ELLIPSIS}": "...",
        "\N{DEGREE CELSIUS}": "°C",
        "\N{DEGREE FAHRENHEIT}": "°F",
    }
)


@dataclass
class Word:
    raw: str = ""
    text: str = ""
    punctuation: str = ""
    sentence: Sequence["Word"] = field(default=(), repr=False)
    index: int = 0

    def at(self, offset: int) -> "Word":
        index = self.index + offset
        return self.sentence[index] if 0 <= index < len(self.sentence) else Word()

    @property
    def before(self) -> str:
        """The word before, unless punctuation parts them."""
        return "" if self.at(-1).punctuation else self.at(-1).text

    @property
    def after(self) -> str:
        return "" if self.punctuation else self.at(1).text


def read(written: Sequence[str], symbols: Container[str]) -> list[Word]:
    """Of all symbols, only those that the language has `symbols` for are kept."""
    sentence: list[Word] = []
    for index, raw in enumerate(written):
        sentence.append(Word(raw, *split(raw, symbols), sentence, index))
    return sentence


def split(raw: str, symbols: Container[str]) -> tuple[str, str]:
    """The word itself, and the punctuation after it."""
    plain = unicodedata.normalize("NFC", raw[:_LONGEST]).translate(_PLAIN)
    plain = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), plain)
    plain = _MARKUP.sub(" ", "".join(c for c in plain if c in symbols or _is_read_out(c))).strip()
    plain = plain.removeprefix("![").lstrip(_OPENING)
    text = plain.rstrip(_CLOSING + _PUNCTUATION + " ")
    punctuation = "".join(mark for mark in plain[len(text) :] if mark in _PUNCTUATION)
    return text.strip(), punctuation[:3]


def _is_read_out(character: str) -> bool:
    if character in "°^`":
        return True
    is_selector = "\ufe00" <= character <= "\ufe0f"
    is_arrow = "\u2190" <= character <= "\u21ff" or "\u25a0" <= character <= "\u25ff"
    is_symbol = unicodedata.category(character) in ("So", "Sk", "Cc", "Cf", "Cs", "Co", "Cn", "Me")
    return not (is_selector or is_arrow or is_symbol)
