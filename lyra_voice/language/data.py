"""The language's data files."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def english() -> dict[str, Any]:
    """All the files of `en/`, with tables of the same name joined."""
    language: dict[str, Any] = {}
    for file in sorted(files(__package__).joinpath("en").iterdir(), key=str):
        if file.name.endswith(".toml"):
            for name, part in tomllib.loads(file.read_text(encoding="utf-8")).items():
                language[name] = language.get(name, {}) | part if isinstance(part, dict) else part
    return language


def recogniser_prompt(name: str) -> str:
    return str(english()["prompt"]).format(name=name.title())
