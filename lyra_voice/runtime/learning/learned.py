"""`lyra words`: what was learned, and taking any of it back. A daemon may be running."""

import contextlib
from pathlib import Path
from typing import Any

from lyra_voice.adapters import control
from lyra_voice.adapters.store.database import Database, exists_in
from lyra_voice.core.clock import RealClock
from lyra_voice.core.commands import Store
from lyra_voice.core.errors import LyraError
from lyra_voice.core.stored.records import Record
from lyra_voice.learning import checkpoint
from lyra_voice.learning.unlearning import remove_words
from lyra_voice.runtime.storage.store_access import in_file_or_daemon
from lyra_voice.text import phrasings
from lyra_voice.text.locale import Locale
from lyra_voice.text.phrasings import Phrasing


def listed(folder: Path, locale: Locale) -> dict[str, list[dict[str, Any]]]:
    return {
        "phrases": [
            {
                "phrase": each.phrase,
                "meaning": each.meaning,
                "confidence": each.confidence,
                "evidence": each.evidence,
                "in_use": each.verified,
            }
            for each in map(Phrasing.of, _phrasings(folder))
        ],
        "words": words(folder, locale),
    }


def words(folder: Path, locale: Locale) -> list[dict[str, Any]]:
    lexicon = checkpoint.load(folder, locale).lexicon
    used = set(lexicon.confident())
    return [
        {
            "word": word.written,
            "confidence": round(word.confidence, 2),
            "read": word.read,
            "heard": word.heard,
            "source": word.source or None,
            "in_use": word.written in used,
        }
        for word in lexicon.ranked()
    ]


def remove(text: str, folder: Path, locale: Locale) -> None:
    """A phrase, if there is one like it, and otherwise words."""
    key = phrasings.key_of(text, locale)
    records = tuple(each for each in _phrasings(folder) if each.key == key)

    def in_file(database: Database) -> control.Message:
        database.change(Store(None, drop=records), RealClock()())
        return {}

    if records:
        in_file_or_daemon(folder, in_file, {"command": "unlearn", "key": key})
    elif not (checkpoint.version(folder) and remove_words(text, folder, locale)):
        raise LyraError(f"Lyra has not learned {text[:60]!r}. `lyra words` lists what it has.")


def _phrasings(folder: Path) -> tuple[Record, ...]:
    if not exists_in(folder):
        return ()
    with contextlib.closing(Database(folder, only_reading=True)) as database:
        return database.records(kinds=[phrasings.KIND])
