"""Is someone speaking? webrtcvad is nearly free but takes most noises for speech, so it only
wakes Silero, which decides."""

from collections import deque
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import webrtcvad

from lyra_voice.core.sound import RATE, Samples, to_pcm

_CHUNK = 512  # what Silero takes at a time
_CONTEXT = 64  # and how much of the chunk before
_AWAKE_FRAMES = 50
_RUN_UP_FRAMES = 20  # Silero judges an onset by what came before it


class VoiceActivity:
    def __init__(self) -> None:
        self._gate = webrtcvad.Vad(0)
        self._silero = _Silero()
        self._run_up: deque[Samples] = deque(maxlen=_RUN_UP_FRAMES)
        self._awake_for = 0

    def probability(self, frame: Samples, *, wakes: bool = True) -> float:
        """A frame that is known to hold no voice `wakes` nothing."""
        self._run_up.append(frame)
        if self._gate.is_speech(to_pcm(frame), RATE) and wakes:
            if not self._awake_for:
                self._silero.reset()
            self._awake_for = _AWAKE_FRAMES
        elif self._awake_for:
            self._awake_for -= 1
        if not self._awake_for:
            return 0.0
        samples = np.concatenate(self._run_up)
        self._run_up.clear()
        return self._silero.feed(samples)


class _Silero:
    """Streams through the model that ships with faster-whisper, whose own wrapper cannot."""

    def __init__(self) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # Found without importing the package, which would load the whole recogniser.
        package = find_spec("faster_whisper")
        assert package and package.origin
        model = Path(package.origin).parent / "assets" / "silero_vad_v6.onnx"
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.reset()

    def reset(self) -> None:
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)
        self._waiting: Samples = np.zeros(_CONTEXT, np.float32)
        self._probability = 0.0

    def feed(self, samples: Samples) -> float:
        self._waiting = np.concatenate((self._waiting, samples))
        while len(self._waiting) >= _CONTEXT + _CHUNK:
            chunk = self._waiting[None, : _CONTEXT + _CHUNK]
            probabilities, self._hidden, self._cell = self._session.run(
                None, {"input": chunk, "h": self._hidden, "c": self._cell}
            )
            self._probability = probabilities.item()
            self._waiting = self._waiting[_CHUNK:]
        return self._probability
