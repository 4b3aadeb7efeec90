"""A Kalman echo canceller, and a test of its residual against the echo that it predicts."""

import numpy as np

from lyra_voice.core.sound import FRAME, Samples

DUCKED_GAIN = 0.3
_PARTITIONS = 48


class Reflex:
    def __init__(self, memory: bytes | None = None) -> None:
        self.clean: Samples = np.zeros(FRAME, np.float32)
        self.echoing = self.voice = self.startled = self.wary = False
        self.surplus_db = self.trust = self.erle_db = self.delay_ms = 0.0
        self.kernel = "numpy"
        self._played = np.zeros(2 * FRAME, np.float32)
        self._spectra = np.zeros((_PARTITIONS, FRAME + 1), np.complex64)
        self._path = np.zeros_like(self._spectra)
        self._doubt = np.full(self._spectra.shape, 0.1, np.float32)
        self._levels = np.zeros(_PARTITIONS)
        self._leak = 4.0
        self._noise = 1e-3
        self._heard = self._left = 1e-9
        self._quiet = 100
        self._hold = self._ducked = 0

    def react(self, mic: Samples, played: Samples) -> float:
        self._played = np.concatenate((self._played[FRAME:], played))
        self._levels = np.append(played @ played, self._levels[:-1])
        self._quiet = 0 if played.any() else self._quiet + 1
        self.echoing = self._quiet < 60
        self._mic = self.clean = mic.copy()
        if self.echoing:
            self._spectra[1:] = self._spectra[:-1]
            self._spectra[0] = np.fft.rfft(self._played)
            self.clean = mic - np.fft.irfft((self._spectra * self._path).sum(axis=0))[FRAME:]
        power = float(self.clean @ self.clean) + 1e-5
        self._noise = min(self._noise * 1.01, power)
        self.surplus_db = float(
            10 * np.log10(power / (self._noise + self._leak * self._levels.max()))
        )
        self.voice = self.surplus_db > 10
        if self._quiet == 0 and not self.voice and self._levels[30] > 0.01:
            self._leak += 0.15 * self._leak * (min(power / self._levels.max() / self._leak, 8) - 1)
        self._hold = 30 if self.voice else max(self._hold - 1, 0)
        self._ducked = self._ducked + 1 if self._hold else 0
        return DUCKED_GAIN if 0 < self._ducked <= 120 else 1.0

    def adapt(self) -> None:
        if not self.echoing:
            return
        error = np.fft.rfft(np.concatenate((np.zeros(FRAME, np.float32), self.clean)))
        share = self._doubt * np.abs(self._spectra) ** 2
        total = share.sum(axis=0) + 4 * np.abs(error) ** 2 + 1e-6
        step = np.fft.irfft(self._doubt * self._spectra.conj() * (2 * error / total))
        self._path += np.fft.rfft(step[:, :FRAME], 2 * FRAME)
        self._doubt += 1e-3 * np.abs(self._path) ** 2 - 0.5 * self._doubt * share / total
        self._heard += 0.01 * (float(self._mic @ self._mic) + 1e-9 - self._heard)
        self._left += 0.01 * (float(self.clean @ self.clean) + 1e-9 - self._left)
        self.erle_db = float(10 * np.log10(self._heard / self._left))
        self.trust = float(np.clip(-np.log10(self._leak) / 3, 0, 1))

    def remember(self) -> bytes:
        return b""
