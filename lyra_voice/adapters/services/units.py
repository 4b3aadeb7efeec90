"""Conversions by pint, which is loaded only when the first one is asked for."""

from collections.abc import Mapping
from threading import Event
from typing import Any

import pint

from lyra_voice.config import Config
from lyra_voice.core.calls import Service

# pint's own year has 365.25 days, and its acre is the US survey's.
_EVERYDAY_UNITS = (
    "common_month = common_year / 12",
    "common_decade = 10 * common_year",
    "common_century = 100 * common_year",
    "dessertspoon = 2 * teaspoon",
    "metric_cup = 250 * milliliter",
    "metric_teaspoon = 5 * milliliter",
    "metric_tablespoon = 15 * milliliter",
    "australian_tablespoon = 20 * milliliter",
    "metric_pound = 500 * gram",
    "butter_stick = 4 * ounce",
    "international_acre = 43560 * foot ** 2",
)


def open(_config: Config) -> Service:
    registry: Any = pint.UnitRegistry()
    for definition in _EVERYDAY_UNITS:
        registry.define(definition)

    def convert(arguments: Mapping[str, Any], _cancelled: Event) -> Mapping[str, Any]:
        """Each conversion is some (amount, unit) terms to add, and the unit of their sum."""
        density = registry.Quantity(arguments["grams_per_cup"], "gram / cup")
        results, by_density = [], False
        for terms, target in arguments["conversions"]:
            first, *others = (registry.Quantity(float(amount), unit) for amount, unit in terms)
            try:
                total = sum(others, first)
                by_density = not total.is_compatible_with(target)
                if by_density:
                    total = total * density if total.check("[volume]") else total / density
                results.append(total.to(target).magnitude)
            except pint.PintError:
                return {}
        return {"results": results, "by_density": by_density}

    return convert
