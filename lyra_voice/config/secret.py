"""A token or a password in the settings, which is never printed."""

import os
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from lyra_voice.core.errors import ConfigError
from lyra_voice.files.text import read_text

_MAX_BYTES = 10_000


@dataclass(frozen=True)
class Secret:
    """Written as the secret itself, as `file:PATH` or as `env:NAME`. False if it is not set."""

    _written: str = field(default="", repr=False)

    def __bool__(self) -> bool:
        return bool(self._written)

    def reveal(self, setting: str) -> str:
        """Read only when needed: a command run from a shell lacks the daemon's environment.

        Raises `ConfigError`, which names `setting`.
        """
        kind, colon, where = self._written.partition(":")
        if not colon or kind.lower() not in ("file", "env"):
            return self._written
        # Messages leave out `where`, in case it is the secret itself, written after the prefix.
        if kind.lower() == "env":
            if secret := os.environ.get(where.strip(), "").strip():
                return secret
            raise ConfigError(f"The variable that {setting} names is not set. Set it for Lyra.")
        try:
            secret = read_text(
                Path(where.strip()).expanduser(), max_bytes=_MAX_BYTES, error=ConfigError
            )
        except (ConfigError, RuntimeError, ValueError):
            secret = ""
        if secret.strip():
            return secret.strip()
        raise ConfigError(
            f"The file that {setting} names is missing, unreadable or empty. "
            "Check its path, and put only the secret in it."
        )

    @classmethod
    def __get_pydantic_core_schema__(cls, _type: Any, _handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            _secret,
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda secret: "(hidden)" if secret else ""
            ),
        )


def _secret(value: object) -> Secret:
    if isinstance(value, Secret):
        return value
    if not isinstance(value, str):
        raise ValueError('write it in "quotes", or as "file:PATH" or "env:NAME"')
    return Secret(value.strip())


def secrets_in(config: BaseModel) -> dict[str, Secret]:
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
