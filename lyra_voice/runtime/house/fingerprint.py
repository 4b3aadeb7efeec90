"""Whether two microphones heard one sound, and how well, from too little to tell its words by.

A fingerprint says only when the level rose in each of eight bands, after Haitsma and Kalker
(2002). A room smears the end of a sound but hardly its onset, so rises survive the way through
a house. `bench/notices/answering.py` measures the constants, which were set by trial.
"""

import base64
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from lyra_voice.core.sound import FRAME, FRAME_SECONDS, Samples

_WINDOW = np.hanning(512).astype(np.float32)
_EDGES = np.round(np.geomspace(6, 150, 9)).astype(int)  # bins, from 190 Hz to 4.7 kHz
_RISE_FRAMES, _RISE_DB, _RANGE_DB = 8, 3.0, 18.0
_SPEECH_DB = 12.0  # below the loudest syllables
_STRIDE = 3  # frames for each byte
LONGEST_FRAMES = 400
_LEAST_OVERLAP = 0.7
_DEPTH_WEIGHT = 0.4


class Sound(NamedTuple):
    rises: NDArray[np.bool_]
    """For each frame of speech and each band."""
    clearness: float
    """In dB: its level, and some of the depth of its gaps, which distance fills with echoes."""

    @property
    def seconds(self) -> float:
        return len(self.rises) * FRAME_SECONDS

    @property
    def fingerprint(self) -> str:
        bits = np.packbits(self.rises[-LONGEST_FRAMES::_STRIDE])
        return base64.b64encode(bits.tobytes()).decode()


def analysed(samples: Samples) -> Sound:
    samples = np.pad(samples, (0, max(len(_WINDOW) + _RISE_FRAMES * FRAME - len(samples), 0)))
    windows = sliding_window_view(samples, len(_WINDOW))[::FRAME]
    power = np.add.reduceat(np.abs(np.fft.rfft(windows * _WINDOW)) ** 2, _EDGES, axis=1)[:, :-1]
    quiet, loud = np.percentile(power, [10, 95], axis=0) + 1e-9
    levels = 10 * np.log10(power + loud * 10 ** (-_RANGE_DB / 10) + 2 * quiet)
    rises = levels[_RISE_FRAMES:] - levels[:-_RISE_FRAMES] > _RISE_DB
    whole = 10 * np.log10(power.sum(axis=1) + 1e-9)
    first, last = np.flatnonzero(whole >= np.percentile(whole, 95) - _SPEECH_DB)[[0, -1]]
    gaps, peaks = np.percentile(10 * np.log10(power[first : last + 1] + 1e-9), [20, 95], axis=0)
    clearness = np.mean(peaks + _DEPTH_WEIGHT * np.minimum(peaks - gaps, 30))
    return Sound(rises[max(first - 2 * _RISE_FRAMES, 0) : last + 1], round(float(clearness), 2))


def seconds_of(fingerprint: str) -> float:
    return len(fingerprint) * 3 / 4 * _STRIDE * FRAME_SECONDS


def likeness(fingerprint: str, sound: Sound) -> float:
    """Their correlation, at the best delay at which most of the shorter one lies on the other."""
    bits = np.unpackbits(np.frombuffer(base64.b64decode(fingerprint), np.uint8)).reshape(-1, 8)
    theirs = np.zeros((len(bits) * _STRIDE, 8))
    theirs[::_STRIDE] = bits - bits.mean(axis=0)
    ours, sampled = sound.rises - sound.rises.mean(axis=0), np.arange(len(theirs)) % _STRIDE == 0

    def along(these: NDArray[np.float64], those: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.correlate(these, those, "full")

    products = sum(along(ours[:, band], theirs[:, band]) for band in range(8))
    everywhere = np.ones(len(ours))
    energy = along((ours**2).sum(axis=1), 1.0 * sampled) * along(
        everywhere, (theirs**2).sum(axis=1)
    )
    overlap = along(everywhere, np.ones(len(theirs)))
    return float(
        np.max((products / np.sqrt(energy + 1e-6))[overlap >= _LEAST_OVERLAP * overlap.max()])
    )
