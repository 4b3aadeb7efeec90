"""Gives the recogniser the household's words and habits, as they are on disk at each pass."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from lyra_voice.core.errors import LyraError
from lyra_voice.core.sayable import Sayable
from lyra_voice.hearing.recogniser import AskAgain, Transcript
from lyra_voice.language.familiar import is_familiar
from lyra_voice.learning import checkpoint
from lyra_voice.learning.model import Model
from lyra_voice.learning.spelling import Speller
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.recognition.rescoring import rescored

_MOST_LEARNED = 300


class Respelling:
    def __init__(
        self, folder: Path | None, is_everyday: Callable[[str], bool], sayable: Sayable
    ) -> None:
        self._folder, self._is_everyday = folder, is_everyday
        self._sayable = sayable
        self._version: object = None
        self._model: Model | None = None
        self._home: tuple[str, ...] = ()
        self._confident: list[str] = []
        self._learned: tuple[str, ...] = ()
        locale = load_locale(sayable.language)
        familiar = partial(is_familiar, locale=locale)
        self._speller = Speller(is_everyday, familiar, sayable.name, locale)
        self._listen()
        self._refresh()

    def expect(self, home: tuple[str, ...]) -> None:
        if home != self._home:
            self._home = home
            self._listen()

    def learned(self) -> tuple[str, ...]:
        self._refresh()
        return self._learned

    def rescored(self, heard: Transcript) -> Transcript:
        return rescored(heard, self._model, self._sayable) if self._model else heard

    def respelled(self, text: str, confidence: float, ask_again: AskAgain) -> str:
        self._refresh()
        return self._speller.respelled(text, confidence, ask_again)

    def _refresh(self) -> None:
        if not self._folder or (version := checkpoint.version(self._folder)) == self._version:
            return
        self._version = version
        try:
            words = checkpoint.load_confident(self._folder)
            self._model = checkpoint.load_model(self._folder)
        except LyraError:  # Lyra must still hear. Whatever next writes the file will report it
            words, self._model = [], None
        self._learned = tuple(word for word in words if not self._is_everyday(word))[:_MOST_LEARNED]
        self._confident = list(words)
        self._listen()

    def _listen(self) -> None:
        listed = (word for phrase in self._sayable.words for word in phrase.split())
        # Not a model number, nor a word with its brackets.
        home = (word for name in self._home for word in name.split() if word.isalpha())
        self._speller.listen_for([*listed, *home, *self._confident])
