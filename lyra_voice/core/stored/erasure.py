"""What is to be forgotten."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.text.facts import claim_of
from lyra_voice.text.vocabulary import key_words, plain_words, said_back, singular, stem

# These hold numbers, and nobody's words.
_WORDLESS = ("setting", "judgement", "mute", "quiet")
_TELLING_WORDS = 4  # of a fact, before a reply that was cut off counts as having told it


@dataclass(frozen=True)
class Erasure:
    everything: bool = False
    phrase: str = ""
    """Whatever holds all of these words."""
    quoted: tuple[str, ...] = ()
    """Facts: the turns that told them go."""
    conversation: str | None = None
    since: float = 0.0
    """The conversation's turns from this UTC timestamp on."""
    user: str | None = None
    """None is every user."""

    @property
    def reaches_records(self) -> bool:
        """Otherwise it is only about the log."""
        return self.everything or bool(self.phrase)

    def covers(self, text: str) -> bool:
        return self.everything or bool(self.words and self.words <= _singulars(text))

    def tells(self, text: str) -> bool:
        """Whether it has one of the facts word for word."""
        words = _in_a_row(text) if self.quoted else ""
        return any(fact in words for fact in self._wordings)

    def touches_on(self, text: str, *, to_the_memory: bool) -> bool:
        """Whether it was cut off in one of the facts, asked for it, or told an earlier version."""
        if not self.quoted:
            return False
        if to_the_memory:
            words = key_words(text).keys()
            return any(subject and subject <= words for subject in self._subjects)
        return _in_a_row(text).endswith(self._openings)

    def rest_of_record(self, record: Record) -> Record | None:
        """A list loses only the entries that are covered."""
        if record.kind in _WORDLESS:
            return record
        lists = {name: value for name, value in record.fields.items() if isinstance(value, list)}
        others = [value for name, value in record.fields.items() if name not in lists]
        if self.covers(text_of([record.key if not record.key.isdigit() else "", others])):
            return None
        rest = {
            name: [entry for entry in entries if not self.covers(text_of(entry))]
            for name, entries in lists.items()
        }
        return record if rest == lists else replace(record, fields={**record.fields, **rest})

    def rest_of_timer(self, timer: Timer) -> Timer | None:
        """An alarm must still ring, so it loses only its label. A reminder is its words."""
        if not timer.label or not self.covers(timer.label):
            return timer
        return None if timer.kind is Kind.REMINDER else replace(timer, label=None)

    @cached_property
    def words(self) -> set[str]:
        return _singulars(self.phrase)

    @cached_property
    def _wordings(self) -> set[str]:
        return set(_wordings(self.quoted))

    @cached_property
    def _openings(self) -> tuple[str, ...]:
        facts = [wording.split() for wording in self._wordings]
        cuts = ((fact, end) for fact in facts for end in range(_TELLING_WORDS, len(fact)))
        return tuple(f" {' '.join(fact[:end])} " for fact, end in cuts)

    @cached_property
    def _subjects(self) -> set[frozenset[str]]:
        claims = ((claim_of(fact).subject, key_words(fact).keys()) for fact in self.quoted)
        return {frozenset(subject & words or words) for subject, words in claims}


def text_of(value: Any) -> str:
    """All the strings in something that JSON can hold."""
    return " ".join(_strings(value))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _singulars(text: str) -> set[str]:
    return set(map(singular, plain_words(text)))


def _wordings(facts: Iterable[str]) -> Iterator[str]:
    """As a person says each, and as Lyra does."""
    return (_in_a_row(text) for fact in facts for text in (fact, said_back(fact)))


def _in_a_row(text: str) -> str:
    return f" {' '.join(map(stem, plain_words(text)))} "
