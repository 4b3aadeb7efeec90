"""Transforms and frequency bands that the parts of the reflex share."""

import math
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from lyra_voice.core.sound import FRAME, RATE, Samples

Spectrum = NDArray[np.complex64]
Powers = NDArray[np.float32]

BLOCK = 2 * FRAME
BINS = FRAME + 1
RADIANS = np.linspace(0, np.pi, BINS, dtype=np.float32)  # per sample, for each bin
EMPHASIS = 0.8

# Roughly critical bands, none narrower than three bins.
_LOWER_EDGES_HZ = (0, 200, 350, 500, 650, 800, 1000, 1200, 1400, 1650, 1900, 2200, 2500, 2850,
                   3250, 3700, 4200, 4800, 5500, 6300, 7200)  # fmt: skip
BANDS = len(_LOWER_EDGES_HZ)
BAND_OF_BIN = np.searchsorted(_LOWER_EDGES_HZ, np.arange(BINS) * RATE / BLOCK, side="right") - 1
_MEMBERS = np.eye(BANDS, dtype=np.float32)[BAND_OF_BIN]

BAND_MEAN: Powers = _MEMBERS / _MEMBERS.sum(axis=0)
"""`powers @ BAND_MEAN` averages bins into bands."""

BAND_SHARE: Powers = _MEMBERS.mean(axis=0)
"""`bands @ BAND_SHARE` is the power per sample."""

_EMPHASIS_GAIN = (1 + EMPHASIS**2 - 2 * EMPHASIS * np.cos(RADIANS)) @ BAND_MEAN
UNEMPHASISED_SHARE: Powers = (BAND_SHARE / _EMPHASIS_GAIN).astype(np.float32)
"""`bands @ UNEMPHASISED_SHARE` is the power per sample that there was before emphasis."""


def emphasised(samples: Samples) -> Samples:
    """Tilted towards the treble, and without the first sample. Speech is then nearly white, so
    its bass doesn't leak over everything else in an unwindowed transform."""
    return samples[..., 1:] - np.float32(EMPHASIS) * samples[..., :-1]


def spectrum(samples: NDArray[Any], size: int | None = None) -> Spectrum:
    """Orthonormal, so that power means the same in samples and in bins. With this scaling numpy
    also stays in single precision, which is several times faster."""
    return cast(Spectrum, np.fft.rfft(samples, size, norm="ortho"))


def waveform(bins: NDArray[Any]) -> Samples:
    return cast(Samples, np.fft.irfft(bins, norm="ortho"))


def delaying(samples: float, radians: NDArray[np.float32] = RADIANS) -> Spectrum:
    """The factors that delay a spectrum."""
    phase = radians * np.float32(-samples)
    factors = np.empty(len(phase), np.complex64)
    factors.real = np.cos(phase)
    factors.imag = np.sin(phase)
    return factors


def power(bins: Spectrum) -> Powers:
    magnitude: Powers = np.abs(bins)
    return magnitude * magnitude


def decibels(ratio: float) -> float:
    return 10 * math.log10(max(ratio, 1e-12))
