"""Finds the template that explains a sentence best."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from lyra_voice.core.meaning import Request
from lyra_voice.language.grammar.fields import fields
from lyra_voice.language.grammar.slots import Reading, SlotReaders
from lyra_voice.language.grammar.templates import Compiler, Filled, Path, Template
from lyra_voice.skill import Skills, Trait
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Word, at, keys_of, written

Templates = Mapping[str, Sequence[str]]
"""By meaning."""

_PEELED = 0.01  # the cost of a word of politeness, so that "no thanks" is not "thanks"
_LONGEST_CLOSER = 6  # words
_COMPLETED = ("seconds", "label", "number", "when", "text", "items", "place", "old_when")
_TABLES = (
    *("intents", "doubtful", "sequels", "loose", "details", "marks", "personal", "hints"),
    *(
        "the_rest",
        "spared",
        "statements",
        "fragments",
        "openings",
        "endings",
    ),
    "left_over",
)


class Grammar:
    """The tables of templates in a locale, and the sentences that skills bring with them."""

    def __init__(self, locale: Locale, skills: Skills) -> None:
        """A skill's bad template is a ValueError."""
        self.locale, self.skills = locale, skills
        self.slots = SlotReaders(locale)
        added = Table(skills.wording(locale.code).sentences, Compiler(locale))
        self.tables = {**_tables_of(locale), "added": added}

    def slots_of(self, intent: str) -> set[str]:
        tables = (self.tables[name] for name in ("intents", "doubtful", "sequels", "added"))
        return {slot for table in tables for slot in table.slots.get(intent, ())}

    def sentence(self, text: str) -> "Sentence":
        return Sentence(self.locale.fluent(self.locale.split(text)), self)


class Sentence:
    """Words to be matched, with what the slots have read in them so far."""

    def __init__(self, words: Sequence[Word], grammar: Grammar) -> None:
        self.words, self.grammar = words, grammar
        self.locale, self.skills = grammar.locale, grammar.skills
        self.keys = keys_of(words)
        self._readings: dict[tuple[str, int], list[Reading]] = {}

    def __getitem__(self, span: slice) -> "Sentence":
        return self.of(self.words[span])

    def of(self, words: Sequence[Word]) -> "Sentence":
        """Another, under the same grammar."""
        return Sentence(words, self.grammar)

    def read(self, slot: str, start: int) -> list[Reading]:
        if (slot, start) not in self._readings:
            self._readings[slot, start] = list(self.grammar.slots[slot](self.keys, start))
        return self._readings[slot, start]

    def matches(self, table: str, intent: str | None = None) -> list["Match"]:
        """The best first. Of equals, the first in the files."""
        return self.grammar.tables[table].matches(self, intent)

    def best(self, table: str, intent: str | None = None) -> "Match | None":
        return next(iter(self.matches(table, intent)), None)

    def complete(self, request: Request, table: str) -> Request:
        """Fills the request's empty fields from every template of its intent that matches."""
        for match in self.matches(table, request.intent):
            request = completed(request, match.request(self))
        return request

    @cached_property
    def starts(self) -> list[int]:
        """Where the request may begin, as "okay", "so" and "could you" are peeled off."""
        starts = {0}
        for position in range(len(self.keys)):
            if position in starts:
                starts.update(self.locale.phrases("openers").ends(self.keys, position))
        return sorted(starts)

    @cached_property
    def ends(self) -> list[int]:
        ends, closers = [len(self.keys)], self.locale.phrases("closers")
        for start in reversed(range(1, len(self.keys))):
            if ends[-1] - start > _LONGEST_CLOSER:
                break
            quoted = self.keys[start - 1] in self.locale.listed("quoting")
            if not quoted and any(end in ends for end in closers.ends(self.keys, start)):
                ends.append(start)
        return ends

    @property
    def core(self) -> Sequence[Word]:
        """Without any politeness."""
        start = self.starts[-1]
        return self.words[start : min((end for end in self.ends if end > start), default=start)]


class Match(NamedTuple):
    meaning: str
    """An intent, and any slots that go with the wording: "lamp.dim change=up"."""
    cost: float
    start: int
    end: int
    filled: tuple[Filled, ...] = ()

    @property
    def intent(self) -> str:
        return self.meaning.split()[0]

    def request(self, sentence: Sentence) -> Request:
        found = fields(self.filled, sentence.words, sentence.locale)
        for name, value in (pair.replace("_", " ").split("=") for pair in self.meaning.split()[1:]):
            if name == "then":
                found[name] = Request(value)
            elif name in Request.__dataclass_fields__:
                found[name] = float(value) if name == "number" else value
            else:
                found["slots"][name] = value
        words = sentence.words[self.start : self.end]
        if sentence.skills.has(self.intent, Trait.VERBATIM):
            found = {"text": written(words), "slots": found["slots"]}
        return Request(self.intent, words=tuple(keys_of(words)), **found)


def completed(request: Request, found: Request) -> Request:
    empty = (name for name in _COMPLETED if getattr(request, name) in (None, ()))
    news: dict[str, Any] = {name: getattr(found, name) for name in empty}
    return replace(request, slots={**found.slots, **request.slots}, **news)


class Table:
    def __init__(self, templates: Templates, compiler: Compiler) -> None:
        self._templates: list[tuple[str, Template]] = [
            (meaning, compiler.compile(template))
            for meaning, group in templates.items()
            for template in group
        ]
        self.slots: dict[str, set[str]] = {}
        """Those of each intent, but for any that only a wording with its own values has."""
        for meaning, template in self._templates:
            intent = meaning.split()[0]
            is_usual = meaning == intent or intent not in templates
            self.slots.setdefault(intent, set()).update(template.slots if is_usual else ())
        # A bit for each set of words that some template needs one of. Few templates get past these.
        bits: dict[frozenset[str], int] = {}
        self._needs = [
            sum({bits.setdefault(need, 1 << len(bits)) for need in template.needs})
            for _, template in self._templates
        ]
        self._met_by: dict[str, int] = {}
        for need, bit in bits.items():
            for word in need:
                self._met_by[word] = self._met_by.get(word, 0) | bit

    def matches(self, sentence: Sentence, intent: str | None = None) -> list[Match]:
        return sorted(self._matches(sentence, intent), key=lambda match: match.cost)

    def _matches(self, sentence: Sentence, intent: str | None) -> Iterator[Match]:
        keys, met = sentence.keys, 0
        for key in keys:
            met |= self._met_by.get(key, 0)
        starts = {n: Path(n * _PEELED, (Filled("", n, n, None),)) for n in sentence.starts}
        openings = {at(keys, start) for start in starts}
        for needs, (meaning, template) in zip(self._needs, self._templates, strict=True):
            if needs & met != needs or (intent and meaning.split()[0] != intent):
                continue
            if template.first is not None and openings.isdisjoint(template.first):
                continue
            reached = template.follow(starts, keys, sentence.read)
            for end in sentence.ends:
                if (path := reached.get(end)) and end > path.filled[0].start:
                    cost = path.cost + (len(keys) - end) * _PEELED
                    yield Match(meaning, cost, path.filled[0].start, end, path.filled[1:])


@cache
def _tables_of(locale: Locale) -> Mapping[str, Table]:
    """They follow from the locale alone, and take a while to compile."""
    compiler = Compiler(locale)
    return {name: Table(locale.tables.get(name, {}), compiler) for name in _TABLES}
