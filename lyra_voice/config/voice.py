"""The settings for listening and speaking."""

import itertools
import re
import unicodedata
from datetime import time
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from lyra_voice.config.section import Section, lower_case

_CLOCK_TIME = r"(\d{1,2})(?:[:.](\d\d))?\s*(?:([ap])\.?m\.?)?"
_UNTIL = r"[-\N{EN DASH}\N{EM DASH}]|to|until|till"
_TIME_SPAN = re.compile(rf"(?:from )?{_CLOCK_TIME}\s*(?:{_UNTIL})\s*{_CLOCK_TIME}")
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
    hours = int(hour) % 12 + (12 if half == "p" else 0) if half else int(hour)
    return time(0 if hours == 24 else hours, int(minute or 0))


def _time_span(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = value.strip().lower().replace("midnight", "12am").replace("noon", "12pm")
    if text in ("", "none", "off"):
        return None
    if not (match := _TIME_SPAN.fullmatch(text)):
        raise ValueError("write a span such as 22:00-07:00")
    start, end = match.group(1, 2, 3), match.group(4, 5, 6)
    overnight = start[2] == "p" and "noon" not in value.lower()  # "8pm-9" ends in the morning
    ends = _readings(*end, other=None if overnight else start[2])
    spans = itertools.product(_readings(*start, other=end[2]), ends)
    return min(spans, key=lambda span: (_minutes(span[1]) - _minutes(span[0]) - 1) % (24 * 60))


def _readings(hour: str, minute: str | None, half: str | None, *, other: str | None) -> list[time]:
    """The 9 of "9-11pm" and the 10 of "10-7am" are in the half that makes the shorter span."""
    either = other and not half and not hour.startswith("0") and int(hour) <= 12
    return [_clock_time(hour, minute, each) for each in ("ap" if either else [half])]


def _minutes(at: time) -> int:
    return 60 * at.hour + at.minute


def _on_the_wall(span: tuple[time, time] | None) -> tuple[time, time] | None:
    if span and any(end.tzinfo for end in span):
        raise ValueError("write local times, with no zone, such as 22:00-07:00")
    return span


def _listed(value: object) -> object:
    """On the command line, with or without TOML's brackets and quotes."""
    if not isinstance(value, str):
        return value
    return [phrase for part in value.split(",") if (phrase := part.strip(" []\"'"))]


def _sayable(phrase: str) -> str:
    if not any(map(str.isalnum, phrase)):
        raise ValueError('give words that can be said, such as ["porch light", "Siobhan"]')
    return " ".join(unicodedata.normalize("NFC", phrase).replace("\u2019", "'").split())


_Phrase = Annotated[str, Field(max_length=100), AfterValidator(_sayable)]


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
    hours: Annotated[
        tuple[time, time] | None, BeforeValidator(_time_span), AfterValidator(_on_the_wall)
    ] = None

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
    cancel_other_programs: bool = True


class Hearing(Section):
    model: str = Field(default="auto", min_length=1)
    words: Annotated[tuple[_Phrase, ...], BeforeValidator(_listed)] = Field(
        default=(), max_length=1000
    )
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
