"""Speech to text, with the household's words spelled as it spells them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Protocol

from lyra_voice.core.sayable import Context
from lyra_voice.core.sound import Samples

if TYPE_CHECKING:
    from lyra_voice.hearing.engine.transcription import Transcription


class RunnerUp(NamedTuple):
    text: str
    odds: float
    """Against the best guess: 1 is as likely."""


@dataclass(frozen=True)
class Transcript:
    text: str
    confidence: float
    runners_up: tuple[RunnerUp, ...] = ()


NOTHING = Transcript("", 0.0)

AskAgain = Callable[[Sequence[str]], str]
"""Decodes the same sound again, listening hard for a few words."""


class Vocabulary(Protocol):
    def expect(self, home: tuple[str, ...]) -> None: ...

    def learned(self) -> tuple[str, ...]: ...

    def rescored(self, heard: Transcript) -> Transcript: ...

    def respelled(self, text: str, confidence: float, ask_again: AskAgain) -> str: ...


class Recogniser:
    def __init__(self, engine: "Transcription", vocabulary: Vocabulary) -> None:
        self._engine, self.vocabulary = engine, vocabulary

    def transcribe(self, speech: Samples, context: Context, *, thorough: bool) -> Transcript:
        """A `thorough` call may take longer."""
        self.vocabulary.expect(context.home)
        context = replace(context, learned=self.vocabulary.learned())
        heard, ask_again = self._engine.hear(speech, context, thorough=thorough)
        if not any(map(str.isalnum, heard.text)):
            return NOTHING
        heard = self.vocabulary.rescored(heard)
        text = self.vocabulary.respelled(heard.text, heard.confidence, ask_again)
        return heard if text == heard.text else replace(heard, text=text, runners_up=())
