"""The page's own words, which each language keeps in its `page.json`."""

import json
from functools import cache
from importlib.resources import files

from lyra_voice import locale
from lyra_voice.core.errors import LyraError
from lyra_voice.mind.state import State


@cache
def words_in(code: str) -> dict[str, str]:
    """What a language lacks is in English."""
    found = (files(locale) / folder / "page.json" for folder in ("en", code))
    tables = (json.loads(file.read_bytes()) for file in found if file.is_file())
    return {name: words for table in tables for name, words in table.items()}


def language_of(state: State) -> dict[str, object]:
    return {"tag": state.config.locale.language, "words": words_in(state.locale.code)}


def refusal(state: State, name: str, **values: object) -> LyraError:
    return LyraError(words_in(state.locale.code)[name].format(**values))
