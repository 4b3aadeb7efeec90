"""Is there more in the residual than Lyra's own sound and the steady background explain?

In each band the residual's expected power is the noise floor plus a weighted sum of four causes:
the canceller's own estimate of its error, the echo in that band, the echo in all bands (distortion)
and the echo of the last half second (reverberation beyond the filter). The weights are learnt while
nobody speaks, by multiplicative steps down the Itakura-Saito divergence. So where cancellation is
poor, much is expected and only a loud voice stands out: caution needs no mode of its own.

The constants are empirical, from the tuning rooms of `bench.audio.detectors`.
"""

import numpy as np

from lyra_voice.audio.reflex.analysis import fastest_analysis
from lyra_voice.audio.reflex.noise import QUIETEST, NoiseFloor
from lyra_voice.audio.reflex.spectra import BAND_MEAN, BANDS, RADIANS, Powers
from lyra_voice.core.sound import Samples

_ERROR, _ECHO, _DISTORTION, _REVERBERATION = range(4)
_FIRST_WEIGHTS = (2.0, 0.03, 0.003, 0.003)
_LEAST_WEIGHTS = (0.15, 3e-4, 1e-4, 3e-4)
_MOST_WEIGHT = 10.0
_LEARNING_ALONE = 0.15
_LEARNING_IN_COMPANY = 0.003  # at 0, a loudspeaker that got worse would be a voice for ever
_MARGIN = 4.0  # a band counts once it is this many times stronger than expected
_VOICE = 2.0  # nepers over the margin, summed over the bands
_COMPANY_FRAMES = 15
_SENTENCE_FRAMES = 80
_MISMATCH = 0.2  # a relative error in the echo's gain that chance doesn't reach
_FIRST_NOVELTY = 20.0  # extra weight on the canceller's error before any echo has been heard
_NOVELTY_KEPT = 0.95
_BLIP_FRAMES = 8
_CAUTION_PER_BLIP = 1.6
_MOST_CAUTION = 16.0
_CAUTION_KEPT = 0.9993

_ERROR_PER_LAG = RADIANS**2 @ BAND_MEAN


class Detector:
    def __init__(self) -> None:
        self.heard = np.zeros(BANDS, np.float32)
        self.echo_left = np.zeros(BANDS, np.float32)  # the residual echo that was expected
        self.expected = np.ones(BANDS, np.float32)  # that, and the noise
        self.surplus = np.zeros(BANDS, np.float32)  # heard over expected
        self.evidence = 0.0
        self.voice = False
        self.mismatch = 0.0  # the echo's relative error in gain, when it is plainly wrong
        self.caution = 1.0  # a factor on the expected echo, when deciding
        self.noise = NoiseFloor()
        self._analysis = fastest_analysis()
        self._causes = np.zeros((4, BANDS), np.float32)
        self._weights = np.outer(_FIRST_WEIGHTS, np.ones(BANDS)).astype(np.float32)
        self._least_weights = np.array(_LEAST_WEIGHTS, np.float32)[:, None]
        self._upset = self._clipping = 0.0
        self._novelty = _FIRST_NOVELTY
        self._voice_frames = 0
        self._since_voice = _SENTENCE_FRAMES

    @property
    def alone(self) -> bool:
        """No voice has been heard just now."""
        return self._since_voice >= _COMPANY_FRAMES

    @property
    def undisturbed(self) -> bool:
        """Nor for so long that this could be the quiet part of someone's sentence."""
        return self._since_voice >= _SENTENCE_FRAMES

    def judge(
        self, residual: Samples, echo: Samples, error: Powers, lag_variance: float, clipped: bool
    ) -> None:
        """A frame with echo in it. `error` is the canceller's estimate of its own, by bin."""
        analysis, causes = self._analysis, self._causes
        analysis.frames[0], analysis.frames[1], analysis.error[:] = residual, echo, error
        analysis.run()
        self.heard, echo_bands, causes[_ERROR] = analysis.bands
        self._notice_mismatch(*analysis.regression.tolist())

        np.maximum(echo_bands + 1e-12, 0.6 * causes[_ECHO], out=causes[_ECHO])
        causes[_DISTORTION] = causes[_ECHO].sum() / BANDS
        causes[_REVERBERATION] += 0.02 * (causes[_ECHO] - causes[_REVERBERATION])
        unsure = causes[_ECHO] * (self._upset + lag_variance * _ERROR_PER_LAG)
        self._clipping = 1.0 if clipped else max(0.3 * self._clipping, 1e-9)
        unsure += self._clipping * causes[_DISTORTION]
        unsure += self._novelty * causes[_ERROR]
        self.echo_left = (causes * self._weights).sum(axis=0) + unsure
        self._compare()

    def judge_quiet(self, mic: Samples) -> None:
        """A frame long after anything was played: only a large room can still be ringing."""
        self._analysis.frames[0], self._analysis.frames[1] = mic, 0
        self._analysis.run()
        self.heard = self._analysis.bands[0]
        self.echo_left = 0.95 * self.echo_left + 1e-14
        self._causes[_REVERBERATION] = 0
        self._compare()

    def learn(self, echoing: bool, tonal: bool) -> None:
        self.noise.update(self.heard)
        self._analysis.noise[:] = self.noise.bands
        if echoing and not tonal:
            rate = _LEARNING_ALONE if self.alone else _LEARNING_IN_COMPANY
            step = rate * (np.minimum(self.surplus, 6) - 1) / self.expected
            weights = self._weights * (1 + self._causes * self._weights * step)
            self._weights = np.minimum(np.maximum(weights, self._least_weights), _MOST_WEIGHT)
            self._weigh_blips()
            # Novelty doesn't start to wear off until something audible has been played.
            if self._novelty < 3 or self._causes[_ERROR].max() > 100 * QUIETEST:
                self._novelty = max(self._novelty * _NOVELTY_KEPT, 1e-6)
        else:
            self._voice_frames = 0

    def _weigh_blips(self) -> None:
        """A voice too brief to be a word was probably a rattle or a clipped peak. Those are too
        rare for the weights to learn, so each makes the detector cautious for a while."""
        self.caution = 1 + _CAUTION_KEPT * (self.caution - 1)
        self._voice_frames += self.voice
        if self.alone:
            if 0 < self._voice_frames <= _BLIP_FRAMES:
                self.caution = min(self.caution * _CAUTION_PER_BLIP, _MOST_CAUTION)
            self._voice_frames = 0

    def _notice_mismatch(self, products: float, squares: float) -> None:
        """When the volume or the delay jumps, the residual is suddenly large, like a voice. But
        it is correlated with the predicted echo, in all the bins that are surely echo at once."""
        slope = products / (squares + 10)  # a few bins prove nothing
        self.mismatch = slope if abs(slope) > _MISMATCH else 0.0
        self._upset = max(0.9 * self._upset, 8 * self.mismatch**2, 1e-9)

    def _compare(self) -> None:
        self.expected = self.echo_left + self.noise.bands
        self.surplus = self.heard / self.expected
        bar = (_MARGIN * self.caution) * self.echo_left + _MARGIN * self.noise.bands
        self.evidence = float(np.log(np.maximum(self.heard / bar, 1)).sum())
        self.voice = self.evidence > _VOICE
        self._since_voice = 0 if self.voice else self._since_voice + 1
