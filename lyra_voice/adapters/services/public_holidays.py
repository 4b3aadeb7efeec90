"""A country's public holidays, from the `holidays` package."""

from collections.abc import Mapping
from threading import Event
from typing import Any

import holidays

from lyra_voice.config import Config
from lyra_voice.core.calls import Service, ServiceError

# The United Kingdom's nations have only some in common, so one must stand for it.
_USUAL_SUBDIVISION = {"GB": "ENG"}


def open(config: Config) -> Service:
    def look_up(arguments: Mapping[str, Any], _cancelled: Event) -> Mapping[str, Any]:
        """`days` are (date, name) pairs in order. With `festivals`, not all are days off."""
        country, festivals = arguments["country"], arguments.get("festivals")
        part = None if festivals else config.locale.subdivision.upper()
        try:
            kinds = holidays.country_holidays(country).supported_categories if festivals else None
            known = holidays.country_holidays(
                country,
                subdiv=part or _USUAL_SUBDIVISION.get(country),
                years=arguments["years"],
                language="en_US" if festivals else config.locale.language.replace("-", "_"),
                categories=kinds,
            )
        except NotImplementedError as error:
            message = f"{error}. Correct locale.language or locale.subdivision."
            raise ServiceError("unknown", message) from None
        return {"days": [(day, name) for day in sorted(known) for name in known.get_list(day)]}

    return look_up
