"""Turns spoken arithmetic into an expression: "20 percent of 15 squared"."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Keys, Phrases, at, skip

LAST_RESULT = "last"
_DEEPEST = 6
_ENDLESS = 16  # characters: a third is kept exact, and not as 0.333...
_THAT = "(that)"  # no word has this key

_Term = tuple[int, str]


class Sums:
    def __init__(self, locale: Locale) -> None:
        self._locale, self._words = locale, locale["sums"]
        kinds = ("before", "between", "after", "pairs")
        self._kinds = {kind: Phrases(self._words[kind]) for kind in kinds}
        self._measures = locale.listed("measures") | set(self._words["money"])

    def whole(self, keys: Keys, position: int) -> Iterator[_Term]:
        """The expression that starts here, and its end. A number alone is no sum."""
        found = self._chain(keys, position, 0)
        if not found or found[1].lstrip("(-").rstrip(")").replace(".", "").isdigit():
            return
        hour = (
            self._locale.numerals.number(keys, position + 1)
            if keys[position] == self._words["half"]
            else None
        )
        if hour and hour.end == found[0] and hour.value in range(1, 13):
            return  # "half seven" is a time
        # "350 grams times 3" is a sum, but "2 hours plus 30 minutes" is not 32.
        if (
            len(
                {
                    self._locale.singular(key)
                    for key in keys[position : found[0]]
                    if key in self._measures
                }
            )
            < 2
        ):
            yield found

    def next_steps(self, keys: Keys, position: int) -> Iterator[_Term]:
        """As in "plus 12" and "divide that by 4", where `LAST_RESULT` stands for "that"."""
        rest = [_THAT if key in self._words["that"] else key for key in keys[position:]]
        added = _THAT not in rest
        found = self._chain([_THAT] * added + rest, 0, 0)
        if found and found[1] != LAST_RESULT and found[1].count(LAST_RESULT) == 1:
            yield position + found[0] - added, found[1]

    def _sign(self, kind: str, keys: Keys, position: int) -> _Term | None:
        end = self._kinds[kind].skip(keys, position)
        return (end, self._words[kind][" ".join(keys[position:end])]) if end > position else None

    def _chain(self, keys: Keys, position: int, depth: int) -> _Term | None:
        if (first := self._term(keys, position, depth)) is None:
            return None
        end, expression = first
        while (sign := self._sign("between", keys, end)) and (
            term := self._term(keys, sign[0], depth)
        ):
            form = sign[1]
            # "80 plus 10 percent" is 88.
            if keys[term[0] - 1] == self._words["percent"] and form in ("{} + {}", "{} - {}"):
                form = f"({{}}) * ({form.format(1, '{}')})"
            end, expression = term[0], form.format(expression, term[1])
        return end, expression

    def _term(self, keys: Keys, position: int, depth: int) -> _Term | None:
        position = skip(keys, position, *self._words["before_number"])
        position += at(keys, position) == self._words["a"] and at(keys, position + 1)[:1].isdigit()
        if depth > _DEEPEST or (found := self._operand(keys, position, depth + 1)) is None:
            return None
        end, expression = found
        while sign := self._sign("after", keys, end):
            end, expression = sign[0], sign[1].format(expression)
        return end, expression

    def _operand(self, keys: Keys, position: int, depth: int) -> _Term | None:
        if at(keys, position) == _THAT:
            return position + 1, LAST_RESULT
        if at(keys, position) == "(":
            inner = self._chain(keys, position + 1, depth)
            return (inner[0] + 1, f"({inner[1]})") if inner and at(keys, inner[0]) == ")" else None
        if sign := self._sign("before", keys, position):
            term = self._term(keys, sign[0], depth)
            return (term[0], sign[1].format(term[1])) if term else None
        if pair := self._sign("pairs", keys, position):
            return self._pair(
                keys, pair[0], self._words["pairs"][" ".join(keys[position : pair[0]])], depth
            )
        read = self._locale.numerals.number(keys, position)
        if not read or at(keys, read.end) != "/":
            read = self._locale.numerals.quantity(keys, position)
        if read is None:
            return None
        figures = format(Decimal(repr(read.value)).normalize(), "f")
        if len(figures) > _ENDLESS and (ratio := Fraction(read.value).limit_denominator(10)) != 0:
            figures = f"({ratio})".replace("/", " / ") if float(ratio) == read.value else figures
        figures = f"({figures})" if read.value < 0 else figures
        # "A third of 90": the fraction has taken the "of".
        if keys[read.end - 1] in self._words["of"] and (whole := self._term(keys, read.end, depth)):
            return whole[0], f"({figures} * {whole[1]})"
        return read.end + (at(keys, read.end) in self._measures), figures

    def _pair(self, keys: Keys, position: int, forms: dict[str, str], depth: int) -> _Term | None:
        """As in "subtract 3 from 10" and "the sum of 1, 2 and 3"."""
        if (first := self._term(keys, position, depth)) is None:
            return None
        end, expression = first
        while True:
            link = at(keys, end) if at(keys, end) in forms else ""
            if link not in forms or (term := self._term(keys, end + bool(link), depth)) is None:
                return (end, f"({expression})") if end > first[0] else None
            end, expression = term[0], forms[link].format(expression, term[1])
