"""The last defence against answering oneself, for when the canceller lets words through.

That happens after a dropout, or where the echo comes later than it can follow. Words alone cannot
tell, since a person may say "fifteen" over "fifteen or fifty?". Pitch can: a room smears the
waveform, but the echo's harmonics still rise and fall exactly as the played ones did.
"""

import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lyra_voice.core.sound import FRAME, Samples

_WINDOW = np.hanning(1024).astype(np.float32)  # long enough to resolve a low voice's harmonics
_BINS = 256  # to 4 kHz
_ENVELOPE_BINS = 17
# In the tuning rooms, 95% of half-second echoes scored over 0.55, and no other voice over 0.45.
_SUSPECT, _CERTAIN = 0.45, 0.7
_FAMILIAR_SHARE = 0.6


def likeness(heard: Samples, played: Samples) -> float:
    """The correlation of their harmonics, at the best delay. `played` begins earlier."""
    if not played.any():
        return 0.0
    ours, theirs = _harmonics(played), _harmonics(heard)
    products = theirs @ ours.T
    along = [np.trace(products, lag) for lag in range(len(ours) - len(theirs) + 1)]
    energy = sliding_window_view(np.sum(ours**2, axis=1), len(theirs)).sum(axis=1)
    return float(np.max(along / np.sqrt(energy * np.sum(theirs**2) + 1e-9)))


def _harmonics(sound: Samples) -> Samples:
    """A compressed spectrogram without its envelope, which belongs to the vowel and the room."""
    windows = sliding_window_view(np.pad(sound, len(_WINDOW) // 2), len(_WINDOW))[::FRAME]
    spectra = np.sqrt(np.abs(np.fft.rfft(windows * _WINDOW)[:, :_BINS]))
    neighbours = sliding_window_view(spectra, _ENVELOPE_BINS, axis=1)
    return np.asarray(neighbours[..., _ENVELOPE_BINS // 2] - neighbours.mean(axis=-1))


def is_own_echo(text: str, likeness: float, lately_said: str) -> bool:
    words = _words(text)
    if likeness < _SUSPECT or not words:
        return False
    familiar = set(_words(lately_said))
    share = sum(word in familiar for word in words) / len(words)
    return share >= _FAMILIAR_SHARE or likeness >= _CERTAIN


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
