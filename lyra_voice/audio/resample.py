"""Brings a device's 10 ms blocks to 16 kHz, one frame out for each block in.

Streaming resamplers such as soxr return their output in bursts of varying length, which would
delay the reflex by several frames. Here every rate is a whole number of samples a block, so the
phases of a Kaiser-windowed sinc repeat in each block and can be worked out beforehand.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lyra_voice.core.sound import FRAME, Samples

_HALF_WIDTH = 16  # zero crossings on each side, which is 1 ms of delay
_KAISER_BETA = 7.0  # about 70 dB in the stop band
_CUTOFF = 0.88  # of the lower Nyquist frequency, so that the stop band begins there


class FrameResampler:
    def __init__(self, block: int) -> None:
        self._block = block
        step = block / FRAME
        stretch = max(step, 1.0)
        reach = int(np.ceil(_HALF_WIDTH * stretch))
        centres = reach + np.arange(FRAME)[:, None] * step
        self._taps = np.floor(centres).astype(np.intp) + np.arange(1 - reach, reach + 1)
        distance = self._taps - centres
        window = np.i0(_KAISER_BETA * np.sqrt(1 - (distance / reach) ** 2))
        weights = window * np.sinc(distance * _CUTOFF / stretch)
        self._weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        self._history = np.zeros(2 * reach + block, np.float32)
        # At a whole ratio, as from 48 kHz, the rows are evenly spaced and need no gathering.
        self._evenly_spaced = block % FRAME == 0
        self._rows = np.zeros_like(self._weights)
        if self._evenly_spaced:
            self._rows = sliding_window_view(self._history[1:], 2 * reach)[:: block // FRAME]
        self._frame = np.zeros(FRAME, np.float32)

    def __call__(self, samples: Samples) -> Samples:
        """The returned buffer is reused by the next call."""
        if self._block == FRAME:
            return samples
        self._history[: -self._block] = self._history[self._block :]
        self._history[-self._block :] = samples
        if not self._evenly_spaced:
            self._history.take(self._taps, out=self._rows, mode="clip")
        np.vecdot(self._rows, self._weights, out=self._frame)
        return self._frame
