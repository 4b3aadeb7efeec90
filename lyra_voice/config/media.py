"""The settings for music and radio."""

import re
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from lyra_voice.config.section import Section


def stream_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\s\0-\x1f]", url):
        raise ValueError("write the stream's address, which begins with http:// or https://")
    return url


def _sayable(name: str) -> str:
    if not any(map(str.isalnum, name)):
        raise ValueError('give a name that can be said, such as "Radio 4"')
    return name


def _whole_path(folder: str) -> str:
    if "\0" in folder:
        raise ValueError("a path cannot hold a zero byte")
    try:
        return folder and str(Path(folder).expanduser().absolute())
    except RuntimeError:
        raise ValueError("there is no such user, so write the folder's whole path") from None


_Name = Annotated[str, Field(max_length=100), AfterValidator(_sayable)]


class Media(Section):
    folder: Annotated[str, AfterValidator(_whole_path)] = ""
    volume: float = Field(default=0.5, ge=0, le=1)
    stations: dict[_Name, Annotated[str, AfterValidator(stream_address)]] = Field(
        default_factory=dict
    )


class MediaSettings(Section):
    media: Media = Media()
