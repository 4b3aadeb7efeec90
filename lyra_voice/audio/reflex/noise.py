"""The steady background: the least smoothed power of the last two seconds (after Martin, 2001)."""

import numpy as np

from lyra_voice.audio.reflex.spectra import BAND_SHARE, BANDS, Powers

QUIETEST = 2e-8  # -77 dB: stands in for the noise of a microphone that has none

_SPANS = 8
_SPAN_FRAMES = 25
_BIAS = 2.0  # a minimum lies below the mean


class NoiseFloor:
    def __init__(self) -> None:
        self.bands = np.ones(BANDS, np.float32)
        self._smooth = np.zeros(BANDS, np.float32)
        self._minima = np.ones((_SPANS, BANDS), np.float32)
        self._frame = 0

    @property
    def power(self) -> float:
        """Per sample."""
        return float(self.bands @ BAND_SHARE)

    def update(self, heard: Powers) -> None:
        self._frame += 1
        self._smooth += max(0.2, 1 / self._frame) * (heard + 1e-12 - self._smooth)
        if self._frame < 5:  # too few to be smooth
            return
        span, within = divmod(self._frame, _SPAN_FRAMES)
        minimum = self._minima[span % _SPANS]
        np.minimum(minimum if within else 1, self._smooth, out=minimum)
        self.bands = _BIAS * self._minima.min(axis=0) + QUIETEST
