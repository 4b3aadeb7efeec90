"""The signal for recognition: the microphone less the predicted echo, less what is left of it.

Speech detectors and recognisers ignore level, so they hear words in a residual 30 dB down. Bands
that hold no more than the expected echo are therefore turned down, firmly while Lyra is alone and
gently while a person speaks. It is spectral subtraction with overlap-add, one frame late.
"""

import numpy as np

from lyra_voice.audio.reflex.detector import Detector
from lyra_voice.audio.reflex.spectra import BAND_MEAN, BINS, BLOCK, EMPHASIS, spectrum, waveform
from lyra_voice.core.sound import FRAME, Samples

# Times the expected echo that is subtracted. Empirical, as is the limit.
_ALONE = 5.0
_IN_COMPANY = 0.5
_MOST_REMOVED = 0.97

_WINDOW = np.sin(np.pi * (np.arange(BLOCK) + 0.5) / BLOCK).astype(np.float32)
_CENTRES = np.arange(BINS) @ BAND_MEAN
_TO_BINS = np.array(
    [np.interp(np.arange(BINS), _CENTRES, band) for band in np.eye(len(_CENTRES))], np.float32
)
_UNEMPHASIS = (EMPHASIS ** np.arange(64)).astype(np.float32)  # what is cut off is 120 dB down


class Suppressor:
    def __init__(self) -> None:
        self.cancelled = np.zeros(FRAME, np.float32)  # the newest frame, before suppression
        self._echo = np.zeros(len(_UNEMPHASIS) - 1 + FRAME, np.float32)
        self._overlap = np.zeros(FRAME, np.float32)

    def clean(self, mic: Samples, echo: Samples, detector: Detector) -> Samples:
        """`echo` is the canceller's prediction, which is emphasised."""
        self._echo = np.concatenate((self._echo[FRAME:], echo))
        previous = self.cancelled
        self.cancelled = mic - np.convolve(self._echo, _UNEMPHASIS, "valid")

        subtracted = (_ALONE if detector.alone else _IN_COMPANY) * detector.echo_left
        share = subtracted / np.maximum(detector.heard, detector.expected)
        block = spectrum(np.concatenate((previous, self.cancelled)) * _WINDOW)
        removed = waveform(block * (np.minimum(share, _MOST_REMOVED) @ _TO_BINS)) * _WINDOW
        clean = previous - self._overlap - removed[:FRAME]
        self._overlap = removed[FRAME:]
        return clean

    def pass_through(self, mic: Samples) -> Samples:
        """The previous frame, untouched."""
        previous, self.cancelled = self.cancelled, mic
        self._overlap[:] = 0
        return previous
