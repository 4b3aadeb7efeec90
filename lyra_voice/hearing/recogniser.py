"""Speech to text: which passes of Whisper to spend, and which results to believe.

A prompt that shows what a request looks like makes short commands and the name come out right. It
has a price: Whisper repeats it when it cannot make out the sound. So words that it is not sure of
are scored once more without the prompt, and dropped if nothing in the sound supports them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lyra_voice.core.sound import RATE, Samples
from lyra_voice.hearing.whisper import FULL_WINDOW, Whisper

# Seconds of silence in the window.
_GLANCE_PADDING = 1.5
_THOROUGH_PADDING = 8.0
_BEAMS = 5
# Limits found by trial, on recorded commands and household noise.
_DOUBTFUL_CONFIDENCE = 0.35
_NO_SPEECH = 0.6
_SURE = 0.8
_IMAGINED = 0.065


@dataclass(frozen=True)
class Transcript:
    text: str
    confidence: float
    """The geometric mean of the tokens' probabilities, times the probability of speech."""


NOTHING = Transcript("", 0.0)

Respell = Callable[[str, float, Callable[[Sequence[str]], str]], str]
"""Puts learned words into a text of some confidence. It may ask again, with some in the prompt."""


class Recogniser:
    def __init__(self, whisper: Whisper, prompt: str, plain_prompt: str) -> None:
        self._prompt, self._plain_prompt = prompt, plain_prompt
        self._whisper = whisper
        self.is_everyday = whisper.is_one_token
        self.respell: Respell = lambda text, _confidence, _ask_again: text
        self.may_use_full_window = True

    def transcribe(self, speech: Samples, *, thorough: bool) -> Transcript:
        """A `thorough` call searches wider, with a prompt that suggests less. It takes a longer
        window, and the full one if the result looks wrong."""
        padding = _THOROUGH_PADDING if thorough else _GLANCE_PADDING
        search = (self._plain_prompt, _BEAMS) if thorough else (self._prompt, 1)
        result = self._whisper.run(speech, padding, *search)
        looks_wrong = result.looped or result.confidence < _DOUBTFUL_CONFIDENCE
        can_widen = self.may_use_full_window and len(speech) / RATE + padding < FULL_WINDOW
        if thorough and looks_wrong and can_widen and result.no_speech < _NO_SPEECH:
            result = self._whisper.run(speech, FULL_WINDOW, *search)
        if result.looped or result.no_speech >= _NO_SPEECH:
            return NOTHING
        if result.confidence < _DOUBTFUL_CONFIDENCE or not any(map(str.isalnum, result.text)):
            return NOTHING
        confidence = result.confidence * (1 - result.no_speech)
        if confidence < _SURE and self._whisper.unprompted_confidence(result) < _IMAGINED:
            return NOTHING
        text = self.respell(
            result.text, confidence, lambda words: self._whisper.hinted(result, self._prompt, words)
        )
        return Transcript(text, confidence)
