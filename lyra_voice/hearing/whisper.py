"""Whisper, for any language, with a first glance on a window cut to fit the speech.

Whisper's cost is mostly its encoder's, and that grows with the window, which is 30 s as trained.
Given a shorter one, the decoder misses the long silence that tells it to stop, and loops. So
a full window is encoded once, holding a burst of noise and then silence, and each short encoding
is continued with a stretch of that silence. The decoder sees what it expects, and the encoder
works on little more than the speech. Found by trial: silence that follows nothing does not do.

It cannot be pulled toward words, only prompted, and it repeats its prompt when it cannot make out
the sound. So doubtful words are scored again without it, and dropped if nothing supports them.
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lyra_voice.core.sayable import Context, Sayable
from lyra_voice.core.sound import FRAME, FRAMES_PER_SECOND, RATE, Samples
from lyra_voice.hearing.recogniser import NOTHING, AskAgain, Transcript

_FULL_WINDOW = 30.0
_GLANCE_PADDING = 1.5  # seconds of silence in the window
_BEAMS = 5
_FRAMES_PER_STATE = 2
_BORROWED_STATES = 400  # eight seconds; with half as many it loops now and then
_PEAK = 0.5
_TOKENS_PER_SECOND = 7  # faster than anyone speaks: a decoder that gets here is looping
_SPARE_TOKENS = 10
_LOOPING_COMPRESSION = 1.9
_CONTEXT = 448
_HINT_TOKENS = 12
# Limits found by trial, on recorded commands and household noise.
_DOUBTFUL, _SURE, _NO_SPEECH, _IMAGINED = 0.35, 0.8, 0.6, 0.065


@dataclass(frozen=True)
class Pass:
    text: str
    tokens: list[int]
    confidence: float
    """The geometric mean of the tokens' probabilities."""
    no_speech: float
    looped: bool
    encoded: Any


class Whisper:
    def __init__(self, folder: Path, threads: int, sayable: Sayable) -> None:
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer
        from faster_whisper.transcribe import get_suppressed_tokens

        self._prompt = sayable.prompt
        whisper = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads)
        self._whisper = whisper
        self._tokenizer = Tokenizer(
            whisper.hf_tokenizer, whisper.model.is_multilingual, "transcribe", sayable.language
        )
        self._suppressed = get_suppressed_tokens(self._tokenizer, [-1])
        burst = np.random.default_rng(0).standard_normal(RATE).astype(np.float32)
        self._silence = self._states(burst, _FULL_WINDOW)

    def hear(
        self, speech: Samples, context: Context, *, thorough: bool
    ) -> tuple[Transcript, AskAgain]:
        padding, beams = (_FULL_WINDOW, _BEAMS) if thorough else (_GLANCE_PADDING, 1)
        budget = _SPARE_TOKENS + int(_TOKENS_PER_SECOND * len(speech) / RATE)
        previous = self._tokenizer.encode(" " + self._prompt)
        result = self._decode(self._encode(speech, padding), previous, budget, beams)
        return self._believed(result), lambda words: self._hinted(result, words)

    def _believed(self, result: Pass) -> Transcript:
        confidence = result.confidence * (1 - result.no_speech)
        if result.looped or result.no_speech >= _NO_SPEECH or result.confidence < _DOUBTFUL:
            return NOTHING
        if not result.tokens or (confidence < _SURE and self._unprompted(result) < _IMAGINED):
            return NOTHING
        return Transcript(result.text, confidence)

    def _hinted(self, result: Pass, words: Sequence[str]) -> str:
        """The same sound decoded again, with as many of the words in the prompt as fit.

        Found by trial: it takes up a word far more readily if the prompt has it twice.
        """
        hint: list[int] = []
        for word in words:
            if len(hint) + len(tokens := self._tokenizer.encode(f" {word}.")) <= _HINT_TOKENS:
                hint += tokens
        budget = len(result.tokens) + _SPARE_TOKENS
        previous = self._tokenizer.encode(" " + self._prompt) + 2 * hint
        return self._decode(result.encoded, previous, budget).text

    def is_everyday(self, word: str) -> bool:
        """Whisper's vocabulary holds the everyday words whole."""
        return len(self._tokenizer.encode(f" {word}")) == 1

    def _decode(self, encoded: Any, previous: list[int], budget: int, beams: int = 1) -> Pass:
        prompt = self._whisper.get_prompt(self._tokenizer, previous, without_timestamps=True)
        (result,) = self._whisper.model.generate(
            encoded,
            [prompt],
            beam_size=beams,
            max_length=min(max(len(prompt) + budget, 2 * budget), _CONTEXT),
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=self._suppressed,
        )
        tokens = result.sequences_ids[0]
        text = self._tokenizer.decode(tokens).strip()
        compression = len(text.encode()) / len(zlib.compress(text.encode()))
        return Pass(
            text,
            tokens,
            confidence=math.exp(result.scores[0] * len(tokens) / (len(tokens) + 1)),
            no_speech=result.no_speech_prob,
            looped=len(tokens) >= budget or compression > _LOOPING_COMPRESSION,
            encoded=encoded,
        )

    def _unprompted(self, result: Pass) -> float:
        """Alignment scores all the tokens in one step of the decoder."""
        frames = _FRAMES_PER_STATE * result.encoded.shape[1]
        (alignment,) = self._whisper.model.align(
            result.encoded, self._tokenizer.sot_sequence, [result.tokens], frames
        )
        return math.exp(np.log(np.add(alignment.text_token_probs, 1e-9)).mean())

    def _encode(self, speech: Samples, padding: float) -> Any:
        from ctranslate2 import StorageView

        states = self._states(speech, padding)
        borrowed = self._silence[:, states.shape[1] :][:, :_BORROWED_STATES]
        return StorageView.from_array(np.concatenate((states, borrowed), axis=1))

    def _states(self, speech: Samples, padding: float) -> NDArray[np.float32]:
        speech = speech * np.float32(_PEAK / max(float(np.abs(speech).max()), 1e-4))
        seconds = min(len(speech) / RATE + padding, _FULL_WINDOW)
        frames = int(seconds * FRAMES_PER_SECOND) // _FRAMES_PER_STATE * _FRAMES_PER_STATE
        # Silence has one value throughout the spectrogram, so only the speech is analysed.
        features = self._whisper.feature_extractor(np.pad(speech, (0, 4 * FRAME)))[:, :frames]
        features = np.pad(features, ((0, 0), (0, frames - features.shape[1])), mode="edge")
        return np.array(self._whisper.encode(features))
