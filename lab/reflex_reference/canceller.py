"""As canceller.c and survey.c."""

import numpy as np

from lab.reflex_reference.spectra import (
    BINS,
    BLOCK,
    PARTITIONS,
    RADIANS,
    SILENCE,
    power,
    pushed,
    spectrum,
    waveform,
)
from lyra_voice.core.sound import FRAME


class Canceller:
    def __init__(self):
        self.played = np.zeros(BLOCK)
        self.blocks = np.zeros((PARTITIONS + 1, BINS), complex)  # the newest first
        self.path = np.zeros((PARTITIONS, BINS), complex)
        self.doubt = np.outer(0.3 * 0.9 ** np.arange(PARTITIONS), np.ones(BINS))
        self.energy = np.zeros(PARTITIONS)
        self.echo, self.error = np.zeros(FRAME), np.zeros(BINS)
        self.step = self.learnt = self.wander = self.opening = self.turn = 0
        self.left = self.removed = self.driven = 0
        self.drift = self.drift_evidence = self.to_constrain = 0
        self.cross = self.coherence = 0
        self.unlearnt = np.zeros((PARTITIONS, 1))

    def resume(self, frames):
        coasted = min(frames, 1000)
        self.turn = np.exp(-1j * RADIANS * self.drift * coasted * (abs(self.drift) > 0.003))
        self.wander = 1e-4 * coasted

    def predict(self, mic, played):
        self.played = pushed(self.played, played)
        self.blocks = np.vstack((spectrum(self.played), self.blocks[:-1]))
        self.to_constrain = (self.to_constrain + 4) % PARTITIONS
        some = slice(self.to_constrain, self.to_constrain + 4)
        taps = waveform(self.path[some])[:, :FRAME]
        self.path[some], self.energy[some] = spectrum(taps), np.sum(taps**2, axis=1) / BLOCK

        now, before = self.blocks[:-1], self.blocks[1:]
        self.path += self.doubt * before.conj() * self.step
        self.doubt *= 1 - self.learnt * self.doubt * power(before)
        self.doubt += self.wander * (power(self.path) + 0.1 * self.energy[:, None])
        self.doubt += self.opening * self.unlearnt + 1e-12
        self.path *= self.turn
        self.error = np.sum(self.doubt * power(now), axis=0)
        self.echo = waveform(np.sum(self.path * now, axis=0))[FRAME:]
        self.residual = mic - self.echo

    def survey(self, residual):
        phases = np.vstack((residual, self.blocks[:-1]))[:, 10:74]
        phases /= np.sqrt(power(phases) + SILENCE)
        self.cross += 0.05 * (phases[0] * phases[1:].conj() - self.cross)
        coherence, tail = power(self.cross).mean(axis=1), 0
        for partition in range(PARTITIONS):
            self.unlearnt[partition] = tail = max(coherence[partition] - 0.033, 0.65 * tail)
        self.coherence = coherence.max()
        return self.coherence

    def learn(self, person, chance):
        residual, echo = spectrum(np.pad((self.residual, self.echo), ((0, 0), (FRAME, 0))))
        belief = 1 - np.clip(25 * (self.survey(residual) - 0.033), 0, 1)
        person, chance = belief * person, belief * chance
        now = 2 * power(residual) + SILENCE
        left = self.left = self.left + 0.07 * (now - self.left)
        removed = self.removed = self.removed + 0.07 * (2 * power(echo) - self.removed)
        driven = self.driven = self.driven + 0.05 * (power(self.blocks[0]) - self.driven)
        precision = 1 / (self.error + left + (0.05 + 3 * person) * now)
        self.learnt, self.step = 0.9 * precision, 1.1 * precision * residual
        poorness = (1 - chance) * left / (left + removed)
        self.wander = (0.002 + 0.05 * poorness) * removed / (removed + 0.04 * left)
        self.opening = left * driven / (driven**2 + 0.01 * left**2 + 1e-20)

        weight = 1 / (left + 0.01 * power(echo) + 0.2 * power(residual))
        slope = -1j * RADIANS * echo
        lag_weight = weight @ power(slope)
        lag = np.clip(0.7 * np.vdot(weight * slope, residual).real / (lag_weight + 100), -0.5, 0.5)
        volume = 0.5 * np.vdot(weight * echo, residual).real / (weight @ power(echo) + 300)
        self.drift_evidence = min(self.drift_evidence + lag_weight / (lag_weight + 100), 200)
        change = (1 - chance) * lag / (20 + self.drift_evidence)
        self.drift = np.clip(self.drift + change, -0.08, 0.08)
        self.turn = (1 + np.clip(volume, -0.3, 0.3)) * np.exp(-1j * RADIANS * (lag + self.drift))
