"""Lyra, an offline voice assistant.

The names in `__all__` are public. Every submodule is private, and may change in any release.
"""

import importlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lyra_voice.core.config import Config
    from lyra_voice.core.config_file import load_config
    from lyra_voice.core.errors import ConfigError, LyraError
    from lyra_voice.runtime.replay import replay

# onnxruntime reports usage over the network unless this is set before its first import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"
__all__ = ["Config", "ConfigError", "LyraError", "__version__", "load_config", "replay"]

# Imported on first use, since the audio process and `lyra --help` pass through here too.
_HOMES = {
    "Config": "core.config",
    "ConfigError": "core.errors",
    "LyraError": "core.errors",
    "load_config": "core.config_file",
    "replay": "runtime.replay",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
