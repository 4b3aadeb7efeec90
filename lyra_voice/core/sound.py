"""The one audio format used between the parts: 16 kHz mono float32, in frames of 10 ms."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
FRAME = 160
FRAMES_PER_SECOND = RATE // FRAME
FRAME_SECONDS = FRAME / RATE
WHOLE_REQUEST = 0.2
"""The seconds of silence that end a turn whose words are complete."""

Samples = NDArray[np.float32]
SILENCE: Samples = np.zeros(FRAME, np.float32)


def from_pcm(pcm: bytes) -> Samples:
    """Signed 16-bit little-endian bytes as samples."""
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768)


def to_pcm(samples: Samples) -> bytes:
    return np.minimum(np.maximum(np.rint(samples * 32768), -32768), 32767).astype("<i2").tobytes()


def level_db(samples: Samples) -> float:
    """RMS level in dB below full scale; digital silence is -120."""
    return 10 * math.log10(float(samples @ samples) / max(len(samples), 1) + 1e-12)


class Frame(NamedTuple):
    """Ten milliseconds from the microphone, and what the audio process made of them."""

    samples: Samples
    """With Lyra's own echo removed."""
    played: Samples = SILENCE
    """What Lyra sent to the speaker at about that time."""
    echoing: bool = False
    """Lyra's own sound was in the room."""
    voice: bool = False
    """There was sound that is neither that echo nor the steady background."""
    ducked: bool = False
    startled: bool = False
