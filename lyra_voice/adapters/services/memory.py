"""Finds remembered facts. Embeddings draw up a short list, and the words decide.

An embedding alone puts "the car key" as near to "the spare key" as "the extra key" is.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lyra_voice.adapters.embedder import embedder
from lyra_voice.core.calls import Service
from lyra_voice.core.config import Config
from lyra_voice.core.records import Record
from lyra_voice.core.vocabulary import key_words, plain_words, stem, vocabulary

_SHORT_LIST = 24
_BLOCK = 256  # vectors at a time: no second copy of them all is ever held

# Cosines, set by trial on the tuning half of bench/recall.py.
_WITH_ALL_WORDS = 0.35
_WITH_MOST_WORDS = 0.55
_ABOUT_THE_WORLD = 0.1
_NEAR = 0.5
_AS_GOOD = 0.15

_WORDS = vocabulary("memory")
_QUESTIONS = _WORDS["questions"]


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.format_map(_WORDS["parts"]))


_STATEMENTS = [(_pattern(rule["pattern"]), rule) for rule in _WORDS["statements"]]
_KINDS = [(_pattern(asks), _pattern(answer)) for asks, answer in _QUESTIONS["kinds"]]
_GENERAL = frozenset(map(stem, _QUESTIONS["general"].split()))
_DISTINCT = [frozenset(map(stem, line.split())) for line in _QUESTIONS["distinct"]]


@dataclass(frozen=True)
class _Candidate:
    fact: Record
    likeness: float

    @property
    def text(self) -> str:
        return str(self.fact.fields["text"])


def open(_config: Config) -> Service:
    return _search


def _search(arguments: Mapping[str, Any], _cancelled: Event) -> Mapping[str, Any]:
    role = next(name for name in arguments if name != "facts")
    text, facts = arguments[role], arguments["facts"]
    vector = embedder().embed([text])[0]
    nearest = _nearest(vector, facts)
    if role == "statement":
        topic = _topic(text)
        outdated = [old.fact for old in nearest if _topic(old.text) == topic]
        return {"vector": vector.tobytes(), "outdated": outdated}
    answers = _answers(text, nearest, is_open=role == "open_question")
    near = next(iter(answers), None) or _near(text, nearest)
    if role == "subject":
        return {"about": _mentioning(text, facts), "near": near}
    return {"answers": answers, "near": near}


def _nearest(vector: NDArray[np.float32], facts: Sequence[Record]) -> list[_Candidate]:
    likeness = np.empty(len(facts), np.float32)
    for start in range(0, len(facts), _BLOCK):
        block = b"".join([fact.vector for fact in facts[start : start + _BLOCK]])
        vectors = np.frombuffer(block, np.float32).reshape(-1, len(vector))
        likeness[start : start + _BLOCK] = vectors @ vector
    best = np.argsort(-likeness)[:_SHORT_LIST]
    return [_Candidate(facts[index], float(likeness[index])) for index in best]


def _topic(statement: str) -> tuple[str, frozenset[str] | str]:
    """What it settles, such as the place of the spare key. Failing that, its very words."""
    plain = " ".join(re.sub(_WORDS["asides"], "", _plain(statement)).split())
    for pattern, rule in _STATEMENTS:
        if found := pattern.match(plain):
            subject = rule.get("subject") or found["subject"]
            if words := key_words(subject):
                return rule["aspect"], frozenset(words)
    return "", _plain(statement)


def _answers(question: str, nearest: Sequence[_Candidate], *, is_open: bool) -> list[Record]:
    plain, asked = _plain(question), key_words(question)
    needs = [answer for asks, answer in _KINDS if asks.search(plain)]
    about_the_world = is_open and not re.search(_QUESTIONS["personal"], plain)
    sought = (asked.keys() - _GENERAL) or set(asked)
    whole, partial = [], []
    for candidate in nearest:
        told = key_words(candidate.text)
        if not all(need.search(_plain(candidate.text)) for need in needs):
            continue
        likeness = candidate.likeness - about_the_world * _ABOUT_THE_WORLD
        missing = sought - told.keys()
        if not missing and likeness >= _WITH_ALL_WORDS:
            whole.append(candidate)
        elif likeness >= _WITH_MOST_WORDS and not _differs(question, candidate.text):
            partial.append(candidate)
    answers = whole or partial[:1]
    return [each.fact for each in answers if each.likeness >= answers[0].likeness - _AS_GOOD]


def _differs(question: str, fact: str) -> bool:
    """Whether the question names another thing: another person, number or kind of key."""
    asked, told = key_words(question), key_words(fact)
    missing, extra = asked.keys() - told.keys() - _GENERAL, told.keys() - asked.keys()
    if len(missing) > len(asked) / 2 or any(map(str.isdigit, missing)):
        return True
    if missing & _names(question) or any(missing & kin and extra & kin for kin in _DISTINCT):
        return True
    # "Car key" against "spare key": a shared word, with a different one before it on each side.
    before = dict(zip(list(told)[1:], told, strict=False))
    pairs = zip(asked, list(asked)[1:], strict=False)
    return any(first in missing and before.get(second) in extra for first, second in pairs)


def _near(question: str, nearest: Sequence[_Candidate]) -> Record | None:
    asked = key_words(question).keys() - _GENERAL
    for candidate in nearest[:1]:
        if candidate.likeness >= _NEAR and asked & key_words(candidate.text).keys():
            return candidate.fact
    return None


def _mentioning(subject: str, facts: Sequence[Record]) -> list[Record]:
    """Among all the facts, not the short list: none may be left behind when forgetting."""
    sought = key_words(subject).keys()
    return [fact for fact in facts if sought <= key_words(fact.fields["text"]).keys()]


def _names(text: str) -> set[str]:
    capitalised = (word for word in text.split()[1:] if word[0].isupper())
    return set(key_words(" ".join(capitalised)))


def _plain(text: str) -> str:
    return " ".join(plain_words(text))
