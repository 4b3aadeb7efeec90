"""The canceller's inner loops, and the arrays that they work on.

The numpy version is the reference. `kernel.c` does the same faster, and is used if it was
compiled when Lyra was installed.
"""

from ctypes import c_float

import numpy as np

from lyra_voice.audio.reflex.compiled import bind
from lyra_voice.audio.reflex.spectra import (
    BINS,
    BLOCK,
    EMPHASIS,
    emphasised,
    power,
    spectrum,
    waveform,
)
from lyra_voice.core.sound import FRAME

PARTITIONS = 64  # 640 ms: the longest delay, and a room's reverberation after it
SIGNALS = 3  # what drives the loudspeaker, and two kinds of distortion

_LEAST_DOUBT = 1e-12


class Kernel:
    name = "numpy"

    def __init__(self) -> None:
        self.path = np.zeros((PARTITIONS, BINS), np.complex64)
        self.doubt = np.zeros((PARTITIONS, BINS), np.float32)  # the variance of each of `path`
        # Rings, newest first. Each block is stored twice, so that any run of them is one slice.
        self.blocks = np.zeros((SIGNALS, 2 * PARTITIONS, BINS), np.complex64)
        self.powers = np.zeros((2 * PARTITIONS, BINS), np.float32)
        # Written by `predict`.
        self.echoes = np.zeros((SIGNALS, BINS), np.complex64)
        self.error_sum = np.zeros(BINS, np.float32)
        self.error_peak = np.zeros(BINS, np.float32)
        # Read by `complete`: the last two frames and a sample, and the phase of the echo's lag.
        self.signals = np.zeros((SIGNALS, BLOCK + 1), np.float32)
        self.turn = np.ones(BINS, np.complex64)
        # Written by `complete`.
        self.block = np.zeros((SIGNALS, BINS), np.complex64)
        self.block_power = np.zeros(BINS, np.float32)
        self.error_power = np.zeros(BINS, np.float32)
        self.outputs = np.zeros((1 + SIGNALS, BLOCK), np.float32)  # a row to spare, then echoes
        # Read by `correct`.
        self.step = np.zeros(BINS, np.complex64)
        self.learnt = np.zeros(BINS, np.float32)

    def predict(self, newest: int) -> None:
        """The coming frame's echoes and their error, from every partition but the first."""
        past = slice(newest, newest + PARTITIONS - 1)
        (self.blocks[:, past] * self.path[1:]).sum(axis=1, out=self.echoes)
        error = self.powers[past] * self.doubt[1:]
        error.sum(axis=0, out=self.error_sum)
        error.max(axis=0, out=self.error_peak)

    def complete(self) -> None:
        """Adds the first partition, now that its frame is known, and returns to samples."""
        self.block[:] = spectrum(emphasised(self.signals))
        self.block_power[:] = power(self.block[0])
        self.error_power[:] = self.error_sum + self.doubt[0] * self.block_power
        echoes = waveform((self.echoes + self.path[0] * self.block) * self.turn)
        self.outputs[1:, FRAME:] = echoes[:, FRAME:]

    def correct(self, newest: int, gain: float, wander: float) -> None:
        """The Kalman update. Each partition is then cut back to one frame of taps, which keeps
        the convolution linear."""
        past = slice(newest, newest + PARTITIONS)
        path = self.blocks[0, past].conj()
        path *= self.step
        path *= self.doubt
        path += self.path * np.float32(gain)
        self.path[:] = spectrum(waveform(path)[:, :FRAME], BLOCK)
        self.doubt *= 1 - self.learnt * self.doubt * self.powers[past]
        self.doubt += wander * power(self.path) + _LEAST_DOUBT


class CompiledKernel(Kernel):
    name = "c"

    def __init__(self) -> None:
        super().__init__()
        arrays = (self.path, self.doubt, self.blocks, self.powers, self.echoes, self.error_sum,
                  self.error_peak, self.signals, self.turn, self.block, self.block_power,
                  self.error_power, self.outputs, self.step, self.learnt)  # fmt: skip
        self._predict = bind("predict", *arrays)
        self._complete = bind("complete", *arrays)
        self._correct = bind("correct", *arrays)
        self._emphasis = c_float(EMPHASIS)

    def predict(self, newest: int) -> None:
        self._predict(newest)

    def complete(self) -> None:
        self._complete(self._emphasis)

    def correct(self, newest: int, gain: float, wander: float) -> None:
        self._correct(newest, c_float(gain), c_float(wander))


def fastest_kernel() -> Kernel:
    try:
        return CompiledKernel()
    except OSError:
        return Kernel()
