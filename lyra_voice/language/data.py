"""The language's data file."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def english() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("en.toml").read_text(encoding="utf-8"))


def recogniser_prompt(name: str) -> str:
    return str(english()["prompt"]).format(name=name.title())
