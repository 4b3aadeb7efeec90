"""The canceller's two loops over every partition and bin, and the arrays that they work on.

The numpy version is the reference. `kernel.c` does the same faster, and is used if it was
compiled when Lyra was installed.
"""

import ctypes
from pathlib import Path

import numpy as np

from lyra_voice.audio.reflex.spectra import BINS, BLOCK, power, spectrum, waveform
from lyra_voice.core.sound import FRAME

PARTITIONS = 64  # 640 ms: the longest delay, and a room's reverberation after it
SIGNALS = 3  # what drives the loudspeaker, and two kinds of distortion

LIBRARY = Path(__file__).with_name("libkernel.so")
_INTERFACE = 1  # as in kernel.c; a library left over from other source is not used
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

    def __init__(self, library: Path = LIBRARY) -> None:
        super().__init__()
        self._library = ctypes.PyDLL(str(library))  # keeps the GIL: getting it back may take long
        if self._library.interface() != _INTERFACE:
            raise OSError(f"{library} was built from another version of kernel.c")
        arrays = (self.path, self.doubt, self.blocks, self.powers, self.echoes, self.error_sum,
                  self.error_peak, self.step, self.learnt)  # fmt: skip
        self._arrays = (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))

    def predict(self, newest: int) -> None:
        self._library.predict(self._arrays, newest)

    def correct(self, newest: int, gain: float, wander: float) -> None:
        self._library.correct(self._arrays, newest, ctypes.c_float(gain), ctypes.c_float(wander))


def fastest_kernel() -> Kernel:
    try:
        return CompiledKernel(LIBRARY)
    except (OSError, AttributeError):
        return Kernel()
