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


def recogniser_prompts(name: str) -> tuple[str, str]:
    """For a glance, and for a second look."""
    usual, plain = (english()[key].format(name=name.title()) for key in ("prompt", "plain_prompt"))
    return usual, plain
