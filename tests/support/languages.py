"""The translations, each with its sentences in tests/locale/."""

import tomllib
from pathlib import Path

import pytest

from lyra_voice.config.locale import known_languages

each_translation = pytest.mark.parametrize("code", sorted({*known_languages()} - {"en"}))


def sentences(code):
    return tomllib.loads((Path(__file__).parents[1] / "locale" / f"{code}.toml").read_text("utf-8"))
