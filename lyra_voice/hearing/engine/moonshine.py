"""Moonshine (Jeffries et al., 2024): English only, with a cost that follows the speech's length."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lyra_voice.core.sound import RATE, Samples
from lyra_voice.hearing.engine.network import Step, session

_START, _END = 1, 2
_PADDING = RATE // 4
_BYTE = re.compile(r"<0x(..)>")


class Moonshine:
    end = _END

    def __init__(self, folder: Path, threads: int) -> None:
        self._encoder = session(folder / "encoder.onnx", threads)
        self._step = session(folder / "step.onnx", threads)
        self._inputs = [given.name for given in self._step.get_inputs()]
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        pieces = json.loads((folder / "pieces.json").read_text(encoding="utf-8"))
        self.pieces: Sequence[str] = [p.replace("\N{LOWER ONE EIGHTH BLOCK}", " ") for p in pieces]

    def encode(self, speech: Samples) -> list[Samples]:
        return list(self._encoder.run(None, {"input_values": np.pad(speech, (0, _PADDING))[None]}))

    def decoder(self, sound: list[Samples]) -> Step:
        past = [each[:, :, :0] for each in sound]

        def step(tokens: Sequence[int], parents: Sequence[int]) -> Samples:
            embedded = self._embeddings[tokens or [_START]][:, None].astype(np.float32)
            given = (embedded, np.array([past[0].shape[2]]), np.array(parents), *sound, *past)
            log_odds, *past[:] = self._step.run(None, dict(zip(self._inputs, given, strict=True)))
            return np.asarray(log_odds[:, 0])

        return step

    def text(self, tokens: Sequence[int]) -> str:
        pieces = (self.pieces[token] for token in tokens if token > _END)
        parts = (bytes.fromhex(m[1]) if (m := _BYTE.match(p)) else p.encode() for p in pieces)
        return b"".join(parts).decode(errors="ignore")
