"""Words that skills, services and the voice need to know, and how two wordings are compared."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def vocabulary(subject: str) -> dict[str, Any]:
    """One file of `locale/en/vocabulary/`. Pure code loads its own when it is imported."""
    file = files("lyra_voice") / "locale" / "en" / "vocabulary" / f"{subject}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8"))


_GRAMMAR = vocabulary("grammar")
_CLITIC = re.compile(_GRAMMAR["clitic"])
_PLURALS = [(re.compile(ending), instead) for ending, instead in _GRAMMAR["plurals"]]
_TENSES = [(re.compile(ending), instead) for ending, instead in _GRAMMAR["tenses"]]
_SMALL_WORDS = frozenset(_GRAMMAR["small_words"].split())
_SAME = {word: group.split()[0] for group in _GRAMMAR["same"] for word in group.split()}
_PERSONS = _GRAMMAR["persons"]
_PERSON = re.compile(rf"(?<![\w'@./-])({'|'.join(_PERSONS)})(?![\w'@/-]|\.\w)")


def plain_words(text: str) -> list[str]:
    """In lower case, without accents, punctuation or a possessive's ending."""
    letters = unicodedata.normalize("NFKD", _straight(text).casefold())
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", _CLITIC.sub("", bare).replace("'", ""))


def singular(word: str) -> str:
    """The same for a noun and its plural, though not always a word."""
    return _rewritten(_GRAMMAR["irregular"].get(word, word), _PLURALS)


def stem(word: str) -> str:
    """The same for all forms of a word, and for its everyday synonyms."""
    return _rewritten(singular(_SAME.get(word, word)), _TENSES)


def key_words(text: str) -> dict[str, str]:
    """The words that carry the meaning, by their stems."""
    return {stem(word): word for word in plain_words(text) if word not in _SMALL_WORDS}


def said_back(text: str) -> str:
    """A person's sentence as Lyra would say it to them: "my" becomes "your"."""
    turned = _PERSON.sub(lambda found: _PERSONS[found[0]], _straight(text).rstrip(".!? "))
    first, space, rest = turned.partition(" ")
    is_common = first.istitle() and first.lower() in _GRAMMAR["openers"]
    return (first.lower() if is_common else first) + space + rest


def _straight(text: str) -> str:
    return text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def _rewritten(word: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    for ending, instead in rules:
        word = ending.sub(instead, word)
    return word
