"""Speech to text with faster-whisper, on a window cut to fit the speech.

Whisper's cost is mostly its encoder's, and that grows with the window, which is 30 s as trained.
A shorter one makes the decoder loop or stop early, unless the speech is followed by several
seconds of silence and a prompt shows what a request looks like. What still goes wrong is easy
to see, and is done again on the full window.

The prompt has a price: Whisper repeats it when it cannot make out the sound. So words that it is
not sure of are scored once more without the prompt, and dropped if nothing in the sound is left
to support them.
"""

import math
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lyra_voice.core.errors import LyraError
from lyra_voice.core.sound import FRAME, RATE, Samples

_FULL_WINDOW = 30 * RATE
_PADDING = 8 * RATE
_TOKENS_PER_SECOND = 7  # faster than anyone speaks: a decoder that gets here is looping
_SPARE_TOKENS = 10
# Limits found by trial, on recorded commands and household noise.
_LOOPING_COMPRESSION = 1.9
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


@dataclass(frozen=True)
class _Pass:
    text: str
    confidence: float
    no_speech: float
    looped: bool
    tokens: list[int]
    encoded: Any


class Recogniser:
    def __init__(self, folder: Path, prompt: str, threads: int) -> None:
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer
        from faster_whisper.transcribe import get_suppressed_tokens

        try:
            whisper = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads)
        except Exception as error:
            raise LyraError(
                f"The speech model in {folder} cannot be loaded ({error}). "
                "Run `lyra models fetch`, or correct hearing.model."
            ) from error
        self._whisper = whisper
        self._tokenizer = Tokenizer(
            whisper.hf_tokenizer, whisper.model.is_multilingual, "transcribe", "en"
        )
        self._suppressed = get_suppressed_tokens(self._tokenizer, [-1])
        self._prompt = whisper.get_prompt(
            self._tokenizer, self._tokenizer.encode(" " + prompt), without_timestamps=True
        )

    def transcribe(self, speech: Samples, *, thorough: bool) -> Transcript:
        """Only a `thorough` call may spend a second pass."""
        speech = speech * np.float32(0.5 / max(float(np.abs(speech).max()), 1e-4))
        window = min(len(speech) + _PADDING, _FULL_WINDOW)
        result = self._decode(speech, window)
        doubtful = result.looped or result.confidence < _DOUBTFUL_CONFIDENCE
        if thorough and doubtful and result.no_speech < _NO_SPEECH and window < _FULL_WINDOW:
            result = self._decode(speech, _FULL_WINDOW)
        if result.looped or result.no_speech >= _NO_SPEECH:
            return NOTHING
        if result.confidence < _DOUBTFUL_CONFIDENCE or not any(map(str.isalnum, result.text)):
            return NOTHING
        confidence = result.confidence * (1 - result.no_speech)
        if confidence < _SURE and self._unprompted_confidence(result) < _IMAGINED:
            return NOTHING
        return Transcript(result.text, confidence)

    def _unprompted_confidence(self, result: _Pass) -> float:
        """Alignment scores all the tokens in one step of the decoder."""
        frames = 2 * result.encoded.shape[1]
        (alignment,) = self._whisper.model.align(
            result.encoded, self._tokenizer.sot_sequence, [result.tokens], frames
        )
        return math.exp(np.log(np.add(alignment.text_token_probs, 1e-9)).mean())

    def _decode(self, speech: Samples, window: int) -> _Pass:
        # Silence has one value throughout the spectrogram, so only the speech is analysed.
        features = self._whisper.feature_extractor(np.pad(speech, (0, 4 * FRAME)))
        frames = window // FRAME // 2 * 2
        features = features[:, :frames]
        features = np.pad(features, ((0, 0), (0, frames - features.shape[1])), mode="edge")
        budget = _SPARE_TOKENS + int(_TOKENS_PER_SECOND * len(speech) / RATE)
        encoded = self._whisper.encode(features)
        (result,) = self._whisper.model.generate(
            encoded,
            [self._prompt],
            beam_size=1,
            max_length=min(max(len(self._prompt) + budget, 2 * budget), 448),
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=self._suppressed,
        )
        tokens = result.sequences_ids[0]
        text = self._tokenizer.decode(tokens).strip()
        compression = len(text.encode()) / len(zlib.compress(text.encode()))
        return _Pass(
            text,
            confidence=math.exp(result.scores[0] * len(tokens) / (len(tokens) + 1)),
            no_speech=result.no_speech_prob,
            looped=len(tokens) >= budget or compression > _LOOPING_COMPRESSION,
            tokens=tokens,
            encoded=encoded,
        )
