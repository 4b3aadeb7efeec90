"""Has a network hear the speech, and searches for the words that fit it and are expected."""

import math
import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from lyra_voice.core.sayable import Context, Sayable
from lyra_voice.core.sound import RATE, Samples
from lyra_voice.hearing.engine.beam_search import BeamSearch, Found, Hypothesis
from lyra_voice.hearing.engine.confidence import confidence
from lyra_voice.hearing.engine.dereverberation import dereverberated
from lyra_voice.hearing.engine.network import Network, Step, log_softmax
from lyra_voice.hearing.engine.pull import Expectations, Pull
from lyra_voice.hearing.recogniser import NOTHING, AskAgain, RunnerUp, Transcript

_PEAK = 0.5
_TOKENS_PER_SECOND, _SPARE_TOKENS = 7, 6  # faster than anyone speaks: past this it is looping
_LONGEST_REQUEST = 7 * RATE


class Transcription:
    def __init__(self, network: Network, sayable: Sayable) -> None:
        self._network = network
        self._tokens = {piece: token for token, piece in enumerate(network.pieces)}
        self._search = BeamSearch(network)
        self._respellings = sayable.respellings
        name = f" {sayable.name.title()}"
        begins = max((piece for piece in self._tokens if name.startswith(piece)), key=len)
        # A rare name is seldom among the likeliest tokens until its pull is counted.
        self._name_begins = self._tokens[begins]
        self._expectations = Expectations(sayable, begins.strip().lower())

    def is_everyday(self, word: str) -> bool:
        """A network's vocabulary holds the everyday words whole."""
        return f" {word}" in self._tokens

    def hear(
        self, speech: Samples, context: Context, *, thorough: bool
    ) -> tuple[Transcript, AskAgain]:
        sounds = [self._encode(speech)]
        if thorough and len(speech) <= _LONGEST_REQUEST:
            sounds.append(self._encode(dereverberated(speech)))
        most_tokens = _SPARE_TOKENS + _TOKENS_PER_SECOND * len(speech) // RATE

        def search(suspected: Sequence[str] = ()) -> Found:
            pull = Pull(self._expectations, context, suspected)
            step = _agreed([self._network.decoder(sound) for sound in sounds])
            tried = {self._name_begins, *self._parts(suspected)}
            return self._search.run(step, pull, most_tokens, tried)

        def ask_again(words: Sequence[str]) -> str:
            return next(map(self._text, search(words).hypotheses), "")

        return self._transcript(search(), context), ask_again

    def _parts(self, words: Sequence[str]) -> set[int]:
        """The tokens that could spell them."""
        parts = (
            spelling[start:end]
            for spelling in (f" {word}" for word in words)
            for start, end in combinations(range(len(spelling) + 1), 2)
        )
        return {self._tokens[part] for part in parts if part in self._tokens}

    def _encode(self, speech: Samples) -> list[Samples]:
        gain = np.float32(_PEAK / max(float(np.abs(speech).max()), 1e-4))
        return self._network.encode(gain * speech)

    def _transcript(self, found: Found, context: Context) -> Transcript:
        if not (sure := confidence(found, context)):
            return NOTHING
        best, *others = found.hypotheses
        runners_up = (RunnerUp(self._text(o), math.exp(o.score - best.score)) for o in others)
        return Transcript(self._text(best), sure, tuple(runners_up))

    def _text(self, hypothesis: Hypothesis) -> str:
        text = self._network.text(hypothesis.tokens).strip()
        for odd, usual in self._respellings.items():
            text = re.sub(rf"\b{odd}\b", usual, text, flags=re.IGNORECASE)
        return text


def _agreed(decoders: Sequence[Step]) -> Step:
    """Cleaned sound is heard no better than raw sound, but with other errors. Together they win."""

    def step(tokens: Sequence[int], parents: Sequence[int]) -> Samples:
        mean = sum(decoder(tokens, parents) for decoder in decoders) / np.float32(len(decoders))
        return log_softmax(np.asarray(mean))

    return step if decoders[1:] else decoders[0]
