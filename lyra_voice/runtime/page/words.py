"""The household's words: listing them, and teaching one. They are in a file, beside the store."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lyra_voice.core.errors import LyraError
from lyra_voice.language.familiar import is_familiar
from lyra_voice.learning import checkpoint
from lyra_voice.learning.lexicon import CONFIDENT, Lexicon
from lyra_voice.text.locale import Locale

_SOURCE = "the page"
_WAIT_SECONDS, _POLL_SECONDS = 5.0, 0.05


def listed(folder: Path, locale: Locale, most: int) -> dict[str, Any]:
    try:
        ranked = checkpoint.load(folder, locale).lexicon.ranked()
    except LyraError as error:
        return {"things": [], "unshown": 0, "trouble": str(error)}
    ranked.sort(key=lambda word: word.source != _SOURCE)
    shown = [
        {"kind": "word", "key": "", "text": word.written, "unsure": word.confidence < CONFIDENT}
        for word in ranked[:most]
    ]
    return {"things": shown, "unshown": len(ranked[most:])}


def within(text: str, locale: Locale) -> list[str]:
    """Those that can be learned."""
    (lexicon := Lexicon(locale)).read(text, _SOURCE)
    return [word.written for word in lexicon.words.values()]


def misheard(heard: str, meant: str, locale: Locale) -> list[str]:
    """The words of a correction that Lyra had no reason to expect."""
    were_heard = {word.lower() for word in within(heard, locale)}
    new = (word for word in within(meant, locale) if word.lower() not in were_heard)
    return [word for word in new if not is_familiar(word, locale)]


def teach(words: Sequence[str], folder: Path, locale: Locale) -> list[str]:
    """They are in use from the next turn. Returns those that were not in use before."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            with checkpoint.locked(folder):
                learned = checkpoint.load(folder, locale)
                known = {word.lower() for word in learned.lexicon.confident()}
                for word in words:
                    learned.lexicon.read(word, _SOURCE)
                    learned.lexicon.words[word.lower()].written = word
                checkpoint.save(learned, folder)
                return [word for word in words if word.lower() not in known]
        except checkpoint.BusyError:  # the daemon's own studying takes a moment to stop
            if time.monotonic() > deadline:
                raise
            time.sleep(_POLL_SECONDS)
