"""Where Lyra keeps things."""

from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent.parent


def default_config_file() -> Path:
    return platformdirs.user_config_path("lyra") / "config.toml"


def default_state_dir() -> Path:
    return platformdirs.user_state_path("lyra")


def models_dir() -> Path:
    return platformdirs.user_cache_path("lyra") / "models"


def bundled(name: str) -> Path:
    """A file of `models/`, `systemd/` or `configs/`: from the checkout, else from the wheel."""
    in_wheel = _PACKAGE / "bundled"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent) / name
