"""The translations, each with its sentences in tests/locale/."""

import os
import tomllib
from pathlib import Path

import pytest

from lyra_voice.config.locale import known_languages

each_translation = pytest.mark.parametrize("code", sorted({*known_languages()} - {"en"}))
_ARE_WANTED = "LYRA_TEST_LANGUAGES" in os.environ
with_their_models = pytest.mark.skipif(not _ARE_WANTED, reason="set LYRA_TEST_LANGUAGES")
WITH_MODELS = known_languages() if _ARE_WANTED else ["en"]


def sentences(code):
    return tomllib.loads((Path(__file__).parents[1] / "locale" / f"{code}.toml").read_text("utf-8"))


def speaking(tag):
    """The setting for it. The test is skipped if that needs models which are not wanted."""
    if tag[:2] not in WITH_MODELS:
        pytest.skip("set LYRA_TEST_LANGUAGES")
    return f"locale.language={tag}"
