"""The filter that brings a device's 10 ms blocks to 16 kHz, one frame out for each block in.

Streaming resamplers such as soxr return their output in bursts of varying length, which would
delay the reflex by several frames. Here every rate is a whole number of samples a block, so the
phases of a Kaiser-windowed sinc repeat in each block and can be worked out beforehand.
"""

import math

import numpy as np

from lyra_voice.audio.native import Part
from lyra_voice.core.sound import FRAME

_HALF_WIDTH = 16  # zero crossings on each side, which is 1 ms of delay
_KAISER_BETA = 7.0  # about 70 dB in the stop band
_CUTOFF = 0.88  # of the lower Nyquist frequency, so that the stop band begins there


def resampler(block: int) -> Part:
    stretch = max(block / FRAME, 1.0)
    reach = 8 * math.ceil(_HALF_WIDTH * stretch / 8)  # C takes 16 taps at a time
    phases = FRAME // math.gcd(block, FRAME)
    offsets = np.arange(phases)[:, None] * block % FRAME / FRAME
    distance = np.arange(1 - reach, reach + 1) - offsets
    window = np.i0(_KAISER_BETA * np.sqrt(1 - (distance / reach) ** 2))
    weights = window * np.sinc(distance * _CUTOFF / stretch)
    weights /= weights.sum(axis=1, keepdims=True)
    history = np.zeros(2 * reach + block, np.float32)
    part = Part("resampler")
    part.start(weights.astype(np.float32), history, block, phases, 2 * reach)
    return part
