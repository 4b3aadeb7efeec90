"""Draws sentences from templates, so that recognition can be told what can be said."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from random import Random

import hassil

from lyra_voice.core.sayable import FREE

_DRAWS = 40  # from one template
_REPEATS = 0.1  # of its draws; after so many, a template has little more to give


class Sampler:
    def __init__(
        self, rules: Mapping[str, str], slots: Mapping[str, str], draws: int = _DRAWS
    ) -> None:
        """`slots` has a template for what fills each. One that has none takes any words."""
        self._rules, self._slots, self._draws = rules, slots, draws
        self._parsed = cache(lambda template: hassil.parse_sentence(template).expression)
        self._random = Random(0)

    def sentences(self, templates: Iterable[str]) -> Iterator[str]:
        for template in templates:
            drawn: dict[str, None] = {}
            for count in range(self._draws):
                if count - len(drawn) < _REPEATS * self._draws:
                    drawn[" ".join(self._draw(self._parsed(template)).lower().split())] = None
            yield from drawn

    def _draw(self, part: hassil.expression.Expression) -> str:
        match part:
            case hassil.TextChunk():
                return part.text
            case hassil.Alternative():
                return self._draw(self._random.choice(part.items))
            case hassil.Permutation():
                return " ".join(map(self._draw, self._random.sample(part.items, len(part.items))))
            case hassil.Sequence():
                return "".join(map(self._draw, part.items))
            case hassil.RuleReference():
                return self._draw(self._parsed(self._rules[part.rule_name]))
            case hassil.ListReference() if part.list_name in self._slots:
                return self._draw(self._parsed(self._slots[part.list_name]))
        return FREE
