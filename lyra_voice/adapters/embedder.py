"""Sentences as vectors that lie close together when their meanings do."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from lyra_voice.adapters.machine import give_back_memory
from lyra_voice.adapters.models import ensure_embedder
from lyra_voice.text.encoded import Encoded
from lyra_voice.text.locale import Locale

DIMENSIONS = 384
_MOST_TOKENS = 128  # the length that the model was trained on
_MOST_CHARACTERS = 2000  # the tokenizer reads all of a text before it truncates
_loading = Lock()


class Embedder:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            str(folder / "model_quantized.onnx"), options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of unit length for each text. Only the start of a long text counts."""
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        # One at a time: the model quantises over a whole batch, so neighbours would shift a vector.
        for row, text in enumerate(texts):
            vectors[row] = self.encode(text).vector
        return vectors

    def encode(self, text: str) -> Encoded:
        valid = text[:_MOST_CHARACTERS].encode(errors="ignore").decode()
        encoding = self._tokenizer.encode(valid)
        tokens = np.array([encoding.ids], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        states = self._session.run(None, inputs)[0][0]
        mean = states.mean(axis=0)
        starts = [start for start, _ in encoding.offsets[1:-1]]
        return Encoded(np.asarray(mean / np.linalg.norm(mean), np.float32), states[1:-1], starts)


def embedder(locale: Locale) -> Embedder:
    """This process's one copy of the model, fetched if missing. Any thread may use it."""
    with _loading:
        return _loaded(locale.embedder)


@cache
def _loaded(name: str) -> Embedder:
    model = Embedder(ensure_embedder(name))
    give_back_memory()  # loading leaves 10 MB behind
    return model
