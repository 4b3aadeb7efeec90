"""Fills each output block from the speech ring, at the gain that the reflex asks for."""

import numpy as np

from lyra_voice.audio.link import Link
from lyra_voice.core.sound import Samples

# The voice falls within half a block, and takes 140 ms to rise from 0.3 again, as a person's does.
_RISE_PER_BLOCK = 0.05


def _raised_cosine(length: int) -> Samples:
    """From 0 to 1 with no corner at either end: a corner is heard as a click."""
    return (0.5 - 0.5 * np.cos(np.linspace(0, np.pi, length))).astype(np.float32)


class Mixer:
    def __init__(self, link: Link, block: int) -> None:
        self._link = link
        self._gain = 1.0
        self._block = np.zeros(block, np.float32)
        self._envelope = np.zeros(block, np.float32)
        self._fall = np.ones(block, np.float32)
        self._fall[: block // 2] = _raised_cosine(block // 2)
        self._rise = np.linspace(1 / block, 1, block, dtype=np.float32)
        self._fade_out = 1 - _raised_cosine(block)

    def next_block(self, target_gain: float) -> Samples:
        """The returned buffer is reused by the next call."""
        link, block = self._link, self._block
        # Read in this order, speech that is queued after a discard cannot be taken for the old.
        written, discarded = link.speech_written, link.speech_discarded
        if discarded > link.speech_read:
            link.peek_speech(block, discarded)
            block *= self._fade_out
            link.speech_read = discarded
        else:
            link.speech_read += link.peek_speech(block, written)
        self._apply_gain(target_gain)
        return block

    def _apply_gain(self, target: float) -> None:
        start = self._gain
        if start == target == 1:
            return
        self._gain = min(target, start + _RISE_PER_BLOCK)
        shape = self._fall if self._gain < start else self._rise
        np.multiply(shape, self._gain - start, out=self._envelope)
        self._envelope += start
        self._block *= self._envelope
