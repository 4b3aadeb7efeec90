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
# The later layers trade a word's part in the sentence for the sentence's topic.
_SYNTAX = b"/encoder/layer.3/output/LayerNorm/Add_1_output_0"
_loading = Lock()


class Embedder:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        model = _with_a_middle_layer(folder / "model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._session._model_bytes = None  # a copy, kept only for changing provider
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
        layers = self._session.run(None, inputs)
        states, syntax = layers[0][0], layers[-1][0]
        mean = states.mean(axis=0)
        starts = [start for start, _ in encoding.offsets[1:-1]]
        vector = np.asarray(mean / np.linalg.norm(mean), np.float32)
        return Encoded(vector, states[1:-1], starts, syntax[1:-1])


def _with_a_middle_layer(file: Path) -> bytes | str:
    """As its last output. A graph that Lyra has built itself is taken as it is."""
    model, addition = file.read_bytes(), _SYNTAX
    if _SYNTAX not in model:
        return str(file)
    # Protobuf merges what is appended, which spares importing onnx and parsing the model twice.
    for field in (1, 12, 7):  # the name, of an output, of the graph
        addition = bytes([field << 3 | 2, len(addition)]) + addition
    return model + addition


def embedder(locale: Locale) -> Embedder:
    """This process's one copy of the model, fetched if missing. Any thread may use it."""
    with _loading:
        return _loaded(locale.embedder)


@cache
def _loaded(name: str) -> Embedder:
    model = Embedder(ensure_embedder(name))
    give_back_memory()  # loading leaves 10 MB behind
    return model
