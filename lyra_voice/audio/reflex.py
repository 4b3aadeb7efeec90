"""Echo cancellation, and the reflex that lowers Lyra's voice when a person cuts in.

The work is in `native/reflex.c`. `docs/echo.md` explains the whole.
"""

import ctypes
import math
from pathlib import Path

import numpy as np

from lyra_voice.audio import path_memory
from lyra_voice.audio.native import Part, size_of
from lyra_voice.core.sound import FRAME, RATE, Samples

DUCKED_GAIN = 0.3
THRESHOLD = 2.0
WEIGHTS = Path(__file__).with_name("reflex_weights.npy")
PARTITIONS, BANDS, FEATURES = 48, 16, 11 * 16 + 13

_NO_TRUST_DB, _FULL_TRUST_DB = 3.0, 17.0
_WORKING_DB = 6.0  # of echo removed, for a path to be worth keeping

# As `ports` in reflex.c.
_PORTS = np.dtype(
    [
        *((name, "f4", FRAME) for name in ("mic", "played", "side", "clean")),
        ("features", "f4", FEATURES),
        ("heard", "f4", BANDS),
        *((name, "f4") for name in ("odds", "mic_power", "cancelled_power", "margin_db")),
        *((name, "?") for name in ("wary", "echoing", "voice", "startled")),
    ]
)


class Reflex(Part):
    """The same frames give the same gains, bit for bit.

    `memory` is what `remember` returned in an earlier run. It only says where to look for the echo
    first. `threshold` is the log odds of a voice that a duck takes: less is quicker, and more often
    wrong. `weights` are for whoever fits new ones.
    """

    def __init__(
        self,
        memory: bytes | None = None,
        *,
        threshold: float = THRESHOLD,
        weights: Samples | None = None,
    ) -> None:
        super().__init__("reflex")
        weights = np.load(WEIGHTS) if weights is None else weights
        assert weights.nbytes == size_of("network_weights")
        self._kept_path = path_memory.decode(memory or b"")
        self.start(weights, _likely_partitions(self._kept_path), float(threshold))
        self.ports = self.memory[: _PORTS.itemsize].view(_PORTS)[0]
        self._mic, self._played = self.ports["mic"], self.ports["played"]
        self.clean: Samples = self.ports["clean"]
        """For recognition. One frame late, untouched while not `echoing`, and reused."""
        self._react = self.method("react", returns=ctypes.c_float)

    def react(self, mic: Samples, played: Samples) -> float:
        """The gain for the next output. `played` was output up to 300 ms before its echo."""
        self._mic[:], self._played[:] = mic, played
        return float(self._react())

    @property
    def echoing(self) -> bool:
        """Lyra's own sound may be in this frame."""
        return bool(self.ports["echoing"])

    @property
    def voice(self) -> bool:
        """This frame holds a voice that is not that echo."""
        return bool(self.ports["voice"])

    @property
    def trust(self) -> float:
        """0 to 1: how far the expected residual is below the echo."""
        share = (float(self.ports["margin_db"]) - _NO_TRUST_DB) / (_FULL_TRUST_DB - _NO_TRUST_DB)
        return min(max(share, 0.0), 1.0)

    @property
    def erle_db(self) -> float:
        """What the linear filter took from the microphone in Lyra's last second alone."""
        mic, left = self.ports["mic_power"], self.ports["cancelled_power"]
        return 10 * math.log10((mic + 1e-10) / (left + 1e-10))

    @property
    def echo_db(self) -> float:
        """The microphone's level in that second."""
        return 10 * math.log10(self.ports["mic_power"] + 1e-12)

    @property
    def delay_ms(self) -> float:
        """From a played sample to its strongest echo; 0 while the filter removes none."""
        return int(np.abs(self._response()).argmax()) * 1000 / RATE if self.erle_db > 1 else 0.0

    def remember(self) -> bytes:
        """The last echo path that worked well, or nothing if none has."""
        if self.erle_db > _WORKING_DB:
            self._kept_path = self._response()
        return b"" if self._kept_path is None else path_memory.encode(self._kept_path)

    def _response(self) -> Samples:
        taps = np.zeros(path_memory.TAPS, np.float32)
        self.method("response", taps)()
        return taps


def _likely_partitions(path: Samples | None) -> Samples:
    """A device's delay differs a little from run to run, so the path itself would not fit."""
    if path is None:
        return np.zeros(PARTITIONS, np.float32)
    energy = np.square(path).reshape(-1, FRAME).sum(axis=1)[:PARTITIONS]
    return np.minimum(np.convolve(energy, [0.5, 1, 2, 1, 0.5], "same"), 4).astype(np.float32)
