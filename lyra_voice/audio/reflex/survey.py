"""A second look at the last 380 ms, for what is too large a step for an adaptive filter.

While the canceller does well, the survey keeps a copy of its path. While it does badly, the survey
asks three questions, two by cross-correlation with the phase transform (Knapp and Carter, 1976):

- Is there any echo? On headphones, or behind a hardware canceller, the microphone stays quiet.
- Does the kept path explain the microphone at some other delay or volume? That is so after a
  dropout, a turn of the volume knob, a long silence on two clocks, or a restart. The canceller then
  gets it back whole. A path from another room explains nothing, and is never used.
- If not, when does the echo arrive? The canceller then searches there, and not everywhere.

The work is written as a generator that yields after each long transform, one step to a frame.
"""

from collections.abc import Generator, Iterator
from itertools import repeat

import numpy as np

from lyra_voice.audio.reflex.canceller import TAPS, Canceller
from lyra_voice.audio.reflex.noise import NoiseFloor
from lyra_voice.audio.reflex.spectra import (
    BAND_MEAN,
    BINS,
    BLOCK,
    Spectrum,
    delaying,
    power,
    spectrum,
    waveform,
)
from lyra_voice.core.sound import FRAME, RATE, Samples

_SIZE = 16384  # holds the window and the taps that reach into it
_TAPE_FRAMES = _SIZE // FRAME
_END = _TAPE_FRAMES * FRAME
_WINDOW_FRAMES = 38
_WINDOW = _WINDOW_FRAMES * FRAME
_LONGEST_DELAY = RATE * 35 // 100
_DUE = 6 * FRAME
_RADIANS = np.linspace(0, np.pi, _SIZE // 2 + 1, dtype=np.float32)
_HANN = (np.hanning(BLOCK) * (8 / 3) ** 0.5).astype(np.float32)
# The newest samples count most, so that a change is seen soon.
_TAPER = np.interp(range(_WINDOW), (0, 4000, _WINDOW - 80, _WINDOW), (0, 1, 1, 0)).astype("f4")

# Empirical, all of them.
_DOING_WELL = 8.0  # microphone power over residual power
_CLEAR_PEAK = 6.5  # standard deviations
_CLEARER_PEAK = 8.0  # to overturn what is known
_CLEAR_WIN = 1.5
_SURPRISE = 4.0  # residual power over what the canceller foresaw
_AUDIBLE = 2.0  # residual power over noise power
_HEADROOM = 3.0  # a short window holds only part of the reverberation
_SETTLING_FRAMES = 30

Steps = Generator[None, None, bool]


class Survey:
    def __init__(self, canceller: Canceller, noise: NoiseFloor, kept: Samples | None) -> None:
        self.kept = kept  # replaced, never changed in place: another thread may be saving it
        self.delay = 0  # samples, to the strongest arrival
        self._canceller = canceller
        self._located = False
        self._last_peak: int | None = None
        self._tape = np.zeros((3, 2 * _TAPE_FRAMES, FRAME), np.float32)  # a ring, stored twice
        self._foreseen = np.zeros(_WINDOW_FRAMES)
        self._noise = noise
        self._frame = 0
        self._steps = self._run()

    def step(self, played: Samples, mic: Samples, residual: Samples) -> None:
        """Takes one frame of each, emphasised."""
        frames = np.array((played, mic, residual))
        self._tape[:, self._frame % _TAPE_FRAMES :: _TAPE_FRAMES] = frames[:, None]
        self._foreseen[self._frame % _WINDOW_FRAMES] = self._canceller.error_power.sum() / BINS
        self._frame += 1
        next(self._steps)

    def _run(self) -> Iterator[None]:
        good_looks = 0
        while True:
            yield from repeat(None, 3)
            oldest = self._frame % _TAPE_FRAMES
            tape = self._tape[:, oldest : oldest + _TAPE_FRAMES].reshape(3, -1)
            mic, residual = tape[1:, -_WINDOW:] * _TAPER
            heard, left = _mean_power(mic), _mean_power(residual)
            if most_gain := self._unheard(tape[0, -_WINDOW:], tape[1, -_WINDOW:]):
                self._canceller.expect_nothing(most_gain)
                self.delay = 0
                self._located = False
            elif heard > _DOING_WELL * left:
                good_looks += 1
                if good_looks % 10 == 0:
                    self._keep()
            elif left > _AUDIBLE * self._noise.power and _mean_power(tape[0, -_WINDOW:]) > 1e-6:
                good_looks = 0
                lost = left > max(heard / 2, _SURPRISE * float(self._foreseen.mean()))
                if (yield from self._search(tape[0].copy(), mic, residual, lost)):
                    self._located = True
                    yield from repeat(None, _SETTLING_FRAMES)

    def _unheard(self, played: Samples, mic: Samples) -> float | None:
        """If there was only noise, in every band, after something was played that has had time to
        arrive: the most that the echo's power gain can be."""
        heard, due = _mean_power(mic), _mean_power(played[:_DUE]) * _DUE / _WINDOW
        if heard > 2 * self._noise.power or due < 100 * heard:
            return None
        bands = power(spectrum(mic.reshape(-1, BLOCK) * _HANN)).mean(axis=0) @ BAND_MEAN
        return heard / due if (bands < 2.5 * self._noise.bands).all() else None

    def _keep(self) -> None:
        self.kept = self._canceller.response()
        self.delay = int(np.abs(self.kept).argmax())
        self._located = True

    def _search(self, tape: Samples, mic: Samples, residual: Samples, lost: bool) -> Steps:
        left = _mean_power(residual)
        unplaced = lost or not self._located
        if self.kept is None and not unplaced:
            return False
        played = spectrum(tape, _SIZE)
        yield
        heard = _window_spectrum(mic)
        yield
        if self.kept is not None and (yield from self._recall(self.kept, played, heard, mic, left)):
            return True
        if not unplaced:
            return False
        if self._located:  # then a person may be the surprise, unless echo shows in the residual
            heard = _window_spectrum(residual)
            yield
        if (delay := self._arrival(_correlation(heard, played))) is None:
            return False
        yield
        source = tape[_END - delay - _WINDOW : _END - delay] * _TAPER
        blocks = spectrum(np.array((mic, source)).reshape(2, -1, BLOCK))
        received, sent = power(blocks).sum(axis=1) @ BAND_MEAN + 1e-12
        overall = received.sum() / sent.sum()
        gains = np.clip(received / sent, overall / 4, max(4 * overall, 1))
        yield
        harmful = left > _mean_power(mic)
        self._canceller.expect(delay, _HEADROOM * gains, afresh=harmful or not self._located)
        self.delay = delay
        return True

    def _recall(
        self, kept: Samples, played: Spectrum, heard: Spectrum, mic: Samples, left: float
    ) -> Steps:
        path = spectrum(kept, _SIZE)
        echo = played * path
        yield
        match = _correlation(heard, echo)
        match = np.concatenate((match[-_LONGEST_DELAY:], match[:_LONGEST_DELAY]))
        at = int(match[1:-1].argmax()) + 1
        before, peak, after = match[at - 1 : at + 2].tolist()
        match[max(at - 4, 0) : at + 5] = 0
        rival = _CLEAR_WIN * float(match.max())  # a single vowel fits at every pitch period
        yield
        if peak <= max(before, after, rival, _CLEAR_PEAK * _mean_power(match) ** 0.5):
            return False
        vertex = (after - before) / (2 * (2 * peak - before - after))
        turn = delaying(at + vertex - _LONGEST_DELAY, _RADIANS)
        yield
        guess = waveform(echo * turn)[_END - _WINDOW : _END] * _TAPER * _SIZE**0.5
        gain = float(guess @ mic) / (float(guess @ guess) + 1e-12)
        unexplained = _mean_power(mic - gain * guess)
        misfit = unexplained / _mean_power(mic)
        yield
        if unexplained > left / 2 or misfit > 0.25:
            return False
        response = waveform(path * turn)[:TAPS] * gain
        yield
        self._canceller.adopt(response, max(misfit / 2, 0.005))
        self.delay = int(np.abs(response).argmax())
        return True

    def _arrival(self, match: Samples) -> int | None:
        """The delay of a peak that stands clear, and in the same place, twice running."""
        match = np.abs(match[:_LONGEST_DELAY])
        at = int(match.argmax())
        # Just after an onset only the shortest delays overlap at all, and all of those stand out.
        floor = max(_mean_power(match), _mean_power(match[max(at - 400, 0) : at + 400]) / 2)
        if match[at] <= (_CLEARER_PEAK if self._located else _CLEAR_PEAK) * floor**0.5:
            return None
        confirmed = self._last_peak is not None and abs(at - self._last_peak) < 3
        self._last_peak = None if confirmed else at
        return at if confirmed else None


def _window_spectrum(window: Samples) -> Spectrum:
    return spectrum(np.concatenate((np.zeros(_END - _WINDOW, np.float32), window)), _SIZE)


def _correlation(late: Spectrum, early: Spectrum) -> Samples:
    cross = late * early.conj()
    size = np.abs(cross)
    return waveform(cross * (1 / (size + 0.05 * size.mean() + 1e-20)))  # empty bins stay empty


def _mean_power(samples: Samples) -> float:
    return float(samples @ samples) / len(samples) + 1e-20
