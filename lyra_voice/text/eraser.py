"""What an erasure reaches, going by a language's words."""

from dataclasses import dataclass, replace
from functools import cached_property

from lyra_voice.core.stored.erasure import Erasure, text_of
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.timers import OVERTAKEN, Timer
from lyra_voice.text.facts import Facts
from lyra_voice.text.locale import Locale

# These hold numbers, and nobody's words.
_WORDLESS = ("setting", "judgement", "mute", "quiet", "stopwatch")
# Lyra's own notes on a record. "Forget quiet" is not about a notice that it kept quiet.
_BOOKKEEPING = {
    "notice": ("priority", "outcome", "reason", "shelved"),
    "phrase": ("evidence",),
    OVERTAKEN: ("kind", "local"),
}
_TELLING_WORDS = 4  # of a fact, before a reply that was cut off counts as having told it


@dataclass(frozen=True)
class Eraser:
    erasure: Erasure
    locale: Locale

    def covers(self, text: str) -> bool:
        return self.erasure.everything or bool(self.words and self.words <= self._singulars(text))

    def tells(self, text: str) -> bool:
        """Whether it has one of the facts word for word."""
        words = self._in_a_row(text) if self.erasure.quoted else ""
        return any(fact in words for fact in self._wordings)

    def touches_on(self, text: str, *, to_the_memory: bool) -> bool:
        """Whether it was cut off in one of the facts, asked for it, or told an earlier version."""
        if not self.erasure.quoted:
            return False
        if to_the_memory:
            words = self.locale.key_words(text).keys()
            return any(subject and subject <= words for subject in self._subjects)
        return self._in_a_row(text).endswith(self._openings)

    def rest_of_record(self, record: Record) -> Record | None:
        """A list loses only the entries that are covered."""
        if record.kind in _WORDLESS:
            return record
        lists = {name: value for name, value in record.fields.items() if isinstance(value, list)}
        unread = {*lists, *_BOOKKEEPING.get(record.kind, ())}
        others = [value for name, value in record.fields.items() if name not in unread]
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
        return None if timer.kind.is_its_words else replace(timer, label=None)

    @cached_property
    def words(self) -> set[str]:
        return self._singulars(self.erasure.phrase)

    @cached_property
    def _wordings(self) -> set[str]:
        """Each fact as a person says it, and as Lyra does."""
        facts = self.erasure.quoted
        return set(map(self._in_a_row, (*facts, *map(self.locale.said_back, facts))))

    @cached_property
    def _openings(self) -> tuple[str, ...]:
        facts = [wording.split() for wording in self._wordings]
        cuts = ((fact, end) for fact in facts for end in range(_TELLING_WORDS, len(fact)))
        return tuple(f" {' '.join(fact[:end])} " for fact, end in cuts)

    @cached_property
    def _subjects(self) -> set[frozenset[str]]:
        claim_of = Facts(self.locale).claim_of
        claims = (
            (claim_of(fact).subject, self.locale.key_words(fact).keys())
            for fact in self.erasure.quoted
        )
        return {frozenset(subject & words or words) for subject, words in claims}

    def names(self, word: str) -> bool:
        return not self.words.isdisjoint(self._singulars(word))

    def _singulars(self, text: str) -> set[str]:
        return set(map(self.locale.singular, self.locale.plain_words(text)))

    def _in_a_row(self, text: str) -> str:
        return f" {' '.join(map(self.locale.stem, self.locale.plain_words(text)))} "
