"""From a model's stream of text to whole sentences, without its reasoning, code or markdown."""

import re
from collections.abc import Iterable, Iterator

from lyra_voice.text.locale import Locale

_OPENING = re.compile(r"<(think|thinking|thought|reasoning|tool_call)>|```|~~~|\[THINK\]", re.I)
_STRAY_CLOSING = re.compile(r"</(think|thinking|thought|reasoning)>", re.I)
_OPEN_TAG = re.compile(r"([<\[]/?\w{0,9}|[`~]{1,3})$")
_END = re.compile(r"""[.?!…]+["'”’)*_]*\s|\n""")  # noqa: RUF001
_LONGEST_SENTENCE = 400
_MARKUP = [
    (re.compile(r"^\s*(#{1,6}\s.*|\|.*|[-*_=\s]{3,})$"), ""),  # a heading, a table's row, a rule
    (re.compile(r"^\s*(>\s*)*([-*+•]|\d{1,2}\))?\s+"), ""),
    (re.compile(r"!?\[([^\]]*)\]\([^)]*\)"), r"\1"),
    (re.compile(r"</?[a-zA-Z|][^<>]*>"), " "),
    (re.compile(r"(?<=\d)\s?\*\s?(?=\d)"), " \N{MULTIPLICATION SIGN} "),
    (
        re.compile(
            r"[*`]|~~|(?<!\w)_+|_+(?!\w)|\\[()\[\]]|[\U0001F000-\U0001FAFF\u2600-\u27BF\uFE0F\u200D]"
        ),
        "",
    ),
    (re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]"), " "),
    (re.compile(r"\s+(?=[.,?!]+(\s|$))"), ""),
]


def sentences(pieces: Iterable[str], locale: Locale) -> Iterator[str]:
    """The same sentences, wherever the stream was cut into pieces."""
    item, short = 1, locale["language"]["abbreviations"]
    not_an_end = re.compile(rf"(\b({short})|(?<![\w°])[A-Z])\. $")
    for raw in _split(pieces, not_an_end):
        if raw.lstrip(" *#") == f"{item}. ":  # a list's number, as opposed to an answer
            item += 1
            continue
        text = raw
        for pattern, replacement in _MARKUP:
            text = pattern.sub(replacement, text)
        text = " ".join(text.split())
        if any(map(str.isalnum, text)):
            yield f"{text}." if text[-1].isalnum() else text


def _split(pieces: Iterable[str], not_an_end: re.Pattern[str]) -> Iterator[str]:
    # Word by word: a tag holds no space, so none is ever seen in part.
    pending = hidden = closing = ""
    for word in _words(pieces):
        while word:
            if closing:
                hidden = hidden[-len(closing) :] + word
                found = re.search(re.escape(closing), hidden, re.I)
                word, closing = (hidden[found.end() :], "") if found else ("", closing)
            elif found := _OPENING.search(word):
                pending += word[: found.start()] + " "
                word, hidden = word[found.end() :], ""
                closing = found[0].replace("<", "</").replace("[", "[/")
            elif found := _STRAY_CLOSING.search(word):
                pending, word = "", word[found.end() :]
            else:
                pending, word = pending + word, ""
            while end := _first_end(pending, not_an_end):
                yield pending[:end]
                pending = pending[end:]
    yield pending


def _first_end(text: str, not_an_end: re.Pattern[str]) -> int | None:
    for end in _END.finditer(text, 0, _LONGEST_SENTENCE):
        if not not_an_end.search(text[: end.end()]):
            return end.end()
    if len(text) <= _LONGEST_SENTENCE:
        return None
    return text.rfind(" ", 0, _LONGEST_SENTENCE) + 1 or _LONGEST_SENTENCE


def _words(pieces: Iterable[str]) -> Iterator[str]:
    """Each with the white space that ends it; an endless one in parts, cut outside any tag."""
    rest = ""
    for piece in pieces:
        *whole, rest = re.split(r"(?<=\s)", rest + piece)
        yield from whole
        if len(rest) > _LONGEST_SENTENCE:
            tag = _OPEN_TAG.search(rest)
            cut = tag.start() if tag else len(rest)
            yield rest[:cut]
            rest = rest[cut:]
    yield rest
