"""The settings for notices and other rooms."""

import re

from pydantic import Field, field_validator

from lyra_voice.config.secret import Secret
from lyra_voice.config.section import Section


class Notices(Section):
    pause_seconds: float = Field(default=8.0, ge=1, le=120)
    speak_above: float = Field(default=0.3, ge=0, le=0.9)
    silence_below: float = Field(default=-0.2, ge=-1, le=0)
    defer_seconds: float = Field(default=30.0, ge=1, le=3600)
    remarks: bool = True
    greet_after_hours: float = Field(default=0.0, ge=0, le=1000)
    http_port: int = Field(default=0, ge=0, le=65_535)
    http_address: str = Field(default="127.0.0.1", min_length=1)
    http_token: Secret = Secret()


class Mqtt(Section):
    host: str = ""
    port: int = Field(default=0, ge=0, le=65_535)
    username: str = ""
    password: Secret = Secret()
    tls: bool = False
    ca_file: str = ""
    room: str = Field(default="", max_length=40)
    share: bool = True
    prefix: str = "lyra"
    discovery_prefix: str = "homeassistant"

    @field_validator("host")
    @classmethod
    def _is_only_a_host(cls, host: str) -> str:
        if re.search(r"[/@\s]", host) or host.count(":") == 1:
            raise ValueError("give only the broker's name or address, and its port as mqtt.port")
        return host

    @field_validator("room")
    @classmethod
    def _can_be_said(cls, room: str) -> str:
        if room and not re.fullmatch(r"[^\W_][\w '-]*", room):
            raise ValueError("use letters, digits and spaces, as in living room")
        return room

    @field_validator("prefix")
    @classmethod
    def _is_a_topic(cls, prefix: str) -> str:
        if not re.fullmatch(r"[\w-]+(/[\w-]+)*", prefix):
            raise ValueError("give a topic without wildcards, such as lyra")
        return prefix

    @field_validator("discovery_prefix")
    @classmethod
    def _is_a_topic_or_empty(cls, prefix: str) -> str:
        return prefix and cls._is_a_topic(prefix)


class NoticeSettings(Section):
    notices: Notices = Notices()
    mqtt: Mqtt = Mqtt()
