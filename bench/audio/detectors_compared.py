"""The detectors that are compared, each with its operating points from eager to careful.

The others get what favours them: 10 ms frames, no waiting for a whole utterance, and the same
ducked gain and hold as Lyra.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import webrtcvad
from faster_whisper.vad import get_vad_model
from pywebrtc_audio import EchoCanceller

from bench.audio.scenes import Detector
from lyra_voice.audio.reflex import DUCKED_GAIN, THRESHOLD, Reflex
from lyra_voice.core.sound import RATE, Samples, to_pcm

IsSpeech = Callable[[Samples], bool]

_HOLD_FRAMES = 30


def lyra(threshold: float) -> Detector:
    return Reflex(threshold=threshold).react


class WebrtcVad:
    """At its strictest, and speech only after so many frames in a row."""

    def __init__(self, frames: int) -> None:
        self._vad = webrtcvad.Vad(3)
        self._needed = frames
        self._run = 0

    def __call__(self, frame: Samples) -> bool:
        self._run = self._run + 1 if self._vad.is_speech(to_pcm(frame), RATE) else 0
        return self._run >= self._needed


class Silero:
    """Streaming, in its own blocks of 32 ms."""

    _BLOCK, _CONTEXT = 512, 64

    def __init__(self, threshold: float) -> None:
        self._session = get_vad_model().session
        self._threshold = threshold
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._pending = np.zeros(self._CONTEXT, np.float32)
        self._probability = 0.0

    def __call__(self, frame: Samples) -> bool:
        self._pending = np.concatenate((self._pending, frame))
        if len(self._pending) >= self._CONTEXT + self._BLOCK:
            block = self._pending[None, : self._CONTEXT + self._BLOCK]
            probability, h, c = self._session.run(None, {"input": block, **self._state})
            self._probability, self._state = probability.item(), {"h": h, "c": c}
            self._pending = self._pending[self._BLOCK :]
        return self._probability > self._threshold


def holding(is_speech: IsSpeech) -> Callable[[Samples], float]:
    """From a frame to a gain."""
    hold = 0

    def gain_for(frame: Samples) -> float:
        nonlocal hold
        hold = _HOLD_FRAMES if is_speech(frame) else max(hold - 1, 0)
        return DUCKED_GAIN if hold else 1.0

    return gain_for


def conventional(vad: Callable[..., IsSpeech], setting: float, *, aec3: bool) -> Detector:
    gain_for, canceller = holding(vad(setting)), EchoCanceller(RATE)
    return lambda mic, played: gain_for(canceller.process(mic, played) if aec3 else mic)


# name: (maker, what the setting is, its usual value, all its values)
COMPARED: dict[str, tuple[Callable[[float], Detector], str, float, tuple[float, ...]]] = {
    "Lyra": (lyra, "threshold", THRESHOLD, (THRESHOLD - 2, THRESHOLD, THRESHOLD + 2)),
    "webrtcvad": (partial(conventional, WebrtcVad, aec3=False), "frames", 3, (3, 30)),
    "AEC3 + webrtcvad": (partial(conventional, WebrtcVad, aec3=True), "frames", 3, (3, 12, 20, 30)),
    "AEC3 + Silero": (
        partial(conventional, Silero, aec3=True),
        "probability",
        0.5,
        (0.1, 0.25, 0.5, 0.8),
    ),
}
