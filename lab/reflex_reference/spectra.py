"""As spectra.c."""

import numpy as np

from lyra_voice.core.sound import FRAME

BLOCK, BINS, PARTITIONS = 2 * FRAME, FRAME + 1, 48
EMPHASIS, SILENCE = 0.8, 1e-10
RADIANS = np.linspace(0, np.pi, BINS)
EDGES = np.array((1, 4, 7, 10, 14, 18, 23, 29, 36, 44, 54, 66, 80, 96, 115, 137, BINS))

_MEMBERS = (EDGES[:-1] <= np.arange(BINS)[:, None]) & (np.arange(BINS)[:, None] < EDGES[1:])
BAND_MEAN = (_MEMBERS / _MEMBERS.sum(axis=0)).astype(np.float32)
"""`powers @ BAND_MEAN` averages bins into bands."""

_PHASES = np.concatenate(((np.arange(272) + 0.5) / 272, (47.5 - np.arange(48)) / 48))
WINDOW = ((2 / 3) ** 0.5 * (1 - np.cos(np.pi * _PHASES))).astype(np.float32)


def emphasised(samples):
    """Without the first sample."""
    return samples[1:] - EMPHASIS * samples[:-1]


def spectrum(block):
    return np.fft.rfft(block, BLOCK, norm="ortho")


def waveform(bins):
    return np.fft.irfft(bins, norm="ortho")


def power(bins):
    return bins.real**2 + bins.imag**2


def pushed(history, newest):
    return np.concatenate((history[len(newest) :], newest))
