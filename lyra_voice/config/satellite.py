"""The settings for being one of Home Assistant's satellites."""

import base64
import ipaddress
from typing import Self

from pydantic import Field, field_validator, model_validator

from lyra_voice.config.secret import Secret
from lyra_voice.config.section import Section
from lyra_voice.core.errors import ConfigError

_KEY_BYTES = 32
_HOW_TO_MAKE_A_KEY = "`lyra setup` makes one, and so does `openssl rand -base64 32`"


class Satellite(Section):
    address: str = "0.0.0.0"
    port: int = Field(default=0, ge=0, le=65_535)
    key: Secret = Secret()
    discoverable: bool = True

    @field_validator("address")
    @classmethod
    def _is_an_address(cls, address: str) -> str:
        try:
            return str(ipaddress.ip_address("127.0.0.1" if address == "localhost" else address))
        except ValueError:
            raise ValueError("give an IP address of this machine, or 0.0.0.0 for all") from None

    @model_validator(mode="after")
    def _is_encrypted(self) -> Self:
        if self.port and not self.key:
            raise ValueError(f"satellite.port needs a satellite.key: {_HOW_TO_MAKE_A_KEY}")
        return self

    def shared_key(self) -> bytes:
        """Raises `ConfigError`."""
        try:
            key = base64.b64decode(self.key.reveal("satellite.key"), validate=True)
        except ValueError:
            key = b""
        # To ESPHome, all zeros is the key of a device that anyone may take over.
        if len(key) != _KEY_BYTES or not any(key):
            raise ConfigError(
                f"satellite.key is not {_KEY_BYTES} random bytes in base64: {_HOW_TO_MAKE_A_KEY}."
            )
        return key
