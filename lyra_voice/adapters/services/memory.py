"""Finds remembered facts. Embeddings draw up a short list, and the words decide.

An embedding alone puts "the car key" as near to "the spare key" as "the extra key" is.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lyra_voice.adapters.embedder import DIMENSIONS, embedder
from lyra_voice.config import Config
from lyra_voice.core.calls import Service
from lyra_voice.core.stored.records import Record
from lyra_voice.locale.loading import load_locale
from lyra_voice.text.facts import Facts
from lyra_voice.text.locale import Locale

_FIRST_MODEL, _BYTES = "all-MiniLM-L6-v2", 4 * DIMENSIONS
_SHORT_LIST = 24
_NOTES_WEIGHED = 4
_BLOCK = 256  # vectors at a time: no second copy of them all is ever held

# Cosines, set by trial on the tuning household of bench/language/recall.py.
_WITH_ALL_WORDS = 0.3
_WITH_MOST_WORDS = 0.55
_NEAR = 0.45
_AS_GOOD = 0.15

_ON_THE_SUBJECT = 0.2  # it is offered as no answer, so it may be far off


@dataclass(frozen=True)
class _Candidate:
    fact: Record
    likeness: float

    @property
    def text(self) -> str:
        return str(self.fact.fields["text"])


def open(config: Config) -> Service:
    return _Search(load_locale(config.locale.language))


class _Search:
    def __init__(self, locale: Locale) -> None:
        self._locale, self._facts = locale, Facts(locale)
        # A vector is stored with its model's name after it, unless that is the first model.
        self._mark = b"" if locale.embedder == _FIRST_MODEL else locale.embedder.encode()
        self._afresh: dict[str, bytes] = {}
        self._questions = questions = locale.vocabulary("memory")["questions"]
        self._kinds = [tuple(map(self._facts.pattern, kind)) for kind in questions["kinds"]]
        self._general, self._people, *self._distinct = (
            frozenset(map(locale.stem, line.split()))
            for line in (questions["general"], questions["people"], *questions["distinct"])
        )

    def __call__(self, arguments: Mapping[str, Any], _cancelled: Event) -> Mapping[str, Any]:
        role = next(name for name in arguments if name not in ("facts", "notes", "sentence"))
        text, facts = arguments[role], arguments["facts"]
        sentence = arguments.get("sentence", "")
        vector = embedder(self._locale).embed([text])[0]
        known = [*facts, *self._embedded(text, arguments.get("notes", ()))]
        nearest = _nearest(vector, known, self._vectors_of(known))
        if role == "statement":
            gone = self._facts.outdated(text, [old.text for old in nearest], sentence)
            return {
                "vector": vector.tobytes() + self._mark,
                "settles": self._facts.claim_of(text).aspect == "place",
                "outdated": [o.fact for o in nearest if o.text in gone],
            }
        answers = self._answers(text, nearest, is_open=role == "open_question")
        near = next(iter(answers), None)
        near = near or (None if role == "open_question" else self._near(text, nearest))
        if role == "subject":
            return {"about": self._mentioning(text, facts, sentence), "near": near}
        return {"answers": answers, "near": near or self._on_the_subject(text, nearest)}

    def _vectors_of(self, facts: Sequence[Record]) -> list[bytes]:
        """A fact that was told in another language has another model's vector, so it is redone."""
        foreign = {fact.fields["text"] for fact in facts if fact.vector[_BYTES:] != self._mark}
        self._afresh = {
            text: self._afresh.get(text) or embedder(self._locale).embed([text]).tobytes()
            for text in foreign
        }
        return [self._afresh.get(fact.fields["text"], fact.vector) for fact in facts]

    def _embedded(self, question: str, notes: Sequence[Record]) -> Iterator[Record]:
        """Notes are stored with no vector, so only those that share most words are given one."""
        asked = self._locale.key_words(question).keys() - self._general
        shared = {note.key: len(asked & self._words_of(note.fields["text"])) for note in notes}
        for note in sorted(notes, key=lambda note: -shared[note.key])[:_NOTES_WEIGHED]:
            if shared[note.key]:
                vector = embedder(self._locale).embed([note.fields["text"]])[0]
                yield replace(note, vector=vector.tobytes() + self._mark)

    def _answers(
        self, question: str, nearest: Sequence[_Candidate], *, is_open: bool
    ) -> list[Record]:
        """All that have the question's words, newest first; else one that may be a rewording."""
        plain, asked = self._plain(question), self._locale.key_words(question)
        needs = [answer for asks, answer in self._kinds if asks.search(plain)]
        sought = (asked.keys() - self._general) or set(asked)
        fitting = [
            each
            for each in nearest
            if each.likeness >= _WITH_ALL_WORDS
            and all(need.search(self._plain(each.text)) for need in needs)
            and (not is_open or self._is_about_the_household(question, each.text))
        ]
        if whole := [each for each in fitting if sought <= self._words_of(each.text)]:
            best = (each.fact for each in whole if each.likeness >= whole[0].likeness - _AS_GOOD)
            return sorted(best, key=lambda fact: -int(fact.key))
        if is_open and not re.search(self._questions["personal"], plain):
            return []
        close = (each for each in fitting if each.likeness >= _WITH_MOST_WORDS)
        return [each.fact for each in close if not self._differs(question, each.text)][:1]

    def _is_about_the_household(self, question: str, fact: str) -> bool:
        """That a sister lives in Lisbon is no answer to "where is Lisbon?"."""
        plain = self._plain(question)
        if re.search(self._questions["particular"], plain):
            return True
        if re.search(self._questions["generic"], plain):
            return False
        if len(self._names(question) & self._names(fact)) > 1 and self._facts.claim_of(
            fact
        ).aspect not in ("place", "home"):
            return True  # "when did Ella have Calpol?"
        subject = self._facts.claim_of(fact).subject or set(list(self._locale.key_words(fact))[:1])
        is_personal = re.search(self._questions["personal"], plain)
        is_pointed = self._names(question) or any(asks.search(plain) for asks, _ in self._kinds)
        return bool(
            is_personal or (is_pointed and subject <= self._locale.key_words(question).keys())
        )

    def _differs(self, question: str, fact: str) -> bool:
        """Whether the question names another thing: another person, number or kind of key."""
        asked, told = self._locale.key_words(question).keys(), self._words_of(fact)
        missing, extra = asked - told - self._general, told - asked
        if len(missing) > len(asked) / 2 or any(map(str.isdigit, missing)):
            return True
        people = self._names(question) | self._people
        if missing & people or (missing and asked & told <= people):
            return True
        if any(missing & kind and extra & kind for kind in self._distinct):
            return True
        # "Car key" against "spare key": a shared word, with a different one before it on each side.
        before = {second: first for first, second in self._pairs(fact)}
        return any(
            first in missing and second in asked and before.get(second) in extra
            for first, second in self._pairs(question)
        )

    def _near(self, question: str, nearest: Sequence[_Candidate]) -> Record | None:
        asked = self._locale.key_words(question).keys() - self._general
        for each in nearest[:1]:
            if each.likeness >= (_NEAR if asked & self._words_of(each.text) else _WITH_MOST_WORDS):
                return each.fact
        return None

    def _on_the_subject(self, question: str, nearest: Sequence[_Candidate]) -> Record | None:
        """The nearest that is about what is asked after, though in other words."""
        asked = self._locale.key_words(question).keys() - self._general
        people = self._names(question) | (asked & self._people)
        is_ours = people or re.search(self._questions["personal"], self._plain(question))
        for each in nearest if is_ours else ():
            if each.likeness < _ON_THE_SUBJECT:
                break
            told = self._locale.key_words(each.text)
            subject = self._facts.claim_of(each.text).subject or set(list(told)[:1])
            is_other = any(
                asked & kind - told.keys() and told.keys() & kind - asked for kind in self._distinct
            )
            if asked & subject and people <= told.keys() and not is_other:
                return each.fact
        return None

    def _words_of(self, fact: str) -> set[str]:
        """With its subject, which may be unspoken: "I parked" is about the car."""
        return self._locale.key_words(fact).keys() | self._facts.claim_of(fact).subject

    def _pairs(self, text: str) -> Iterator[tuple[str, str]]:
        return itertools.pairwise(map(self._locale.stem, self._locale.plain_words(text)))

    def _mentioning(self, subject: str, facts: Sequence[Record], sentence: str) -> list[Record]:
        """Among all the facts, not the short list: none may be left behind when forgetting."""
        sought = self._locale.key_words(subject).keys()
        about = [
            fact for fact in facts if sought <= self._locale.key_words(fact.fields["text"]).keys()
        ]
        asked = set(self._facts.asked_of(sentence, [fact.fields["text"] for fact in about]))
        return [fact for fact in about if fact.fields["text"] in asked]

    def _names(self, text: str) -> set[str]:
        capitalised = (word for word in text.split()[1:] if word[0].isupper())
        return set(self._locale.key_words(" ".join(capitalised)))

    def _plain(self, text: str) -> str:
        return " ".join(self._locale.plain_words(text))


def _nearest(
    vector: NDArray[np.float32], facts: Sequence[Record], stored: Sequence[bytes]
) -> list[_Candidate]:
    likeness = np.empty(len(facts), np.float32)
    for start in range(0, len(facts), _BLOCK):
        block = b"".join([each[:_BYTES] for each in stored[start : start + _BLOCK]])
        vectors = np.frombuffer(block, np.float32).reshape(-1, len(vector))
        likeness[start : start + _BLOCK] = vectors @ vector
    best = np.argsort(-likeness)[:_SHORT_LIST]
    return [_Candidate(facts[index], float(likeness[index])) for index in best]
