"""The detector's measurements of the last 20 ms. As in `kernel.py`, numpy is the reference."""

from ctypes import c_float

import numpy as np

from lyra_voice.audio.reflex.compiled import bind
from lyra_voice.audio.reflex.spectra import (
    BAND_MEAN,
    BAND_OF_BIN,
    BANDS,
    BINS,
    BLOCK,
    power,
    spectrum,
)
from lyra_voice.core.sound import FRAME

_SURELY_ECHO = 10.0  # times its own error and the noise

# Lopsided, to weigh the newest samples.
_WINDOW = np.concatenate((np.hanning(2 * 272)[:272], np.hanning(2 * 48)[48:])).astype(np.float32)
_WINDOW /= np.sqrt(np.mean(_WINDOW**2))
_BAND_OF_BIN = BAND_OF_BIN.astype(np.int32)


class Analysis:
    def __init__(self) -> None:
        # Read by `run`.
        self.frames = np.zeros((2, FRAME), np.float32)  # the residual and the predicted echo
        self.error = np.zeros(BINS, np.float32)  # the canceller's estimate of its own
        self.noise = np.ones(BANDS, np.float32)
        # Written by `run`.
        self.bands = np.zeros((3, BANDS), np.float32)  # the residual, the echo and the error
        self.regression = np.zeros(2, np.float32)  # of residual on echo: products and squares
        self._recent = np.zeros((2, BLOCK), np.float32)

    def run(self) -> None:
        self._recent[:, :FRAME] = self._recent[:, FRAME:]
        self._recent[:, FRAME:] = self.frames
        residual, echo = spectra = spectrum(self._recent * _WINDOW)
        powers = power(spectra)
        self.bands[:2] = powers @ BAND_MEAN
        self.bands[2] = self.error @ BAND_MEAN
        # No bin counts for more than one, and only those that are surely echo count for much.
        floor = _SURELY_ECHO * (self.error + self.noise[BAND_OF_BIN])
        weight = 1 / (powers[0] + powers[1] + floor)
        self.regression[:] = np.vdot(echo * weight, residual).real, powers[1] @ weight


class CompiledAnalysis(Analysis):
    def __init__(self) -> None:
        super().__init__()
        self._run = bind("analyse", self.frames, self.error, self.noise, self.bands,
                         self.regression, self._recent, _WINDOW, _BAND_OF_BIN)  # fmt: skip
        self._surely_echo = c_float(_SURELY_ECHO)

    def run(self) -> None:
        self._run(self._surely_echo)


def fastest_analysis() -> Analysis:
    try:
        return CompiledAnalysis()
    except OSError:
        return Analysis()
