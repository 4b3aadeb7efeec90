"""The settings for listening and speaking."""

import re
from datetime import time
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

from lyra_voice.core.config.section import Section, lower_case

_CLOCK_TIME = r"(\d{1,2})(?:[:.](\d\d))?\s*(am|pm)?"
_TIME_SPAN = re.compile(rf"{_CLOCK_TIME}\s*(?:-|\N{{EN DASH}}|to)\s*{_CLOCK_TIME}")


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
    mode: Annotated[Literal["name", "open"], BeforeValidator(lower_case)] = "name"
    follow_up_seconds: float = Field(default=8.0, ge=0, le=60)

    @field_validator("name")
    @classmethod
    def _can_be_said(cls, name: str) -> str:
        if not any(letter.isalpha() for letter in name):
            raise ValueError("give a name that can be said, such as lyra")
        return name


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


class Hearing(Section):
    model: str = Field(default="base", min_length=1)
    threads: int = Field(default=0, ge=0, le=64)


class Speaking(Section):
    voice: str = Field(default="en_US-ljspeech-medium", min_length=1)
    volume: float = Field(default=0.7, ge=0, le=1)
    rate: float = Field(default=1.0, ge=0.5, le=2)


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
