"""Chance, which the mind cannot make for itself."""

import secrets
from collections.abc import Mapping
from threading import Event
from typing import Any

from lyra_voice.config import Config
from lyra_voice.core.calls import Service


def open(_config: Config) -> Service:
    def draw(arguments: Mapping[str, Any], _cancelled: Event) -> Mapping[str, Any]:
        """`count` numbers from 0 to just under `among`."""
        return {"drawn": [secrets.randbelow(arguments["among"]) for _ in range(arguments["count"])]}

    return draw
