"""Finds the template that explains a sentence best."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from lyra_voice.core.meaning import Request
from lyra_voice.language.grammar.slots import fields, reader
from lyra_voice.language.grammar.templates import Compiler, Filled, Path, Template
from lyra_voice.locale.data import english
from lyra_voice.text.words import Word, at, keys_of, listed, phrases, written

_PEELED = 0.01  # the cost of a word of politeness, so that "no thanks" is not "thanks"
_LONGEST_CLOSER = 6  # words


class Sentence:
    """Words to be matched, with what the slots have read in them so far."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words
        self.keys = keys_of(words)
        self._readings: dict[tuple[str, int], list[tuple[int, float, Any]]] = {}

    def read(self, slot: str, start: int) -> list[tuple[int, float, Any]]:
        if (slot, start) not in self._readings:
            self._readings[slot, start] = list(reader(slot)(self.keys, start))
        return self._readings[slot, start]

    @cached_property
    def starts(self) -> list[int]:
        """Where the request may begin, as "okay", "so" and "could you" are peeled off."""
        starts = {0}
        for position in range(len(self.keys)):
            if position in starts:
                starts.update(phrases("openers").ends(self.keys, position))
        return sorted(starts)

    @cached_property
    def ends(self) -> list[int]:
        ends = [len(self.keys)]
        for start in reversed(range(1, len(self.keys))):
            if ends[-1] - start > _LONGEST_CLOSER:
                break
            quoted = self.keys[start - 1] in listed("quoting")
            if not quoted and any(end in ends for end in phrases("closers").ends(self.keys, start)):
                ends.append(start)
        return ends

    @property
    def core(self) -> Sequence[Word]:
        """Without any politeness."""
        start = self.starts[-1]
        return self.words[start : min((end for end in self.ends if end > start), default=start)]


class Match(NamedTuple):
    meaning: str
    """An intent, and any slots that go with the wording: "voice.volume change=up"."""
    cost: float
    start: int
    end: int
    filled: tuple[Filled, ...] = ()

    @property
    def intent(self) -> str:
        return self.meaning.split()[0]

    def request(self, sentence: Sentence) -> Request:
        found = fields(self.filled, sentence.words)
        for name, value in (pair.replace("_", " ").split("=") for pair in self.meaning.split()[1:]):
            if name == "then":
                found[name] = Request(value)
            elif name in Request.__dataclass_fields__:
                found[name] = float(value) if name == "number" else value
            else:
                found["slots"][name] = value
        words = sentence.words[self.start : self.end]
        if self.intent in listed("passed_on_whole"):
            found = {"text": written(words), "slots": found["slots"]}
        return Request(self.intent, words=tuple(keys_of(words)), **found)


class Grammar:
    def __init__(self, templates: Mapping[str, Sequence[str]]) -> None:
        self._templates: list[tuple[str, Template]] = [
            (meaning, _compiler().compile(template))
            for meaning, group in templates.items()
            for template in group
        ]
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

    def matches(self, sentence: Sentence, intent: str | None = None) -> Iterator[Match]:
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

    def best(self, sentence: Sentence, intent: str | None = None) -> Match | None:
        """Of equals, the first in the file."""
        return min(self.matches(sentence, intent), key=lambda match: match.cost, default=None)

    def complete(self, request: Request, sentence: Sentence) -> Request:
        """Fills the request's empty fields from every template of its intent that matches."""
        for match in sorted(self.matches(sentence, request.intent), key=lambda match: match.cost):
            found = match.request(sentence)
            news = {
                name: getattr(found, name)
                for name in (
                    "seconds",
                    "label",
                    "number",
                    "when",
                    "text",
                    "items",
                    "place",
                    "old_when",
                )
                if getattr(request, name) in (None, ())
            }
            request = replace(request, slots={**found.slots, **request.slots}, **news)
        return request


@cache
def _compiler() -> Compiler:
    return Compiler(english()["rules"])


@cache
def grammar(table: str) -> Grammar:
    return Grammar(english()[table])
