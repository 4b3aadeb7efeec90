"""Fills each output block from the rings of speech and music. The work is in `native/mixer.c`."""

import ctypes

import numpy as np

from lyra_voice.audio.link import Link
from lyra_voice.audio.native import Part, size_of
from lyra_voice.core.sound import Samples


class Mixer(Part):
    def __init__(self, link: Link, block: int) -> None:
        super().__init__("mixer")
        assert link.memory.nbytes == size_of("shared_link")
        self._block = np.zeros(block, np.float32)
        self.start(link.memory, self._block, np.zeros((block, 2), np.float32), block)
        self._next_block = self.method("next_block")

    def next_block(self, target_gain: float) -> Samples:
        """Of the speech alone. The returned buffer is reused by the next call."""
        self._next_block(ctypes.c_float(target_gain))
        return self._block
