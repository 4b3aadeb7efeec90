"""Endless sounds to sleep to: shaped noise, with drops for rain and a swell for waves."""

import itertools
from collections.abc import Iterator

import numpy as np

from lyra_voice.core.sound import Samples

_LEVEL = 0.1  # RMS, about that of a quiet song
# The slope of the amplitude above a corner in hertz, and where a second fall begins.
_SHAPES = {
    "white": (0.0, 20, 16_000),
    "pink": (0.5, 40, 16_000),
    "brown": (1.0, 80, 16_000),
    "rain": (0.35, 400, 7000),
    "waves": (0.7, 150, 4000),
}
_DROPS_A_SECOND = 300
_SWELL_SECONDS = (9.0, 13.7)  # two, so that no wave is like the last


def generated(kind: str, rate: int) -> Iterator[Samples]:
    """Half a second at a time. Pieces overlap under a sine, which keeps their power level."""
    slope, corner, top = _SHAPES[kind]
    random, half = np.random.default_rng(), rate // 2
    hertz = np.fft.rfftfreq(2 * half, 1 / rate)
    shape = (1 + (hertz / corner) ** 2) ** (-slope / 2) / np.sqrt(1 + (hertz / top) ** 4)
    shape *= hertz > 20
    shape *= _LEVEL / np.sqrt(np.mean(shape**2))
    window, tail = np.sin(np.pi * (np.arange(2 * half) + 0.5) / (2 * half)), np.zeros((2, half))
    for start in itertools.count(0, half):
        source = random.standard_normal((2, 2 * half))
        if kind == "rain":
            drops = random.random(source.shape) < _DROPS_A_SECOND / rate
            source *= 0.5 + drops * 0.7 * np.sqrt(rate / _DROPS_A_SECOND)
        piece = np.fft.irfft(np.fft.rfft(source) * shape) * window
        block, tail = tail + piece[:, :half], piece[:, half:]
        if kind == "waves":
            seconds = (start + np.arange(half)) / rate
            block *= 0.3 + sum(np.sin(np.pi * seconds / each) ** 4 for each in _SWELL_SECONDS) * 0.7
        yield block.T.astype(np.float32)
