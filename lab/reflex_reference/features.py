"""As features.c."""

import numpy as np

from lab.reflex_reference.network import BANDS
from lab.reflex_reference.spectra import (
    BAND_MEAN,
    BINS,
    BLOCK,
    PARTITIONS,
    SILENCE,
    WINDOW,
    power,
    spectrum,
)
from lyra_voice.core.sound import FRAME

QUIETEST = 2e-9
LEAST_WEIGHTS = np.array((0.03, 3e-4, 3e-4, 1e-4, 3e-4))[:, None]
PERIODS = range(18, 113)


def contrast(a, b):
    return np.clip(0.25 * np.log((a + QUIETEST) / (b + QUIETEST)), -2.5, 2.5)


class Analyser:
    def __init__(self):
        self.recent, self.low = np.zeros((3, BLOCK)), np.zeros((2, 160 + PERIODS[-1]))
        self.played = np.zeros((PARTITIONS, BINS))  # the newest first
        self.minima = np.ones((6, BANDS))
        self.weights = np.outer((1, 0.03, 0.03, 0.003, 0.003), np.ones(BANDS))
        self.heard = self.smooth = self.cross = self.echo = self.reverberation = 0
        self.loudness = self.familiarity = self.margin = self.period = self.frames = 0

    def analyse(self, canceller, played, clipped):
        frames = canceller.residual, canceller.echo, played
        self.recent = np.hstack((self.recent[:, FRAME:], frames))
        residual, echo, sent = spectrum(self.recent * WINDOW)
        self.played = np.vstack((power(sent), self.played[:-1]))
        played_bands = self.played @ BAND_MEAN
        envelope, loudest = canceller.energy @ played_bands, played_bands[:36].max(axis=0)
        delay = canceller.energy.argmax()
        source = self.played[delay] + self.played[(delay + 1) % PARTITIONS]

        products = np.array((power(residual), power(echo), residual * echo.conj())) @ BAND_MEAN
        self.cross = self.cross + 0.4 * (products - self.cross)
        heard, echo_bands = products[:2].real
        coherence = np.sqrt(power(self.cross[2]) / (self.cross[0] * self.cross[1] + 1e-20).real)
        overlap = np.sqrt(power(residual) * source) @ BAND_MEAN
        likeness = overlap**2 / (heard * (source @ BAND_MEAN) + 1e-20 * BAND_MEAN.max(axis=0) ** 2)
        rise = contrast(heard, self.heard)
        self.heard, self.mic = heard, power(residual + echo) @ BAND_MEAN

        self.echo = np.maximum(echo_bands, 0.6 * self.echo)
        self.reverberation += 0.03 * (self.echo - self.reverberation)
        error, noise = canceller.error @ BAND_MEAN, self._noise()
        distortion = np.full(BANDS, self.echo.mean())
        self.causes = np.array((error, self.echo, envelope, distortion, self.reverberation))
        self.expected = noise + np.sum(self.weights * self.causes, axis=0)

        against = self.expected, noise, self.echo, error, self.mic, envelope, loudest, self.loudness
        bands = (
            2 * coherence - 1,
            3 * likeness - 2,
            2 * rise,
            *(contrast(heard, b) for b in against),
        )
        pieces = np.mean(self.recent[0].reshape(10, -1) ** 2, axis=1)
        shape = 2 * contrast(pieces.max(), pieces.mean()), 2 * contrast(pieces[-1], pieces.max())
        levels = contrast(np.mean((heard, self.echo, noise), axis=1), self.loudness)
        history = self.margin, self.familiarity, clipped, np.log(0.25 + canceller.coherence / 0.033)
        return np.concatenate((*bands, self._pitch(), shape, levels, history))

    def learn(self, chance):
        alone = 1 - 0.98 * chance
        step = 0.12 * alone * (np.minimum(self.heard / self.expected, 6) - 1) / self.expected
        weights = self.weights * (1 + step * self.weights * self.causes)
        self.weights = np.clip(weights, LEAST_WEIGHTS, 10)
        if np.mean(self.played[0] @ BAND_MEAN) > 1e-5:
            mic = self.mic.mean()
            self.familiarity += 0.006 * (1 - self.familiarity)
            self.loudness += alone * 0.006 / self.familiarity * (mic - self.loudness)
            self.margin += alone * 0.03 * (contrast(mic, self.heard.mean()) - self.margin)

    def _noise(self):
        self.frames += 1
        self.smooth += (self.heard - self.smooth) / min(self.frames, 5)
        span, within = divmod(self.frames % 150, 25)
        if self.frames >= 5:
            self.minima[span] = np.minimum(self.minima[span] if within else 1, self.smooth)
        return 2 * np.minimum(self.minima.min(axis=0), self.smooth) + QUIETEST

    def _pitch(self):
        halved = [
            np.convolve(x, (1, 2, 3, 3, 2, 1))[FRAME + 1 : BLOCK : 2] for x in self.recent[:2]
        ]
        self.low = np.hstack((self.low[:, FRAME // 2 :], halved))
        now = self.low[:, -160:]
        best = max(
            PERIODS, key=lambda period: max(now[0] @ self.low[0, -160 - period : -period], 0)
        )
        then = self.low[:, -160 - best : -best]
        periodic = 2 * np.sum(now * then, axis=1) / (np.sum(now**2 + then**2, axis=1) + SILENCE)
        before, self.period = self.period, np.log(best / 45)
        return *periodic, self.period, min(5 * abs(self.period - before), 1)
