"""What is to be forgotten."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from lyra_voice.core.records import Record
from lyra_voice.core.timers import Kind, Timer
from lyra_voice.core.vocabulary import key_words, plain_words, singular

# These hold numbers, and nobody's words.
_WORDLESS = ("setting", "judgement", "mute", "quiet")


@dataclass(frozen=True)
class Erasure:
    everything: bool = False
    phrase: str = ""
    """Whatever holds all of these words."""
    quoted: tuple[str, ...] = ()
    """Turns of the log that share a key word with one of these texts."""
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
        return self.everything or bool(self._words and self._words <= _singulars(text))

    def covers_turn(self, text: str) -> bool:
        return self.covers(text) or bool(self._traces and self._traces & key_words(text).keys())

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
    def _words(self) -> set[str]:
        return _singulars(self.phrase)

    @cached_property
    def _traces(self) -> set[str]:
        return {stem for text in self.quoted for stem in key_words(text)}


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
