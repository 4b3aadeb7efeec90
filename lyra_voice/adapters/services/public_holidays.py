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
            calendar = holidays.country_holidays(country)
            kinds = calendar.supported_categories if festivals else None
            tongues = (config.locale.language.replace("-", "_"), config.locale.code)
            alike = (t for t in calendar.supported_languages if t.startswith(config.locale.code))
            language = next((t for t in tongues if t in calendar.supported_languages), None)
            known = holidays.country_holidays(
                country,
                subdiv=part or _USUAL_SUBDIVISION.get(country),
                years=arguments["years"],
                language="en_US" if festivals else language or next(alike, None),
                categories=kinds,
            )
        except NotImplementedError as error:
            message = f"{error}. Correct locale.language or locale.subdivision."
            raise ServiceError("unknown", message) from None
        return {"days": [(day, name) for day in sorted(known) for name in known.get_list(day)]}

    return look_up
