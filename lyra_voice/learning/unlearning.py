"""Forgetting. Nothing can be taken out of weights, so the model starts again from what is left."""

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path

from lyra_voice.core.errors import LyraError
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.records import HOUSEHOLD
from lyra_voice.learning import checkpoint
from lyra_voice.learning.checkpoint import Learned, Progress
from lyra_voice.learning.lexicon import CONFIDENT, Lexicon
from lyra_voice.learning.loop import Loop
from lyra_voice.learning.passages import Passage, Replay
from lyra_voice.text.eraser import Eraser
from lyra_voice.text.locale import Locale

Texts = Callable[[], Iterable[str]]


def erase(eraser: Eraser, folder: Path, erased: Texts = tuple) -> dict[str, int]:
    """Counts the words that went. The turns that stay in the history are read again later.

    `erased` gives the texts that are going from the store, whose words were heard.
    """
    count = _erase(eraser, folder, erased) if eraser.erasure.user in (None, HOUSEHOLD) else 0
    return {"word": count} if count else {}


def covered(eraser: Eraser, folder: Path) -> list[str]:
    """The words that `erase` would count."""
    if eraser.erasure.user not in (None, HOUSEHOLD):
        return []
    try:
        words = checkpoint.load(folder, eraser.locale).lexicon.words
    except checkpoint.DamagedError:
        return []
    return [word for word in words if eraser.erasure.everything or eraser.names(word)]


def expire(heard: Iterable[str], folder: Path, locale: Locale) -> None:
    """A word that has not come into use lasts no longer than the turns that it was `heard` in."""
    if not checkpoint.version(folder):
        return
    # Whoever is learning just now keeps them until more turns expire.
    with (
        contextlib.suppress(checkpoint.BusyError, checkpoint.DamagedError),
        checkpoint.locked(folder),
    ):
        learned, left = checkpoint.load(folder, locale), Lexicon(locale)
        for sentence in heard:
            left.hear(sentence, 0.0)
        words = learned.lexicon.words
        if learned.lexicon.drop(lambda w: words[w].confidence < CONFIDENT and w not in left.words):
            checkpoint.save(learned, folder)


def _erase(eraser: Eraser, folder: Path, erased: Texts) -> int:
    erasure, locale = eraser.erasure, eraser.locale
    if not checkpoint.was_begun(folder):
        return 0
    with checkpoint.changing(folder):
        learned = None
        with contextlib.suppress(checkpoint.DamagedError):
            learned = checkpoint.load(folder, locale)
        if learned and not _reaches(erasure, learned.progress):
            return 0
        if learned is None or erasure.everything or not checkpoint.version(folder):
            checkpoint.save_what_is_left(None, folder)
            return len(learned.lexicon.words) if learned else 0
        count = _drop(learned, eraser)
        try:
            gone = Erasure(phrase=" ".join([*erasure.quoted, *erased()]))
            learned.lexicon.unhear(Eraser(gone, locale).names)
        except LyraError:  # with no telling what the turns held, any word may be one of theirs
            learned.lexicon.unhear(lambda _word: True)
        learned.progress.turns_until = learned.progress.turns_from
        checkpoint.save_what_is_left(learned, folder)
        return count


def _reaches(erasure: Erasure, progress: Progress) -> bool:
    """A turn that was disowned a moment ago has not been read yet."""
    read_turns = erasure.conversation and erasure.since <= progress.turns_until
    return bool(erasure.reaches_records or erasure.quoted or read_turns)


def remove_words(text: str, folder: Path, locale: Locale) -> bool:
    """A word, or a name of several. The history keeps it, so past turns are never read again."""
    with checkpoint.changing(folder):
        learned, words = checkpoint.load(folder, locale), locale.plain_words(text)
        known = {
            locale.singular(part)
            for key in learned.lexicon.words
            for part in locale.plain_words(key)
        }
        if not words or not known.issuperset(map(locale.singular, words)):
            return False
        for word in words:
            _drop(learned, Eraser(Erasure(phrase=word), locale))
        learned.progress.turns_from = learned.progress.turns_until
        checkpoint.save_what_is_left(learned, folder)
        return True


def _drop(learned: Learned, eraser: Eraser) -> int:
    kept = learned.loop.replay.kept
    if eraser.erasure.phrase:
        kept = [rest for passage in kept if (rest := _without(passage, eraser)).text]
        for word in learned.lexicon.words.values():
            word.source = "a file" if eraser.covers(word.source) else word.source
    learned.loop = Loop()
    learned.loop.replay, learned.progress.unstudied = Replay(kept, len(kept)), len(kept)
    return learned.lexicon.drop(eraser.names)


def _without(passage: Passage, eraser: Eraser) -> Passage:
    if not eraser.covers(passage.text):
        return passage
    lines = passage.text.splitlines(keepends=True)
    return passage._replace(text="".join(line for line in lines if not eraser.covers(line)))
