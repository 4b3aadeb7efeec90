"""The settings for outside services."""

import shlex
from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from lyra_voice.core.config.section import Section


def _argv(value: object) -> object:
    words = shlex.split(value) if isinstance(value, str) else value
    if not isinstance(words, list | tuple) or not words or words[0] == "":
        raise ValueError('give a program and its arguments, such as ["mpc", "next"]')
    if any("\0" in str(word) for word in words):
        raise ValueError("an argument cannot hold a zero byte")
    return words


_Argument = Annotated[str, StringConstraints(strip_whitespace=False)]


class ServiceSettings(Section):
    commands: dict[str, Annotated[tuple[_Argument, ...], BeforeValidator(_argv)]] = Field(
        default_factory=dict
    )
