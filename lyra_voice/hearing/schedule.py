"""When a pass of the recogniser is worth its time.

A pass cannot be cancelled, so one that began too early holds up the one that counts. The slower
passes turn out to be, the longer a lull must last before one starts, and the rarer partials get.
"""

from enum import Enum, auto

from lyra_voice.core.sound import FRAME_SECONDS, WHOLE_REQUEST
from lyra_voice.hearing.utterance import Utterance

_SECOND_LOOK = 0.3  # seconds of silence
_LONG_SPEECH = 6.0  # seconds; it is seldom a request, and each pass over it is dear
_LULL_IN_LONG_SPEECH = 0.45
_SHORTEST_SPEECH = 0.15
_LULL_PER_PASS = 0.3
_REST_PER_PASS = 4.0


class Look(Enum):
    PARTIAL = auto()  # while the person speaks
    EARLY = auto()  # at the first sign of silence
    LAST = auto()


class Schedule:
    def __init__(
        self,
        partial_seconds: float = 0.0,
        lull_seconds: float = WHOLE_REQUEST,
        *,
        thorough: bool = True,
    ) -> None:
        """With the defaults, nothing is recognised before the turn could be over."""
        self.thorough = thorough
        """A last look at doubtful speech may be a slow one."""
        self._partial_seconds = partial_seconds
        self._lull_seconds = lull_seconds
        self._pass_seconds = 0.0

    @property
    def has_partials(self) -> bool:
        return self._partial_seconds > 0

    def took(self, seconds: float) -> None:
        self._pass_seconds += (seconds - self._pass_seconds) / 2

    def look_due(self, utterance: Utterance) -> Look | None:
        if not utterance.admitted or (utterance.covered and utterance.settled):
            return None
        if utterance.closed:
            return Look.LAST
        silence = round(utterance.silence, 3)
        if not silence:
            return Look.PARTIAL if self._partial_is_due(utterance) else None
        if utterance.seconds >= _LONG_SPEECH:
            return Look.LAST if silence >= _LULL_IN_LONG_SPEECH else None
        if utterance.covered:
            paused = silence >= min(_SECOND_LOOK, utterance.patience / 2) and not utterance.voiced
            return Look.LAST if paused else None
        lull = max(self._lull_seconds, min(_LULL_PER_PASS * self._pass_seconds, WHOLE_REQUEST))
        is_a_word = utterance.seconds >= _SHORTEST_SPEECH or not utterance.voiced
        return Look.EARLY if silence >= lull and is_a_word else None

    def _partial_is_due(self, utterance: Utterance) -> bool:
        unread = (utterance.end - max(utterance.transcribed_to, utterance.start)) * FRAME_SECONDS
        enough = max(self._partial_seconds, _REST_PER_PASS * self._pass_seconds)
        return self.has_partials and unread >= enough
