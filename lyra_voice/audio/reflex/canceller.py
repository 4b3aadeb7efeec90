"""A linear echo canceller that knows its own error.

A partitioned-block frequency-domain Kalman filter, diagonalised (Enzner and Vary, 2006; Kuech,
Mabande and Enzner, 2014). Each coefficient has a variance, here called its doubt. The step is the
share of the residual that doubt accounts for, so a person's voice slows learning by itself, with
no double-talk detector, and the detector can be told how much echo to expect.

Two additions are empirical. Doubt falls at once where the microphone is far quieter than doubt
implies, so that a faint echo is not feared like a loud one. And doubt grows, in proportion to each
coefficient, as long as much echo is left: that gathers the learning where the path is, and keeps
up with a laptop on someone's knees.

The filter sees emphasised signals only (`spectra.emphasised`).
"""

import numpy as np

from lyra_voice.audio.reflex.kernel import PARTITIONS, fastest_kernel
from lyra_voice.audio.reflex.loudspeaker import Loudspeaker
from lyra_voice.audio.reflex.spectra import (
    BAND_MEAN,
    BAND_OF_BIN,
    BANDS,
    BINS,
    BLOCK,
    Powers,
    Spectrum,
    delaying,
    power,
    spectrum,
    waveform,
)
from lyra_voice.core.sound import FRAME, Samples

TAPS = PARTITIONS * FRAME

# Theory gives 2 and 1 for white noise. Successive blocks of speech are alike, and teach less.
_STEP = 1.5
_LEARNING = 0.3
_FIRST_DOUBT = 0.25
_LATEST_ARRIVAL = 30  # partitions
_DECAY = 0.85  # of a room's power from one partition to the next: 60 dB in 0.85 s
_WANDER = 1e-4
_WANDER_WHEN_POOR = 0.04
_WANDER_AT_REST = 1e-5
_POOR = 0.15
_OVERRATED = 20.0  # doubt falls when it implies this many times the power that is heard
_FALL = 0.5  # with _LEARNING, less than 1: doubt stays positive
_FEWEST_SPEECH_BINS = 12  # within 15 dB of the strongest
_SMOOTHING = 0.3
_SILENCE = 1e-10


