"""One microphone frame and one played frame in; a gain, and then a cleaned frame, out."""

import math

import numpy as np

from lyra_voice.audio.reflex.canceller import Canceller
from lyra_voice.audio.reflex.detector import Detector
from lyra_voice.audio.reflex.ducking import THRESHOLD, Ducking
from lyra_voice.audio.reflex.kernel import PARTITIONS
from lyra_voice.audio.reflex.memory import decode, encode
from lyra_voice.audio.reflex.spectra import UNEMPHASISED_SHARE, decibels, emphasised
from lyra_voice.audio.reflex.suppressor import Suppressor
from lyra_voice.audio.reflex.survey import Survey
from lyra_voice.core.sound import FRAME, RATE, Samples

_ECHO_FRAMES = PARTITIONS + 3  # until the last played sample has left the filter
_FULL_SCALE = 0.99
_DISTORTION_SHARE = 0.01  # -20 dB; a laptop's speaker was seen to leave -27 dB at its peaks
_NO_TRUST_DB, _FULL_TRUST_DB = 6.0, 20.0


class Reflex:
    """Call `react` and then `adapt`, once each for every frame. The same frames give the same
    gains, bit for bit.

    `memory` is what `remember` returned in an earlier run; it is used only once it is seen to fit.
    `threshold` is the evidence that a duck takes: less is quicker, and more often wrong.
    """

    def __init__(self, memory: bytes | None = None, *, threshold: float = THRESHOLD) -> None:
        self.clean: Samples = np.zeros(FRAME, np.float32)
        """For recognition, after `adapt`. One frame late; untouched while not `echoing`."""
        self.echoing = False
        """Lyra's own sound may be in this frame."""
        self.wary = False
        """Set this while talk that isn't meant for Lyra is heard: only louder sounds then duck."""

        self._canceller = Canceller()
        self._detector = Detector()
        self._survey = Survey(self._canceller, self._detector.noise, decode(memory or b""))
        self._ducking = Ducking(threshold)
        self._suppressor = Suppressor()
        self._inputs = np.zeros((2, 1 + FRAME), np.float32)  # microphone and played
        self._emphasised = np.zeros((2, FRAME), np.float32)
        self._echo = self._residual = np.zeros(FRAME, np.float32)
        self._silent_for = _ECHO_FRAMES
        self._rested = 0
        self._mic_power = self._cancelled_power = self._margin_db = 0.0

    def react(self, mic: Samples, played: Samples) -> float:
        """The gain for the next output. `played` is what was output, up to 300 ms before its echo.

        This is the part that the listener waits for. All that can wait is in `adapt`.
        """
        inputs, detector = self._inputs, self._detector
        inputs[:, 0] = inputs[:, FRAME]
        inputs[0, 1:] = mic
        inputs[1, 1:] = played
        clipped = not np.abs(inputs).max() < _FULL_SCALE
        if clipped:  # or not a number, which would stay in the filter for ever
            np.clip(np.nan_to_num(inputs), -1, 1, out=inputs)
            clipped = np.abs(inputs[0]).max() >= _FULL_SCALE
        self._emphasised = emphasised(inputs)

        if np.count_nonzero(played):
            if not self.echoing:
                self._rested = self._silent_for - _ECHO_FRAMES
                self._ducking.begin_reply()
            self._silent_for = 0
        else:
            self._silent_for += 1
        self.echoing = self._silent_for <= _ECHO_FRAMES

        if self.echoing:
            canceller = self._canceller
            self._echo = canceller.predict(inputs[1, 1:])
            self._residual = self._emphasised[0] - self._echo
            lag_variance = canceller.loudspeaker.lag_variance
            detector.judge(self._residual, self._echo, canceller.error_power, lag_variance, clipped)
        else:
            detector.judge_quiet(self._emphasised[0])
        level_db = decibels(float(detector.heard @ UNEMPHASISED_SHARE))
        return self._ducking.decide(detector.evidence, detector.voice, level_db, self.wary)

    def adapt(self) -> None:
        """Learns from the frame that `react` was given, and makes `clean`."""
        canceller, detector = self._canceller, self._detector
        mic, played = self._inputs[:, 1:]
        detector.learn(self.echoing, canceller.tonal)
        if not self.echoing:
            self.clean = self._suppressor.pass_through(mic.copy())
            return
        self.clean = self._suppressor.clean(mic, self._echo, detector)
        if detector.alone and not self._silent_for and not canceller.tonal:
            self._keep_score(mic, played)

        if self._rested:
            canceller.rest(self._rested)
            self._rested = 0
        noise = detector.noise.power
        canceller.adapt(self._residual, noise, detector.undisturbed, detector.mismatch)
        self._survey.step(self._emphasised[1], self._emphasised[0], self._residual)

    def let_pass(self, mic: Samples) -> Samples:
        """In place of `react` and `adapt`, for a frame that needs no judging. Returns `clean`."""
        self._inputs[0, FRAME] = mic[-1]
        self._silent_for += 1
        self.clean = self._suppressor.pass_through(mic.copy())
        return self.clean

    def remember(self) -> bytes:
        """The last echo path that worked well, or nothing if none has."""
        kept = self._survey.kept
        return b"" if kept is None else encode(kept)

    @property
    def voice(self) -> bool:
        """After `adapt`: this frame holds sound that is neither echo nor steady background.

        A duck is cheap and a turn is not, so this also leaves out what is so far below the echo
        that it could be the loudspeaker's distortion.
        """
        mic, left = self._inputs[0, 1:], self._suppressor.cancelled
        return self._detector.voice and bool(left @ left > _DISTORTION_SHARE * (mic @ mic))

    @property
    def startled(self) -> bool:
        """True for one frame at a sudden loud noise."""
        return self._ducking.startled

    @property
    def trust(self) -> float:
        """0 to 1: how far the expected residual is below the echo. Where there is no echo, as on
        headphones, it is compared with a faint one."""
        share = (self._margin_db - _NO_TRUST_DB) / (_FULL_TRUST_DB - _NO_TRUST_DB)
        return min(max(share, 0.0), 1.0)

    @property
    def erle_db(self) -> float:
        """What the linear filter took from the microphone in Lyra's last second alone."""
        return 10 * math.log10((self._mic_power + 1e-10) / (self._cancelled_power + 1e-10))

    @property
    def delay_ms(self) -> float:
        """From a played sample to its strongest echo; 0 until one is found."""
        return self._survey.delay * 1000 / RATE

    @property
    def kernel(self) -> str:
        """Which inner loops run: "c" or "numpy"."""
        return self._canceller.kernel.name

    def _keep_score(self, mic: Samples, played: Samples) -> None:
        cancelled = self._suppressor.cancelled
        mic_power = float(mic @ mic) / FRAME
        self._mic_power += 0.01 * (mic_power - self._mic_power)
        self._cancelled_power += 0.01 * (
            float(cancelled @ cancelled) / FRAME - self._cancelled_power
        )
        if (played_power := float(played @ played) / FRAME) > 1e-4:
            echo_left = self._detector.caution * float(
                self._detector.echo_left @ UNEMPHASISED_SHARE
            )
            margin_db = decibels(max(mic_power, played_power / 100) / (echo_left + 1e-12))
            self._margin_db += 0.02 * (min(max(margin_db, 0), 30) - self._margin_db)
