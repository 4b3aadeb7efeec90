"""Forgetting. Nothing can be taken out of weights, so the model starts again from what is left."""

import contextlib
from pathlib import Path

from lyra_voice.core.erasure import Erasure
from lyra_voice.core.records import HOUSEHOLD
from lyra_voice.core.vocabulary import plain_words, singular
from lyra_voice.learning import checkpoint
from lyra_voice.learning.checkpoint import Learned, Progress
from lyra_voice.learning.loop import Loop
from lyra_voice.learning.passages import Passage, Replay


def erase(erasure: Erasure, user: str | None, folder: Path) -> dict[str, int]:
    """Counts the words that went. The turns that stay in the history are read again later."""
    try:
        count = _erase(erasure, folder) if user in (None, HOUSEHOLD) else 0
    except checkpoint.BusyError:
        if _reaches(erasure, checkpoint.load_progress(folder)):
            raise
        count = 0
    return {"word": count} if count else {}


def _erase(erasure: Erasure, folder: Path) -> int:
    if not checkpoint.was_begun(folder):
        return 0
    with checkpoint.locked(folder):
        if not checkpoint.version(folder):
            return 0
        learned = None
        with contextlib.suppress(checkpoint.DamagedError):
            learned = checkpoint.load(folder)
        if learned is None or erasure.everything:
            checkpoint.remove(folder)
            return len(learned.lexicon.words) if learned else 0
        progress = learned.progress
        if not _reaches(erasure, progress):
            return 0
        count = _drop(learned, erasure)
        learned.lexicon.unhear()
        progress.turns_until = progress.turns_from
        checkpoint.save(learned, folder)
        return count


def _reaches(erasure: Erasure, progress: Progress) -> bool:
    """A turn that was disowned a moment ago has not been read yet."""
    read_turns = erasure.conversation and erasure.since <= progress.turns_until
    return bool(erasure.reaches_records or erasure.quoted or read_turns)


def remove_word(word: str, folder: Path) -> bool:
    """The history keeps the word, so the turns so far are never read again."""
    with checkpoint.locked(folder, wait=True):
        learned = checkpoint.load(folder)
        if len(plain_words(word)) != 1 or not _drop(learned, Erasure(phrase=word)):
            return False
        learned.progress.turns_from = learned.progress.turns_until
        checkpoint.save(learned, folder)
        return True


def _drop(learned: Learned, erasure: Erasure) -> int:
    gone = set(map(singular, plain_words(erasure.phrase)))
    kept = learned.loop.replay.kept
    if gone:
        kept = [rest for passage in kept if (rest := _without(passage, erasure)).text]
        for word in learned.lexicon.words.values():
            word.source = "a file" if erasure.covers(word.source) else word.source
    learned.loop = Loop()
    learned.loop.replay, learned.progress.unstudied = Replay(kept, len(kept)), len(kept)
    return learned.lexicon.drop(lambda word: not gone.isdisjoint(map(singular, plain_words(word))))


def _without(passage: Passage, erasure: Erasure) -> Passage:
    if not erasure.covers(passage.text):
        return passage
    lines = passage.text.splitlines(keepends=True)
    return passage._replace(text="".join(line for line in lines if not erasure.covers(line)))
