"""Which secrets the settings hold, and where each comes from."""

from dataclasses import astuple

from lyra_voice.config import Config
from lyra_voice.config.secret import Secret


def secrets_in(config: Config) -> dict[str, Secret]:
    """Those that are set, by their `section.key`."""
    return {
        f"{section}.{key}": value
        for section, values in config
        for key, value in dict(values).items()
        if isinstance(value, Secret) and value
    }


def source_of(secret: Secret) -> str:
    """One of "file", "env" and "text", which is the secret written out."""
    (written,) = astuple(secret)
    kind, colon, _ = str(written).lower().partition(":")
    return kind if colon and kind in ("file", "env") else "text"
