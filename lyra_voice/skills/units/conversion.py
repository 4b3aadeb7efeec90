"""Unit conversion. The `units` service does the arithmetic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from lyra_voice.skill import (
    Act,
    Call,
    Locale,
    Outcome,
    Plan,
    Request,
    World,
    about,
    figure,
    following,
    refusing,
    saying,
)
from lyra_voice.skills.units.measures import IMPERIAL, US, Unit, is_blank, is_money, terms_in

LARGEST = 1e15
_TALLEST = 2.5  # metres


@dataclass(frozen=True)
class _Conversion:
    terms: Sequence[tuple[float, Unit]]
    target: Unit
    in_two_units: bool
    """As in "5 feet 10 inches"."""

    def within(self, system: str) -> "_Conversion":
        terms = [(amount, unit.within(system)) for amount, unit in self.terms]
        return replace(self, terms=terms, target=self.target.within(system))

    def for_pint(self) -> tuple[list[tuple[float, str]], str]:
        return [(amount, unit.for_pint) for amount, unit in self.terms], self.target.for_pint

    def worded(self, result: float) -> dict[str, str]:
        amounts = (_part(*term) or _amount(*term, exact=3) for term in self.terms)
        given = " ".join(amounts)
        return {"given": given, "result": self._result(result)}

    def _result(self, result: float) -> str:
        if not (self.in_two_units and self.target.smaller and 1 <= result < 1e6):
            return _amount(result, self.target)
        smaller, per = self.target.smaller
        whole, rest = divmod(round(result * per), per)
        text = _amount(whole, self.target) + (f" {_amount(rest, smaller)}" if rest else "")
        return (
            text
            if math.isclose(result * per, whole * per + rest)
            else about(text, self.target.locale)
        )


def convert(request: Request, world: World) -> Plan:
    source, target = request.slots.get("from", ""), request.slots.get("to", "")
    hours = request.seconds / 3600 if request.seconds else 1.0  # a length is read as one
    number = hours if request.number is None else request.number
    if is_money(f"{source} {target}", world.locale):
        return refusing("units.money")
    if request.confidence < request.clarity and _has_an_amount(target, request, world.locale):
        return refusing("maths.unclear")
    given, wanted = terms_in(source, world.locale), terms_in(target, world.locale)
    for said, known in ((source, given), (target, wanted)):
        if not known and not is_blank(said, world.locale):
            return refusing("units.unknown", unit=said)
    if not given and wanted and wanted[0][1].is_temperature:
        given = [(None, wanted[0][1].usual_target)]
    if not given:
        return refusing("units.what")
    terms = [(number, given[0][1])] + [(amount, unit) for amount, unit in given[1:] if amount]
    if len({unit for _, unit in terms}) == 1:
        terms = [(sum(amount for amount, _ in terms), terms[0][1])]
    if not all(abs(amount) < LARGEST for amount, _ in terms):
        return refusing("maths.too_big")
    vocabulary = world.locale.vocabulary("units")
    ingredient = _ingredient(request.text or "", world.locale)
    weighs = ingredient and not set(request.words).isdisjoint(vocabulary["weighing"])
    units = [unit for _, unit in wanted] or [
        Unit("gram", world.locale) if weighs else terms[0][1].usual_target
    ]
    ways = _ways(terms, units, weighed=ingredient not in (None, *vocabulary["liquids"]))
    arguments = {
        "conversions": [way.for_pint() for way in ways],
        "grams_per_cup": vocabulary["ingredients"][ingredient or vocabulary["liquids"][0]],
    }
    return Plan(
        call=Call("units", arguments),
        then=lambda outcome, world: _telling(outcome, ways, ingredient, request.text, world.locale),
    )


def _has_an_amount(unit: str, request: Request, locale: Locale) -> bool:
    """ "How many 250 ml glasses in two litres" has two amounts, and so is no conversion."""
    pairs = pairwise(request.words)
    is_counted = any(word == unit and locale.numerals.is_numeric(first) for first, word in pairs)
    return is_counted and request.number is not None


def another(old: Request, heard: Request, world: World) -> Request | None:
    """Another amount, another unit ("and in ounces?") or another ingredient ("and butter?")."""
    if heard.number is not None or not (name := heard.place or heard.label):
        return following.refilled(old, heard, world)
    if terms_in(name, world.locale) or not old.text:
        return replace(old, slots={**old.slots, "to": name})
    return replace(old, text=name)


def _ingredient(name: str, locale: Locale) -> str | None:
    vocabulary = locale.vocabulary("units")
    named = locale.key_words(name).keys() - locale.key_words(vocabulary["weighing_the_same"]).keys()
    known: Sequence[str] = vocabulary["ingredients"]
    return next((one for one in known if locale.key_words(one).keys() == named), None)


def _ways(
    terms: Sequence[tuple[float, Unit]], wanted: Sequence[Unit], *, weighed: bool
) -> list[_Conversion]:
    """As it was asked; or in US and in imperial measures, if nobody said which."""
    source, target = terms[0][1], wanted[0]
    if not weighed:
        source, target = source.beside(target), target.beside(source)
    metres = terms[0][0] * {"centimeter": 0.01, "meter": 1}.get(source.id, math.inf)
    is_a_height = target.id == "foot" and metres < _TALLEST
    in_two_units = target.id == "stone" or len(wanted) > 1 or is_a_height
    asked = _Conversion([(terms[0][0], source), *terms[1:]], target, in_two_units)
    if system := source.system or target.system:
        return [asked.within(system)]
    if source.is_regional or target.is_regional:
        return [asked]
    if "cup" in (source.id, target.id) and (source.has_two_sizes or target.has_two_sizes):
        return [asked.within(US)]  # whoever measures in cups has US pints
    if source.has_two_sizes or target.has_two_sizes:
        return [asked.within(US), asked.within(IMPERIAL), asked]
    return [asked if {source.id, target.id} & {"teaspoon", "tablespoon"} else asked.within(US)]


def _telling(
    outcome: Outcome,
    ways: Sequence[_Conversion],
    ingredient: str | None,
    named: str | None,
    locale: Locale,
) -> Plan:
    if outcome.failure:
        return refusing("units.failed")
    if not (results := outcome.values.get("results")):
        source, target = ways[-1].terms[0][1], ways[-1].target
        return refusing("units.mismatch", source=source.name(), target=target.name())
    if outcome.values["by_density"]:
        values = ways[0].worded(float(f"{results[0]:.3g}"))
        values["result"] = about(values["result"], locale)
        if ingredient:
            return saying("units.ingredient", ingredient=ingredient, **values)
        return saying("units.unknown_ingredient" if named else "units.depends", **values)
    if len(ways) == 1 or math.isclose(results[0], results[1]):
        return saying("units.result", **ways[-1].worded(results[-1]))
    both = zip(ways[:2], results, strict=False)
    return Plan(say=tuple(Act("units.result", way.worded(result)) for way, result in both))


def _part(amount: float, unit: Unit) -> str | None:
    """As a recipe says it: "half a cup"."""
    vocabulary = unit.locale.vocabulary("units")
    part, name = vocabulary["parts"].get(f"{amount:.3f}"), unit.name(one=True)
    article = vocabulary["articles"][name.startswith(tuple(vocabulary["after_an"]))]
    return f"{part} {article} {name}" if part and not unit.is_temperature else None


def _amount(amount: float, unit: Unit, exact: int = 2) -> str:
    if unit.is_temperature:
        amount = round(amount, 9)  # at zero, a float's noise would be all that is left
    number = figure(float(amount), unit.locale, exact=exact)
    return f"{number} {unit.name(one=number.split()[-1] == '1')}"
