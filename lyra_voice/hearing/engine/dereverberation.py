"""Takes a room's late echoes out of speech, by weighted prediction error (Nakatani et al., 2010).

At each frequency, what can be predicted from a few frames earlier is the room's, and is subtracted.
Then the room's colouring is evened out. Both are linear, so they add no artefact that a
recogniser could take for speech.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lyra_voice.core.sound import RATE, Samples

_HOP, _OVERLAPS = 192, 4
_SIZE = _HOP * _OVERLAPS
_WINDOW = np.sin(np.pi * np.arange(_SIZE) / _SIZE, dtype=np.float32) ** 2
_GAIN = 1.5  # of the overlapping windows, applied twice
# Set by trial.
_BINS = 240  # to 5 kHz; above that, echoes die quickly
_DELAY, _TAPS, _ROUNDS = 3, 16, 2
_FLOOR, _RIDGE = 1e-3, 1e-2
_HERTZ = np.fft.rfftfreq(_SIZE, 1 / RATE)
_USUAL_SPECTRUM = _HERTZ**2 / (_HERTZ**2 + 100**2) / (1 + (_HERTZ / 600) ** 2) + 1e-6
_SMOOTHING = np.hanning(13)
_SPEECH_BAND = slice(10, 200)


def dereverberated(speech: Samples) -> Samples:
    padded = np.pad(speech, (_SIZE, _SIZE + -len(speech) % _HOP))
    spectra = np.fft.rfft(sliding_window_view(padded, _SIZE)[::_HOP] * _WINDOW).T
    spectra[:_BINS] = _unpredictable(spectra[:_BINS].astype(np.complex64))
    spectra *= _equaliser(spectra)[:, None]
    frames = (np.fft.irfft(spectra.T) * _WINDOW / _GAIN).reshape(-1, _OVERLAPS, _HOP)
    sound = np.zeros((len(frames) + _OVERLAPS, _HOP), np.float32)
    for part in range(_OVERLAPS):
        sound[part : part + len(frames)] += frames[:, part]
    return sound.ravel()[_SIZE : _SIZE + len(speech)]


def _equaliser(spectra: np.ndarray) -> np.ndarray:
    """The gains that take the mean spectrum halfway to that of usual speech."""
    power = np.pad(np.mean(np.abs(spectra) ** 2, axis=1), len(_SMOOTHING) // 2, "edge")
    lack = _USUAL_SPECTRUM / (np.convolve(power, _SMOOTHING, "valid") + 1e-12)
    return np.asarray(np.clip((lack / np.median(lack[_SPEECH_BAND])) ** 0.25, 0.1, 3))


def _unpredictable(heard: np.ndarray) -> np.ndarray:
    """`heard` has a row for each frequency."""
    delayed = np.pad(heard, ((0, 0), (_DELAY + _TAPS - 1, 0)))[:, :-_DELAY]
    past = sliding_window_view(delayed, _TAPS, axis=1).copy()
    clean, ridge = heard, _RIDGE * np.eye(_TAPS, dtype=np.float32)
    for _ in range(_ROUNDS):
        power = np.abs(clean) ** 2
        power = np.maximum(power, _FLOOR * power.mean(axis=1, keepdims=True) + 1e-12)
        weighted = (past.conj() * (1 / power)[..., None]).mT
        room = np.linalg.solve(weighted @ past + ridge, weighted @ heard[..., None])
        clean = heard - (past @ room)[..., 0]
    return clean
