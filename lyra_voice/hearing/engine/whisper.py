"""Whisper (Radford et al., 2022), for many languages, on a window cut to fit the speech.

Whisper's cost is mostly its encoder's, and that grows with the window, which is 30 s as trained.
Given a shorter one, the decoder misses the long silence that tells it to stop, and wavers. So
a full window is encoded once, holding a burst of noise and then silence, and each short encoding
is continued with a stretch of that silence. The decoder sees what it expects, and the encoder
works on little more than the speech. Found by trial: silence that follows nothing does not do.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from lyra_voice.core.sound import FRAME, FRAMES_PER_SECOND, RATE, Samples
from lyra_voice.hearing.engine.network import PART, Step, log_softmax, session

_FULL_WINDOW = 30.0
_PADDING = 1.5  # seconds of silence in the window
_FRAMES_PER_STATE = 2
_ENGLISH_TOKENS = 50256  # a model of several languages has more
_BORROWED_STATES = 400  # eight seconds


class Whisper:
    def __init__(self, graphs: Iterable[bytes], folder: Path, threads: int, language: str) -> None:
        from faster_whisper.feature_extractor import FeatureExtractor
        from faster_whisper.tokenizer import Tokenizer
        from tokenizers import Tokenizer as Vocabulary

        vocabulary = Vocabulary.from_file(str(folder / "tokenizer.json"))
        is_multilingual = vocabulary.token_to_id("<|endoftext|>") != _ENGLISH_TOKENS
        if language != "en" and not (is_multilingual and vocabulary.token_to_id(f"<|{language}|>")):
            raise ValueError(f"it does not know the language {language!r}")
        self._encoder, self._step = (session(graph, threads) for graph in graphs)
        self._inputs = [given.name for given in self._step.get_inputs()]
        (_, bands, _), (*_, width) = (given.shape for given in self._encoder.get_inputs())
        self._spectrogram = FeatureExtractor(bands)
        self._tokenizer = Tokenizer(vocabulary, is_multilingual, "transcribe", language)
        self._opening = [*self._tokenizer.sot_sequence, self._tokenizer.no_timestamps]
        self._signs = list(self._tokenizer.non_speech_tokens)
        self.end: int = self._tokenizer.eot
        self.pieces: Sequence[str] = vocabulary.decode_batch([[t] for t in range(self.end + 1)])
        burst = np.random.default_rng(0).uniform(-0.5, 0.5, RATE).astype(np.float32)
        self._silence = np.zeros((1, 0, width), np.float32)
        self._silence, *_ = self._encode(burst, _FULL_WINDOW)

    def encode(self, speech: Samples) -> list[Samples]:
        return self._encode(speech, _PADDING)[1:]

    def decoder(self, sound: list[Samples]) -> Step:
        past = [each[:, :, :0] for each in sound]

        def step(tokens: Sequence[int], parents: Sequence[int]) -> Samples:
            new = np.array(tokens)[:, None] if tokens else np.array([self._opening])
            places = past[0].shape[2] + np.arange(new.shape[1])
            given = (new, places, np.array(parents), *sound, *past)
            logits, *past[:] = self._step.run(None, dict(zip(self._inputs, given, strict=True)))
            words = logits[:, -1, : self.end + 1].copy()
            words[:, self._signs] = -np.inf
            if not tokens:
                no_speech = np.exp(log_softmax(logits[:, 0])[0, self._tokenizer.no_speech])
                odds = no_speech / (1 + 1e-6 - no_speech)
                words[0, self.end] = np.logaddexp.reduce(words[0, : self.end]) + np.log(odds + 1e-9)
            return log_softmax(words)

        return step

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens)).replace(PART, "")

    def _encode(self, speech: Samples, padding: float) -> list[Samples]:
        """Its states, and then what each layer of the decoder attends to."""
        seconds = min(len(speech) / RATE + padding, _FULL_WINDOW)
        states = int(seconds * FRAMES_PER_SECOND) // _FRAMES_PER_STATE
        frames = states * _FRAMES_PER_STATE
        # Silence has one value throughout the spectrogram, so only the speech is analysed.
        features = self._spectrogram(np.pad(speech, (0, 4 * FRAME)))[:, :frames]
        features = np.pad(features, ((0, 0), (0, frames - features.shape[1])), mode="edge")
        borrowed = self._silence[:, states : states + _BORROWED_STATES]
        return list(self._encoder.run(None, {"features": features[None], "borrowed": borrowed}))
