"""What an utterance sounded like, in a few numbers: enough to tell the voices in one room apart.

Pitch is the peak of the normalised autocorrelation (Boersma, 1993). Timbre is the mean mel
cepstrum of the loud frames, which holds the speaker's place in the room as well as their voice.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lyra_voice.core.events import Voiceprint
from lyra_voice.core.sound import RATE, Frame, Samples

_WINDOW, _HOP, _FFT = 640, 320, 1024
_MOST_FRAMES = 400
_LAGS = np.arange(RATE // 450, RATE // 65)
_RANGE_DB = 13.0  # below the loudest syllables
_LEAST_FRAMES = 8
_BANDS, _COEFFICIENTS = 40, 18

_TAPER = np.hanning(_WINDOW).astype(np.float32)
_TAPER_FIT = np.correlate(_TAPER, _TAPER, "full")[_WINDOW - 1 + _LAGS] / (_TAPER @ _TAPER)
_HERTZ = np.fft.rfftfreq(_FFT, 1 / RATE)
_PITCH_BAND = (_HERTZ > 70) & (_HERTZ < 1200)
_EDGES = np.geomspace(700 + 60, 700 + 7600, _BANDS + 2) - 700
_MEL = np.array([np.interp(_HERTZ, _EDGES[n : n + 3], [0, 1, 0]) for n in range(_BANDS)]).T
_ORDERS = np.arange(1, _COEFFICIENTS + 1)
# Cepstra shrink with their order, and the lowest follow the words more than the speaker.
_LIFTERED_DCT = np.cos(np.outer(np.arange(_BANDS) + 0.5, _ORDERS) * np.pi / _BANDS) * _ORDERS


def voiceprint(frames: Sequence[Frame]) -> Voiceprint | None:
    """Speech over Lyra's own sound is left out, since the echo suppressor has coloured it."""
    clear = [frame.samples for frame in frames if not frame.echoing][:_MOST_FRAMES]
    return voiceprint_of(np.concatenate(clear)) if clear else None


def voiceprint_of(speech: Samples) -> Voiceprint | None:
    """None for too little to go by. The constants were set by trial."""
    if len(speech) < _WINDOW:
        return None
    power = np.abs(np.fft.rfft(sliding_window_view(speech, _WINDOW)[::_HOP] * _TAPER, _FFT)) ** 2
    levels = 10 * np.log10(power[:, _HERTZ > 100].sum(axis=1) + 1e-9)
    level = float(np.percentile(levels, 90))
    power = power[levels > level - _RANGE_DB]
    if len(power) < _LEAST_FRAMES:
        return None
    # Flattened, or a strong formant or room mode passes for the pitch.
    correlation = np.fft.irfft(power**0.3 * _PITCH_BAND)
    fit = correlation[:, _LAGS] / (correlation[:, :1] + 1e-9) / np.sqrt(_TAPER_FIT)
    voiced = fit.max(axis=1) >= np.percentile(fit.max(axis=1), 30)
    periods = _LAGS[fit[voiced].argmax(axis=1)]
    timbre = np.log(power @ _MEL + 1e-9).mean(axis=0) @ _LIFTERED_DCT / _BANDS
    return Voiceprint(
        pitch=float(np.median(RATE / periods)),
        timbre=tuple(timbre.tolist()),
        level=level,
        seconds=len(power) * _HOP / RATE,
    )
