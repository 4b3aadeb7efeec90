"""The settings for outside services."""

import re
import shlex
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
)

from lyra_voice.config.satellite import Satellite
from lyra_voice.config.secret import Secret
from lyra_voice.config.section import Section, lower_case

CHAT_MODELS = ("135M", "360M")
_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
_DEGREES = r"([-+]?\d+(?:\.\d+)?)\s*°?\s*"
_COORDINATES = re.compile(rf"{_DEGREES}([ns])?[\s,;]+{_DEGREES}([ew])?", re.IGNORECASE)
_UNIT_NAMES = {"celsius": "metric", "fahrenheit": "imperial", "us": "imperial"}


def coordinates(place: str) -> tuple[float, float] | None:
    """Latitude and longitude, if that is how the place is written."""
    if not (found := _COORDINATES.fullmatch(place.replace("\N{MINUS SIGN}", "-").lower())):
        return None
    north, east = float(found[1]), float(found[3])
    return -abs(north) if found[2] == "s" else north, -abs(east) if found[4] == "w" else east


def _address(url: str) -> str:
    if not url:
        return url
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\s?#\0-\x1f]", url):
        raise ValueError("write an address such as http://HOST:PORT")
    if "@" in parts.netloc:
        raise ValueError("leave the user and the password out of the address")
    return url.rstrip("/")


def _argv(value: object) -> object:
    words = shlex.split(value) if isinstance(value, str) else value
    if not isinstance(words, list | tuple) or not words or words[0] == "":
        raise ValueError('give a program and its arguments, such as ["mpc", "next"]')
    if isinstance(value, str) and _SHELL_OPERATORS.intersection(words):
        raise ValueError("no shell reads it, so put pipes and redirections in a script")
    if any("\0" in str(word) for word in words):
        raise ValueError("an argument cannot hold a zero byte")
    return words


_Address = Annotated[str, AfterValidator(_address)]
_Argument = Annotated[str, StringConstraints(strip_whitespace=False)]
_Argv = Annotated[tuple[_Argument, ...], BeforeValidator(_argv)]
_Seconds = Annotated[float, Field(gt=0, le=600)]


class Weather(Section):
    place: str = Field(default="", max_length=200)
    units: Literal["metric", "imperial", "uk"] = "metric"
    forecast_url: _Address = Field(default="https://api.open-meteo.com", min_length=1)
    geocoding_url: _Address = Field(default="https://geocoding-api.open-meteo.com", min_length=1)

    @field_validator("place")
    @classmethod
    def _is_on_earth(cls, place: str) -> str:
        north, east = coordinates(place) or (0, 0)
        if abs(north) > 90 or abs(east) > 180:
            raise ValueError("write the latitude, up to 90, and then the longitude, up to 180")
        if re.fullmatch(r"-?\d+,\d+[\s,;]+-?\d+,\d+", place):
            raise ValueError("write coordinates with decimal points, such as 51.5, -0.13")
        return place

    @field_validator("units", mode="before")
    @classmethod
    def _by_any_name(cls, units: object) -> object:
        return _UNIT_NAMES.get(str(lower_case(units)), lower_case(units))


class HomeAssistant(Section):
    url: _Address = ""
    token: Secret = Secret()
    agent: str = ""


class Chat(Section):
    url: _Address = ""
    model: str = ""
    api_key: Secret = Secret()
    embedded: str = ""

    @field_validator("embedded", mode="before")
    @classmethod
    def _is_known(cls, name: object) -> str:
        size = str(name).strip().upper().removeprefix("SMOLLM2-").removesuffix("-INSTRUCT")
        if size in ("", "NONE", "OFF", "FALSE"):
            return ""
        if size not in CHAT_MODELS:
            raise ValueError(f'it should be {" or ".join(map(repr, CHAT_MODELS))}, or "" for none')
        return size


class CalDav(Section):
    url: _Address = ""
    user: str = ""
    password: Secret = Secret()
    calendar: str = ""
    seconds: float = Field(default=60.0, ge=1, le=86_400)


class Timeouts(Section):
    weather: _Seconds = 8.0
    home_assistant: _Seconds = 15.0
    chat: _Seconds = 30.0
    commands: _Seconds = 15.0
    caldav: _Seconds = 30.0


class ServiceSettings(Section):
    model_config = ConfigDict(hide_input_in_errors=True)  # an input may be a secret

    weather: Weather = Weather()
    home_assistant: HomeAssistant = HomeAssistant()
    satellite: Satellite = Satellite()
    chat: Chat = Chat()
    caldav: CalDav = CalDav()
    timeouts: Timeouts = Timeouts()
    commands: dict[str, _Argv] = Field(default_factory=dict)
