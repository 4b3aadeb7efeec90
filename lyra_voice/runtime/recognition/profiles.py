"""Fills in the hearing settings that are left to the machine's profile."""

from lyra_voice.config.loading import load_config
from lyra_voice.config.voice import Hearing
from lyra_voice.files.paths import bundled

# The most that recognising a short request may take, in seconds.
_SUITS = {"laptop": 0.2, "pi5": 0.6}
_SLOWEST = "pi4"


def profiled(hearing: Hearing, pass_seconds: float) -> Hearing:
    name: str = hearing.profile
    if name == "auto":
        name = next((name for name, most in _SUITS.items() if pass_seconds <= most), _SLOWEST)
    profile = load_config(bundled(f"configs/{name}.toml")).hearing
    left_open = {key: getattr(profile, key) for key, value in hearing if value is None}
    return hearing.model_copy(update=left_open | {"profile": name})
