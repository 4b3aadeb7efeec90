"""Matches hassil's templates word by word, with slots that read their own values.

hassil parses the templates. Its own matcher tries every way to fill the wildcards; this one keeps
only the cheapest way to reach each word, so that its time is bounded by the sentence's length.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise, permutations
from typing import Any, NamedTuple

import hassil
from hassil.parser import ParseError

from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Keys, keys_of

_OPTIONAL_ENDING = re.compile(r"(\w+)\[(\w+)\]")
_WITHIN_A_WORD = re.compile(r"\w[\[(]|[\])]\w")


class Filled(NamedTuple):
    slot: str
    start: int
    end: int
    value: Any


class Path(NamedTuple):
    cost: float
    """About the number of words that only a wildcard explains."""
    filled: tuple[Filled, ...] = ()


Paths = dict[int, Path]
"""By the position that each has reached."""
Readings = Callable[[str, int], Iterable[tuple[int, float, Any]]]
"""For a slot's name and a position: each end, cost and value."""


def _keep(paths: Paths, position: int, path: Path) -> None:
    if position not in paths or path.cost < paths[position].cost:
        paths[position] = path


class Template:
    first: frozenset[str] | None = None
    """The words that it can begin with, where that is known."""
    optional = False
    needs: tuple[frozenset[str], ...] = ()
    """A sentence that matches holds a word from each of these sets."""
    slots: frozenset[str] = frozenset()

    def follow(self, paths: Paths, keys: Keys, read: Readings) -> Paths:
        raise NotImplementedError


def _first_of(templates: Sequence[Template]) -> frozenset[str] | None:
    known = [template.first for template in templates if template.first is not None]
    return frozenset().union(*known) if len(known) == len(templates) else None


class _Words(Template):
    def __init__(self, words: list[str]) -> None:
        self._words = words
        self.first = frozenset(words[:1])
        self.needs = tuple(frozenset({word}) for word in words)

    def follow(self, paths: Paths, keys: Keys, read: Readings) -> Paths:
        words, size = self._words, len(self._words)
        return {n + size: path for n, path in paths.items() if keys[n : n + size] == words}


class _Slot(Template):
    def __init__(self, name: str) -> None:
        self._name, self.slots = name, frozenset({name})

    def follow(self, paths: Paths, keys: Keys, read: Readings) -> Paths:
        reached: Paths = {}
        for start, path in paths.items():
            for end, cost, value in read(self._name, start):
                if end not in reached or path.cost + cost < reached[end].cost:
                    filled = Filled(self._name, start, end, value)
                    reached[end] = Path(path.cost + cost, (*path.filled, filled))
        return reached


class _Series(Template):
    def __init__(self, parts: Sequence[Template]) -> None:
        self._parts = parts
        self.slots = frozenset().union(*(part.slots for part in parts))
        self.optional = all(part.optional for part in parts)
        required = next((n for n, part in enumerate(parts) if not part.optional), len(parts))
        self.first = _first_of(parts[: required + 1])
        self.needs = tuple(need for part in parts for need in part.needs)

    def follow(self, paths: Paths, keys: Keys, read: Readings) -> Paths:
        for part in self._parts:
            if not (paths := part.follow(paths, keys, read)):
                break
        return paths


class _Choice(Template):
    def __init__(self, options: Sequence[Template]) -> None:
        self._open = [option for option in options if option.first is None or option.optional]
        self._by_word: dict[str, list[Template]] = {}
        for option in options:
            for word in option.first or ():
                self._by_word.setdefault(word, []).append(option)
        self.first = _first_of(options)
        self.slots = frozenset().union(*(option.slots for option in options))
        self.optional = any(option.optional for option in options)
        if all(option.needs for option in options):
            self.needs = (frozenset().union(*(option.needs[-1] for option in options)),)

    def follow(self, paths: Paths, keys: Keys, read: Readings) -> Paths:
        options = dict.fromkeys(
            option for n in paths if n < len(keys) for option in self._by_word.get(keys[n], ())
        )
        reached: Paths = {}
        for option in (*options, *self._open):
            for position, path in option.follow(paths, keys, read).items():
                _keep(reached, position, path)
        return reached


class Compiler:
    def __init__(self, locale: Locale) -> None:
        self._locale = locale
        self._compiled: dict[str, Template] = {}

    def compile(self, template: str) -> Template:
        if template not in self._compiled:
            try:
                self._compiled[template] = self._build(parse(template))
            except (ParseError, KeyError) as error:
                raise ValueError(f"{template!r} is not a sentence template") from error
        return self._compiled[template]

    def _build(self, part: hassil.expression.Expression) -> Template:
        match part:
            case hassil.TextChunk() if words := self._keys_in(part.text):
                return _Words(words)
            case hassil.ListReference():
                return _Slot(part.list_name)
            case hassil.RuleReference():
                return self.compile(self._locale["rules"][part.rule_name])
            case hassil.Alternative():
                return _Choice([self._build(item) for item in part.items])
            case hassil.Permutation():
                parts = [self._build(item) for item in part.items]
                return _Choice([_Series(order) for order in permutations(parts)])
            case hassil.Sequence():
                parts = [self._build(item) for item in _with_whole_texts(part.items)]
                return parts[0] if len(parts) == 1 else _Series(parts)
        return _Series([])

    def _keys_in(self, text: str) -> list[str]:
        """A sentence comes without its padding, so a template must too."""
        keys = keys_of(self._locale.split(text))
        return [
            key for before, key in pairwise(["", *keys]) if not self._locale.is_padding(key, before)
        ]


def parse(template: str) -> hassil.expression.Expression:
    template = _OPTIONAL_ENDING.sub(r"(\1|\1\2)", template)
    unbalanced = any(template.count(a) != template.count(b) for a, b in ("()", "[]", "{}", "<>"))
    if unbalanced or _WITHIN_A_WORD.search(template) or not template.strip():
        raise ParseError(template)
    return hassil.parse_sentence(template).expression


def _with_whole_texts(parts: Iterable[Any]) -> Iterator[Any]:
    """hassil gives each word apart, but a language may read several as one."""
    for is_text, run in groupby(parts, lambda part: isinstance(part, hassil.TextChunk)):
        if not is_text:
            yield from run
        elif text := " ".join(word for part in run for word in part.text.split()):
            yield hassil.TextChunk(text)
