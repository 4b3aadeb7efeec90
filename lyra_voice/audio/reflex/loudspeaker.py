"""The five numbers that change a whole echo at once: drift, lag, volume and two of distortion.

The canceller's ten thousand taps take seconds to follow a change that one number describes: at
100 ppm, two clocks turn a 4 kHz echo upside down in just over a second. So a small extended Kalman
filter runs beside it, regressing the same residual on the echo's slope (lag, and from it drift), on
the echo itself (volume), and on the echoes of x|x| and x³ (a Hammerstein model of soft clipping).
"""

import numpy as np

from lyra_voice.audio.reflex.spectra import BINS, RADIANS, Powers, Spectrum
from lyra_voice.core.sound import FRAME, Samples

_DRIFT, _LAG, _VOLUME, _SQUARE, _CUBE = range(5)
PPM = FRAME * 1e-6  # one part in a million, in samples a frame

_FIRST_VARIANCE = ((100 * PPM) ** 2, 0.0, 0.0, 0.3, 1.0)
# Empirical. The taps absorb some of any lag, so the lag wanders more than a clock could.
_WANDER = (1e-9, 3e-4, 1e-6, 1e-7, 1e-7)
_EVIDENCE = 1.5
_MOST_DRIFT = 500 * PPM
_MOST_LAG_VARIANCE = 1.0  # beyond a sample, a slope says nothing; the survey takes over

_IDENTITY = np.eye(5)
_ADVANCE = np.eye(5)
_ADVANCE[_LAG, _DRIFT] = 1
_SLOPE = (-1j * RADIANS).astype(np.complex64)


class Loudspeaker:
    def __init__(self) -> None:
        self.lag = 0.0  # samples by which the echo comes later than the taps say
        self.drift = 0.0  # samples a frame
        self._curve = np.zeros(2, np.float32)
        self._covariance = np.diag(_FIRST_VARIANCE)
        self._wander = np.diag(_WANDER)
        self._effects = np.zeros((5, BINS), np.complex64)

    @property
    def lag_variance(self) -> float:
        return float(self._covariance[_LAG, _LAG])

    def drive(self, played: Samples, out: Samples) -> None:
        """Writes three rows: `played` as the loudspeaker bends it, then x|x| and x³."""
        size = np.abs(played)
        np.multiply(played, size, out=out[1])
        np.multiply(out[1], size, out=out[2])
        np.add(played, self._curve @ out[1:], out=out[0])

    def track(self, echoes: Spectrum, residual: Spectrum, precision: Powers) -> float:
        """Learns from the echoes of those three rows. Returns the factor on the path's gain."""
        effects = self._effects
        effects[_LAG] = echoes[0] * _SLOPE
        effects[_VOLUME:] = echoes
        weighted = effects.conj() * (precision * _EVIDENCE)
        information = (weighted @ effects.T).real
        covariance = np.linalg.solve(_IDENTITY + self._covariance @ information, self._covariance)
        change = covariance @ (weighted @ residual).real
        self._covariance = _ADVANCE @ covariance @ _ADVANCE.T + self._wander
        if self.lag_variance > 2 * _MOST_LAG_VARIANCE:
            self.doubt_lag(_MOST_LAG_VARIANCE)

        drift, lag, volume = change[:_SQUARE].tolist()
        self.drift = _within(self.drift + drift, _MOST_DRIFT)
        self.lag += _within(lag, 1) + self.drift
        self._curve = np.minimum(np.maximum(self._curve + change[_SQUARE:], -1.5), 1.5, dtype="f4")
        return 1 + _within(volume, 0.5)

    def rest(self, frames: int) -> None:
        """The clocks went on drifting while nothing was played. A drift smaller than its own error
        is taken for one shared clock, and no buffer lets two clocks part by more than a frame."""
        variance = float(self._covariance[_DRIFT, _DRIFT])
        if self.drift**2 > 4 * variance and abs(self.drift * frames) < FRAME:
            self.lag += self.drift * frames
        self.doubt_lag(self.lag_variance + variance * frames**2)

    def doubt_lag(self, variance: float) -> None:
        self._covariance[_LAG] = self._covariance[:, _LAG] = 0
        self._covariance[_LAG, _LAG] = min(variance, _MOST_LAG_VARIANCE)

    def doubt_volume(self, variance: float) -> None:
        self._covariance[_VOLUME, _VOLUME] = max(self._covariance[_VOLUME, _VOLUME], variance)


def _within(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))
