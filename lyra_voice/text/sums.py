"""Turns spoken arithmetic into an expression: "20 percent of 15 squared".

An amount of money keeps its sign, and "%" marks a result that is wanted as a percentage.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Keys, Phrases, Read, at, skip

LAST_RESULT = "last"
_DEEPEST = 6
_LONGEST_GOODS = 5  # words
_LINKING = ("charges", "over", "asking", "with", "taken_off", "put_on", "serving", "scaled_to")
_LONGEST_QUESTION = 9  # words
_ENDLESS = 16  # characters: a third is kept exact, and not as 0.333...
_NUMBER = re.compile(r"[(-]*\W?[\d.]+\)*")
_THAT = "(that)"  # no word has this key

_PERCENTAGE = re.compile(r"\([\d.]+ / 100\)")
# The forms that add or take away: the sign, and which side is the change.
_CHANGES = {
    "{} + {}": ("+", 1),
    "{} - {}": ("-", 1),
    "{1} + {0}": ("+", 0),
    "{1} - ({0})": ("-", 0),
}

_Term = tuple[int, str]


def _joined(form: str, *sides: str) -> str:
    """A percentage that is added or taken away is one of the other side: 80 plus 10% is 88."""
    if form in _CHANGES:
        sign, side = _CHANGES[form]
        if _PERCENTAGE.fullmatch(sides[side]) and not _PERCENTAGE.fullmatch(sides[1 - side]):
            return f"({sides[1 - side]}) * (1 {sign} {sides[side]})"
    return form.format(*sides)


class Sums:
    def __init__(self, locale: Locale) -> None:
        self._locale, self._words = locale, locale["sums"]
        kinds = ("before", "between", "after", "closing", "pairs")
        pairs = self._words["pairs"]
        self._kinds = {kind: Phrases(self._words[kind]) for kind in kinds}
        self._links = {opening: Phrases(filter(None, forms)) for opening, forms in pairs.items()}
        self._measures, self._counted = locale.listed("measures"), Phrases(self._words["counted"])
        self._phrases = {kind: Phrases(self._words[kind]) for kind in _LINKING}
        self._people = frozenset(self._words["people"])
        self._currencies: dict[str, str] = self._words["currencies"]

    def whole(self, keys: Keys, position: int) -> Iterator[_Term]:
        """The expression that starts here, and its end. A number alone is no sum."""
        found = self._chain(keys, position, 0)
        if not found or _NUMBER.fullmatch(found[1]):
            return
        hour = (
            self._locale.numerals.number(keys, position + 1)
            if keys[position] == self._words["half"]
            else None
        )
        if hour and hour.end == found[0] and hour.value in range(1, 13):
            return  # "half seven" is a time
        # "350 grams times 3" is a sum, but "2 hours plus 30 minutes" is not 32.
        said = self._measures.intersection(keys[position : found[0]])
        units = set(map(self._locale.singular, said))
        if any(self._over_time(keys, n) for n in range(position, found[0])):
            units -= {unit for rates in self._words["rates"].values() for unit in rates}
        if len(units) < 2:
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
        end, expression = self._scaled(keys, first, depth) or self._repriced(keys, first) or first
        while (sign := self._sign("between", keys, end)) and (
            term := self._term(keys, sign[0], depth)
        ):
            is_of_people = keys[term[0] - 1] in self._people
            if " ".join(keys[end : sign[0]]) in self._words["only_of_people"] and not is_of_people:
                break
            end, expression = term[0], _joined(sign[1], expression, term[1])
        for start in (end, self._phrases["asking"].skip(keys, end)):
            if closing := self._sign("closing", keys, start):
                return closing[0], closing[1].format(expression)
        return end, expression

    def _after(self, kind: str, keys: Keys, position: int, depth: int) -> _Term | None:
        start = self._phrases[kind].skip(keys, position)
        return self._term(keys, start, depth) if start > position else None

    def _scaled(self, keys: Keys, amount: _Term, depth: int) -> _Term | None:
        """As in "300 grams for four, how much for six"."""
        old = self._after("serving", keys, amount[0], depth)
        new = old and self._after("scaled_to", keys, old[0], depth)
        return (new[0], f"({amount[1]} / {old[1]} * {new[1]})") if old and new else None

    def _repriced(self, keys: Keys, price: _Term) -> _Term | None:
        """As in "£48 with 25 percent off"."""
        change = self._after("with", keys, price[0], 0)
        if not (change and _PERCENTAGE.fullmatch(change[1])):
            return None
        end = self._phrases["taken_off"].skip(keys, change[0])
        if end > change[0] or keys[end - 1] in self._words["taken_off"]:
            return end, _joined("{} - {}", price[1], change[1])
        end = self._phrases["put_on"].skip(keys, end)
        is_added = end > change[0] or keys[end - 1] in self._words["charges"]
        return (end, _joined("{} + {}", price[1], change[1])) if is_added else None

    def _term(self, keys: Keys, position: int, depth: int) -> _Term | None:
        position = skip(keys, position, *self._words["before_number"])
        if at(keys, position) in self._words["articles"] and self._opens_an_amount(
            keys, position + 1
        ):
            position += 1  # "a 15 percent tip"
        if depth > _DEEPEST or (found := self._operand(keys, position, depth + 1)) is None:
            return None
        end, expression = found
        while sign := self._sign("after", keys, end):
            end, expression = sign[0], sign[1].format(expression)
            if not self._sign("between", keys, end):
                end = self._phrases["charges"].skip(keys, end)  # "20 percent VAT"
        if times := self._over_time(keys, end) or self._at_a_price(keys, end, depth):
            return times[0], f"({expression} * {times[1]})"
        return end, expression

    def _at_a_price(self, keys: Keys, position: int, depth: int) -> _Term | None:
        """What follows the three of "three packs of rice at 90p each"."""
        for n in range(position, min(position + _LONGEST_GOODS, len(keys))):
            if self._locale.numerals.is_numeric(keys[n]):
                break
            if keys[n] in self._words["at"] and (price := self._term(keys, n + 1, depth + 1)):
                is_each = self._words["each"] in keys[price[0] - 1 : price[0]]
                is_money = price[1][0] in self._currencies.values()
                return price if is_each or (is_money and keys[n] == self._words["at"][0]) else None
        return None

    def _over_time(self, keys: Keys, position: int) -> _Term | None:
        """How many times it is paid: "a month for two years"."""
        rates = self._words["rates"].get(at(keys, position + 1))
        if not rates or at(keys, position) not in self._words["per"]:
            return None
        for link in range(position + 2, position + 2 + _LONGEST_QUESTION):
            if self._locale.numerals.is_numeric(at(keys, link)) or (
                self._sign("between", keys, link) and at(keys, link) not in self._words["over"]
            ):
                break
            if (start := self._phrases["over"].skip(keys, link)) > link:
                count = self._locale.numerals.quantity(keys, start)
                count = count or Read(1, skip(keys, start, *self._words["per"]))
                if each := rates.get(at(keys, count.end).removesuffix("s")):
                    return count.end + 1, f"{count.value * each:f}".rstrip("0").rstrip(".")
        return None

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
            return self._pair(keys, pair[0], " ".join(keys[position : pair[0]]), depth)
        if money := self._money(keys, position):
            return money
        read = self._locale.numerals.number(keys, position)
        if not read or at(keys, read.end) != "/":
            read = self._locale.numerals.quantity(keys, position)
        if read is None:
            return None
        figures = format(Decimal(repr(read.value)).normalize(), "f")
        if len(figures) > _ENDLESS and (ratio := Fraction(read.value).limit_denominator(10)) != 0:
            figures = f"({ratio})".replace("/", " / ") if float(ratio) == read.value else figures
        figures = f"({figures})" if read.value < 0 else figures
        if table := self._words["tables"].get(at(keys, read.end)):  # "seven eights"
            return read.end + 1, f"{figures} * {table}"
        # "A third of 90": the fraction has taken the "of".
        if keys[read.end - 1] in self._words["of"] and (whole := self._term(keys, read.end, depth)):
            return whole[0], f"({figures} * {whole[1]})"
        return self._counted.skip_all(keys, skip(keys, read.end, *self._measures)), figures

    def _opens_an_amount(self, keys: Keys, position: int) -> bool:
        key = at(keys, position)
        return (
            key[:1].isdigit() or key in self._currencies or key in self._locale["numbers"]["names"]
        )

    def _money(self, keys: Keys, position: int) -> _Term | None:
        """As in "£4.50", "86 pounds 40", "a dollar and ten cents" and "75p"."""
        numerals, hundredths = self._locale.numerals, self._words["hundredths"]
        after_article = skip(keys, position, *self._words["articles"])
        if note := self._words["notes"].get(at(keys, after_article)):
            return after_article + 1, note
        written = at(keys, position) if at(keys, position) in self._currencies.values() else ""
        read = numerals.quantity(keys, position + bool(written))
        if read is None and after_article > position:
            read = Read(1, after_article)
        if read is None:
            return None
        amount, end = Decimal(repr(read.value)), read.end
        if written:
            sign = written
        elif at(keys, end) in hundredths:
            sign, amount, end = hundredths[keys[end]], amount / 100, end + 1
        elif sign := self._currencies.get(at(keys, end), ""):
            end += 1
            start = skip(keys, end, self._locale["numbers"]["and"])
            if (rest := numerals.number(keys, start)) and rest.value < 100:
                unit = at(keys, rest.end)
                if unit in self._measures:
                    return None  # "2 pounds 4 ounces"
                counts = unit in self._words["counted"] and unit != self._words["each"]
                if unit in hundredths or (start == end and not counts):
                    amount += Decimal(repr(rest.value)) / 100
                    end = rest.end + (unit in hundredths)
        else:
            return None
        return self._counted.skip_all(keys, end), f"{sign}{amount.normalize():f}"

    def _pair(self, keys: Keys, position: int, opening: str, depth: int) -> _Term | None:
        """As in "subtract 3 from 10" and "the sum of 1, 2 and 3"."""
        if (first := self._term(keys, position, depth)) is None:
            return None
        end, expression = first
        forms, count = self._words["pairs"][opening], 1
        while True:
            start = self._links[opening].skip(keys, end)
            link = " ".join(keys[end:start])
            if link not in forms or (term := self._term(keys, start, depth)) is None:
                whole = f"(({expression}) / {count})" if opening in self._words["means"] else None
                return (end, whole or f"({expression})") if count > 1 else None
            end, expression, count = term[0], _joined(forms[link], expression, term[1]), count + 1
