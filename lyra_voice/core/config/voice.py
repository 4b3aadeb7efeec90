"""The settings for listening and speaking."""

import re
from datetime import time
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from lyra_voice.core.config.section import Section, lower_case

_CLOCK_TIME = r"(\d{1,2})(?:[:.](\d\d))?\s*(am|pm)?"
_TIME_SPAN = re.compile(rf"{_CLOCK_TIME}\s*(?:-|\N{{EN DASH}}|to)\s*{_CLOCK_TIME}")
_WAKE_MODELS = ("okay_nabu", "hey_jarvis", "hey_mycroft", "alexa")


def _wake_model(name: str) -> str | None:
    word = re.sub(r"^(hey|ok|okay)[ _-]+", "", name.lower())
    return next((model for model in _WAKE_MODELS if model.rpartition("_")[2] == word), None)


def _auto_is_none(value: object) -> object:
    return None if lower_case(value) == "auto" else value


_Auto = BeforeValidator(_auto_is_none)


def _clock_time(hour: str, minute: str | None, half: str | None) -> time:
    if half and not 1 <= int(hour) <= 12:
        raise ValueError("hours go from 1 to 12 before am or pm")
    hours = int(hour) % 12 + (12 if half == "pm" else 0) if half else int(hour)
    return time(0 if hours == 24 else hours, int(minute or 0))


def _time_span(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    if text in ("", "none"):
        return None
    if not (match := _TIME_SPAN.fullmatch(text)):
        raise ValueError("write a span such as 22:00-07:00")
    return _clock_time(*match.group(1, 2, 3)), _clock_time(*match.group(4, 5, 6))


class Attention(Section):
    name: str = Field(default="lyra", max_length=40)
    mode: Annotated[Literal["name", "open", "wakeword"], BeforeValidator(lower_case)] = "name"
    follow_up_seconds: float = Field(default=8.0, ge=0, le=60)

    @field_validator("name")
    @classmethod
    def _can_be_said(cls, name: str) -> str:
        if not any(letter.isalpha() for letter in name):
            raise ValueError("give a name that can be said, such as lyra")
        return name

    @field_validator("mode")
    @classmethod
    def _has_a_model(cls, mode: str, others: ValidationInfo) -> str:
        if mode == "wakeword" and not _wake_model(others.data.get("name", "")):
            raise ValueError(
                f"set attention.name to a wake word as well: {', '.join(_WAKE_MODELS)}"
            )
        return mode

    @field_validator("name")
    @classmethod
    def _without_greeting(cls, name: str) -> str:
        """The wake words are known as "hey_jarvis" and the like."""
        model = _wake_model(name)
        return model.rpartition("_")[2] if model else name

    @property
    def wake_model(self) -> str | None:
        return _wake_model(self.name) if self.mode == "wakeword" else None


class Quiet(Section):
    hours: Annotated[tuple[time, time] | None, BeforeValidator(_time_span)] = None

    def covers(self, now: time) -> bool:
        if self.hours is None:
            return False
        start, end = self.hours
        return start <= now < end if start <= end else now >= start or now < end


class Audio(Section):
    input_device: str = ""
    output_device: str = ""
    realtime: bool = True
    keep_awake_db: float = Field(default=-84.0, ge=-120, le=-30)


class Hearing(Section):
    model: str = Field(default="base", min_length=1)
    threads: int = Field(default=0, ge=0, le=64)
    server: str = ""
    speculate: bool = True
    profile: Annotated[Literal["auto", "laptop", "pi5", "pi4"], BeforeValidator(lower_case)] = (
        "auto"
    )
    # None leaves these to the profile.
    partial_seconds: Annotated[Annotated[float, Field(ge=0, le=10)] | None, _Auto] = None
    lull_seconds: Annotated[Annotated[float, Field(ge=0.02, le=1)] | None, _Auto] = None
    full_window: Annotated[bool | None, _Auto] = None


class Speaking(Section):
    voice: str = Field(default="en_US-ljspeech-medium", min_length=1)
    volume: float = Field(default=0.7, ge=0, le=1)
    rate: float = Field(default=1.0, ge=0.5, le=2)
    server: str = ""
    server_voice: str = ""


class Ring(Section):
    min_volume: float = Field(default=0.5, ge=0.1, le=1)
    seconds: float = Field(default=300.0, ge=1, le=3600)


class VoiceSettings(Section):
    attention: Attention = Attention()
    quiet: Quiet = Quiet()
    audio: Audio = Audio()
    hearing: Hearing = Hearing()
    speaking: Speaking = Speaking()
    ring: Ring = Ring()
