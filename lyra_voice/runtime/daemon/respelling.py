"""Gives the recogniser the household's words, as they are on disk at each pass."""

from collections.abc import Callable, Sequence
from pathlib import Path

from lyra_voice.core.errors import LyraError
from lyra_voice.language.familiar import is_familiar
from lyra_voice.learning import checkpoint
from lyra_voice.learning.spelling import Speller


class Respelling:
    def __init__(self, folder: Path, is_everyday: Callable[[str], bool], name: str) -> None:
        self._folder = folder
        self._version: object = None
        self._speller = Speller(is_everyday, is_familiar, name)
        self._refresh()

    def __call__(
        self, text: str, confidence: float, ask_again: Callable[[Sequence[str]], str]
    ) -> str:
        self._refresh()
        return self._speller.respelled(text, confidence, ask_again)

    def _refresh(self) -> None:
        if (version := checkpoint.version(self._folder)) == self._version:
            return
        self._version = version
        try:
            words = checkpoint.load_confident(self._folder)
        except LyraError:  # Lyra must still hear. Whatever next writes the file will report it
            words = []
        self._speller.listen_for(words)
