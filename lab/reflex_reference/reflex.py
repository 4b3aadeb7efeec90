"""As reflex.c and suppressor.c."""

import numpy as np

from lab.reflex_reference import network
from lab.reflex_reference.canceller import Canceller
from lab.reflex_reference.features import Analyser
from lab.reflex_reference.spectra import (
    BAND_MEAN,
    BINS,
    BLOCK,
    EMPHASIS,
    PARTITIONS,
    emphasised,
    pushed,
    spectrum,
    waveform,
)
from lyra_voice.core.sound import FRAME

ECHO_FRAMES = PARTITIONS + 3
SINE = np.sin(np.pi * np.arange(BLOCK) / BLOCK)


def logistic(odds):
    return 1 / (1 + np.exp(-odds))


class Suppressor:
    def __init__(self):
        self.cancelled, self.overlap = np.zeros(BLOCK), np.zeros(FRAME)
        self.echo = self.company = 0

    def suppress(self, mic, emphasised_echo, shares, chance):
        echo = [self.echo]
        for sample in emphasised_echo:
            echo.append(sample + EMPHASIS * echo[-1])
        self.echo, self.company = echo[-1], max(chance, 0.95 * self.company)
        floor = 0.02 + 0.28 * self.company
        return self._less(mic - echo[1:], (1 - floor) * (1 - shares))

    def pass_through(self, mic):
        self.echo = 0
        return self._less(mic, 0)

    def _less(self, frame, cuts):
        self.cancelled = pushed(self.cancelled, frame)
        removed = SINE * waveform(cuts * spectrum(SINE * self.cancelled))
        clean = self.cancelled[:FRAME] - self.overlap - removed[:FRAME]
        self.overlap = removed[FRAME:]
        return clean


def run(weights, mics, playeds):
    """Yields the features, the log odds and the clean samples of each frame."""
    canceller, analyser, suppressor = Canceller(), Analyser(), Suppressor()
    weights, state, silent_for = network.unpack(weights), network.at_rest(1), ECHO_FRAMES + 1
    tilted = (emphasised(np.append(0.0, x)).reshape(-1, FRAME) for x in (mics, playeds))
    for mic, played, tilted_mic, tilted_played in zip(mics, playeds, *tilted, strict=True):
        if played.any() and silent_for > ECHO_FRAMES:
            canceller.resume(silent_for - ECHO_FRAMES)
        silent_for = 0 if played.any() else silent_for + 1
        if echoing := silent_for <= ECHO_FRAMES:
            canceller.predict(tilted_mic, tilted_played)
        else:
            canceller.residual = tilted_mic
        features = analyser.analyse(canceller, tilted_played, np.abs(mic).max() >= 0.99)
        state, (share_odds, (odds,)) = network.step(weights, state, features[:, None])
        if echoing:
            bins, chance = np.arange(BINS), logistic(odds)
            shares = np.interp(bins, bins @ BAND_MEAN, logistic(share_odds[:, 0]))
            clean = suppressor.suppress(mic, canceller.echo, shares, chance)
            canceller.learn(shares, chance)
            analyser.learn(chance)
        else:
            clean = suppressor.pass_through(mic)
        yield features, odds, clean