class Canceller:
    def __init__(self) -> None:
        self.kernel = fastest_kernel()
        self.loudspeaker = Loudspeaker()
        self.error_power = self.kernel.error_power  # to be expected in the last prediction
        self.tonal = False  # what is being played has only a few partials
        late = np.maximum(np.arange(PARTITIONS) - _LATEST_ARRIVAL, 0)
        self.kernel.doubt[:] = _FIRST_DOUBT * 0.8 ** late[:, None]
        self._newest = 0
        self._heard = np.zeros(BINS, np.float32)
        self._lately = np.zeros(BINS, np.float32)
        self._foreseen = np.zeros(BANDS, np.float32)
        self._left = self._removed = _SILENCE

    def predict(self, played: Samples) -> Samples:
        """This frame's echo. All but the first partition's share of it is ready beforehand."""
        self.loudspeaker.drive(played, self.kernel.signals[:, -FRAME:])
        self.kernel.complete()
        return self.kernel.outputs[1, FRAME:]

    def adapt(self, residual: Samples, noise: float, alone: bool, mismatch: float) -> None:
        """Learns from what the prediction left. `alone` is false while a person may be heard;
        `mismatch` is the prediction's relative error in gain when that is plain, and else 0."""
        kernel = self.kernel
        self._store_block()
        kernel.outputs[0, FRAME:] = residual
        outputs = spectrum(kernel.outputs)
        self._heard += _SMOOTHING * (2 * power(outputs[0]) + _SILENCE - self._heard)
        precision = 1 / (self.error_power + self._heard)
        poorness = self._poorness(residual, noise, alone)

        if mismatch:
            self.loudspeaker.doubt_volume((mismatch / 10) ** 2)
        if self.tonal:
            outputs[1:] = 0  # the clocks are taken to drift on as before
        elif poorness > _POOR:
            outputs[2:] = 0  # through a path that may be wrong, distortion can't be told apart
        gain = self.loudspeaker.track(outputs[1:], outputs[0], precision)

        wander = 0.0
        if self.tonal:
            # Any number of paths cancel a chime, and learning one would only feign certainty.
            kernel.learnt[:] = kernel.step[:] = 0
        else:
            peak = np.maximum(kernel.error_peak, kernel.doubt[0] * kernel.block_power) + _SILENCE
            kernel.learnt[:] = _LEARNING * precision + self._overrating()[BAND_OF_BIN] / peak
            kernel.step[:] = _STEP * precision * outputs[0] * kernel.turn.conj()
            wander = _WANDER + (_WANDER_WHEN_POOR * poorness if alone else 0)
        kernel.correct(self._newest, gain, wander)
        self._look_ahead()

    def rest(self, frames: int) -> None:
        """Nothing was played for so long, and the room may have changed meanwhile."""
        self.loudspeaker.rest(frames)
        self.kernel.doubt += min(frames * _WANDER_AT_REST, 0.05) * power(self.kernel.path)

    def response(self) -> Samples:
        """The echo path as `TAPS` samples."""
        return (waveform(self.kernel.path)[:, :FRAME] / np.float32(BLOCK**0.5)).ravel()

    def expect(self, delay: int, gains: Powers, afresh: bool) -> None:
        """Opens the filter to an echo that arrives after `delay` samples, with these power gains
        in each band. `afresh` also closes it to any other."""
        after = np.arange(PARTITIONS) - delay / FRAME
        # The strongest arrival need not be the first.
        profile = np.where(after < -1, 0.4 ** -(after + 1) + 1e-4, _DECAY ** np.maximum(after, 0))
        doubt = np.outer((profile / profile.sum()).astype(np.float32), gains[BAND_OF_BIN])
        if afresh:
            learnt = power(self.kernel.path).mean(axis=1, keepdims=True)
            self.kernel.path *= doubt / (doubt + learnt + _SILENCE)
            self.kernel.doubt[:] = doubt
        else:
            np.maximum(self.kernel.doubt, doubt, out=self.kernel.doubt)
        self.kernel.predict(self._newest)

    def expect_nothing(self, most_gain: float) -> None:
        """No echo was heard: its power gain, if there is one, is less than this."""
        self.kernel.path[:] = 0
        np.minimum(self.kernel.doubt, most_gain / PARTITIONS, out=self.kernel.doubt)
        self.kernel.predict(self._newest)

    def adopt(self, response: Samples, misfit: float) -> None:
        """Takes over a path that is thought to leave this share of the echo's power."""
        self.kernel.path[:] = _partitioned(response)
        energy = power(self.kernel.path)
        self.kernel.doubt[:] = misfit / 2 * (energy + energy.mean(axis=1, keepdims=True))
        self.loudspeaker.lag = 0.0
        self.loudspeaker.doubt_lag(0.05)
        self._left = misfit * self._removed
        self._look_ahead()

    def _store_block(self) -> None:
        kernel = self.kernel
        kernel.signals[:, : FRAME + 1] = kernel.signals[:, FRAME:]
        self._newest = (self._newest - 1) % PARTITIONS
        kernel.blocks[:, self._newest :: PARTITIONS] = kernel.block[:, None]
        kernel.powers[self._newest :: PARTITIONS] = kernel.block_power
        self._lately += 0.05 * (kernel.block_power + _SILENCE - self._lately)
        strong_bins = np.count_nonzero(self._lately > self._lately.max() / 30)
        self.tonal = bool(strong_bins < _FEWEST_SPEECH_BINS)

    def _poorness(self, residual: Samples, noise: float, alone: bool) -> float:
        """The share of the echo that has lately been left, not counting the noise."""
        if alone:
            echo = self.kernel.outputs[1]
            left = max(float(residual @ residual) - 2 * noise * FRAME, 0)
            self._left += 0.03 * (left - self._left)
            self._removed += 0.03 * (float(echo @ echo) + _SILENCE - self._removed)
        return self._left / (self._left + self._removed)

    def _overrating(self) -> Powers:
        """By band, how fast doubt should fall. A person only adds power, so can't cause it."""
        self._foreseen += _SMOOTHING * (self.error_power @ BAND_MEAN + _SILENCE - self._foreseen)
        ratio = (self._heard @ BAND_MEAN) / self._foreseen
        return (_FALL * np.maximum(1 - _OVERRATED * ratio, 0)).astype(np.float32)

    def _look_ahead(self) -> None:
        # Whole samples of lag move the taps. The fraction that is left turns the phase.
        if whole := round(self.loudspeaker.lag):
            self.loudspeaker.lag -= whole
            self.kernel.path[:] = _partitioned(np.roll(self.response(), whole))
        self.kernel.turn[:] = delaying(self.loudspeaker.lag)
        self.kernel.predict(self._newest)


def _partitioned(response: Samples) -> Spectrum:
    return spectrum(response.reshape(PARTITIONS, FRAME) * BLOCK**0.5, BLOCK)
