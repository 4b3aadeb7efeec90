"""A text, as the sentence encoder gives it back."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Encoded(NamedTuple):
    vector: NDArray[np.float32]
    """Of the whole, and of unit length."""
    tokens: NDArray[np.float32]
    """A row for each token, which depends on those around it."""
    starts: list[int]
    """Where in the text each token begins."""
    syntax: NDArray[np.float32]
    """Like `tokens`, but from a middle layer, which knows more of grammar and less of topic."""


Encode = Callable[[str], Encoded]
