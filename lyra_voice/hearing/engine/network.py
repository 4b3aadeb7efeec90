"""What the search needs of a speech model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from lyra_voice.core.sound import Samples

PART = "\N{REPLACEMENT CHARACTER}"
"""In a piece, this stands for some of the bytes of a letter."""

Step = Callable[[Sequence[int], Sequence[int]], Samples]
"""From each beam's last token, and the beam that it grew from, to the log odds of the next.

The first is given no token, and its odds of the end are those of there being no speech.
"""


class Network(Protocol):
    pieces: Sequence[str]
    """The text of each token."""
    end: int
    """The token after the last."""

    def encode(self, speech: Samples) -> list[Samples]: ...

    def decoder(self, sound: list[Samples]) -> Step: ...

    def text(self, tokens: Sequence[int]) -> str:
        """Only its whole letters."""


def log_softmax(logits: Samples) -> Samples:
    logits = logits - logits.max(axis=1, keepdims=True)
    return np.asarray(logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)))


def session(graph: Path | bytes, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Without VNNI, an x86 would overflow on weights of a full eight bits.
    options.add_session_config_entry("session.x64quantprecision", "1")
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    loaded = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    loaded._model_bytes = None  # a copy of all the weights, kept only for a change of provider
    return loaded
