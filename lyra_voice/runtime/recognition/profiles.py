"""Fills in the hearing settings that are left to the machine's profile."""

import math
import tomllib

from lyra_voice.config.voice import Hearing
from lyra_voice.files.paths import bundled
from lyra_voice.hearing.schedule import Schedule

# The most that recognising a short request may take, in seconds.
_SUITS = {"laptop": 0.2, "pi5": 0.6, "pi4": math.inf}


def profiled(hearing: Hearing, pass_seconds: float) -> Hearing:
    name: str = hearing.profile
    if name == "auto":
        name = next(name for name, most in _SUITS.items() if pass_seconds <= most)
    profile = tomllib.loads(bundled(f"configs/{name}.toml").read_text("utf-8"))["hearing"]
    left_open = {key: profile[key] for key, value in hearing if value is None}
    return hearing.model_copy(update=left_open | {"profile": name})


def schedule_of(settings: Hearing) -> Schedule:
    """`settings` have been `profiled`."""
    thorough = bool(settings.full_window)
    if not settings.speculate:
        return Schedule(thorough=thorough)
    return Schedule(settings.partial_seconds or 0, settings.lull_seconds or 0, thorough=thorough)
