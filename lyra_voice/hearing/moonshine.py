"""Moonshine (Jeffries et al., 2024): English only, with a cost that follows the speech's length."""

import json
import math
import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from lyra_voice.core.sayable import Context, Sayable
from lyra_voice.core.sound import RATE, Samples
from lyra_voice.hearing.beam_search import END, BeamSearch, Found, Hypothesis, Step
from lyra_voice.hearing.confidence import confidence
from lyra_voice.hearing.dereverberation import dereverberated
from lyra_voice.hearing.pull import Expectations, Pull
from lyra_voice.hearing.recogniser import NOTHING, AskAgain, RunnerUp, Transcript

_PEAK = 0.5
_PADDING = RATE // 4
_TOKENS_PER_SECOND, _SPARE_TOKENS = 7, 6  # faster than anyone speaks: past this it is looping
_LONGEST_REQUEST = 7 * RATE
_BYTE = re.compile(r"<0x(..)>")


class Moonshine:
    def __init__(self, folder: Path, threads: int, sayable: Sayable) -> None:
        self._encoder = _session(folder / "encoder.onnx", threads)
        self._step = _session(folder / "step.onnx", threads)
        self._inputs = [given.name for given in self._step.get_inputs()]
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        pieces = json.loads((folder / "pieces.json").read_text(encoding="utf-8"))
        self._pieces = [piece.replace("\N{LOWER ONE EIGHTH BLOCK}", " ") for piece in pieces]
        self._tokens = {piece: token for token, piece in enumerate(self._pieces)}
        self._search = BeamSearch(self._pieces)
        self._expectations = Expectations(sayable)
        self._respellings = sayable.respellings

    def is_everyday(self, word: str) -> bool:
        """Its vocabulary holds the everyday words whole."""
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
            step = _agreed([self._decoder(sound) for sound in sounds])
            return self._search.run(step, pull, most_tokens, self._parts(suspected))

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
        speech = speech * np.float32(_PEAK / max(float(np.abs(speech).max()), 1e-4))
        return list(self._encoder.run(None, {"input_values": np.pad(speech, (0, _PADDING))[None]}))

    def _decoder(self, sound: list[Samples]) -> Step:
        past = [each[:, :, :0] for each in sound]

        def step(tokens: Sequence[int], parents: Sequence[int]) -> Samples:
            embedded = self._embeddings[tokens][:, None].astype(np.float32)
            given = (embedded, np.array([past[0].shape[2]]), np.array(parents), *sound, *past)
            log_odds, *past[:] = self._step.run(None, dict(zip(self._inputs, given, strict=True)))
            return np.asarray(log_odds[:, 0])

        return step

    def _transcript(self, found: Found, context: Context) -> Transcript:
        if not (sure := confidence(found, context)):
            return NOTHING
        best, *others = found.hypotheses
        runners_up = (RunnerUp(self._text(o), math.exp(o.score - best.score)) for o in others)
        return Transcript(self._text(best), sure, tuple(runners_up))

    def _text(self, hypothesis: Hypothesis) -> str:
        pieces = (self._pieces[token] for token in hypothesis.tokens if token > END)
        parts = (bytes.fromhex(m[1]) if (m := _BYTE.match(p)) else p.encode() for p in pieces)
        text = b"".join(parts).decode(errors="ignore").strip()
        for odd, usual in self._respellings.items():
            text = re.sub(rf"\b{odd}\b", usual, text, flags=re.IGNORECASE)
        return text


def _agreed(decoders: Sequence[Step]) -> Step:
    """Cleaned sound is heard no better than raw sound, but with other errors. Together they win."""

    def step(tokens: Sequence[int], parents: Sequence[int]) -> Samples:
        mean = sum(decoder(tokens, parents) for decoder in decoders) / np.float32(len(decoders))
        return np.asarray(mean - np.log(np.exp(mean).sum(axis=1, keepdims=True)))

    return step if decoders[1:] else decoders[0]


def _session(path: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
