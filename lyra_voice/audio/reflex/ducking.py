"""From evidence of a sound to a gain: when to duck, for how long, and when not to bother."""

from collections import deque

DUCKED_GAIN = 0.3
THRESHOLD = 4.0

# A leaky cumulative sum (Page, 1954): one strong frame is enough, or several weak ones.
_RETAINED = 0.6
_ALLOWANCE = 0.3

# In frames.
_HOLD = 30
_LONGEST_DUCK = 120
_RESPITE = 100  # of full volume after a duck that ran out, whatever is heard
_LULL = 60  # of quiet, after which a sound is a new one

_ABOVE_TALK_DB = 4.0
_STARTLE_DB = -12.0
_STARTLE_RISE_DB = 25.0


class Ducking:
    def __init__(self, threshold: float = THRESHOLD) -> None:
        self.startled = False
        self._threshold = threshold
        self._score = 0.0
        self._hold = self._ducked_for = self._respite = 0
        self._sound_goes_on = 0
        self._talk_db = -70.0
        self._levels = deque([0.0], maxlen=50)

    def decide(self, evidence: float, voice: bool, level_db: float, wary: bool) -> float:
        """`level_db` is the level of the residual, whatever is in it."""
        self._score = max(_RETAINED * self._score + evidence - _ALLOWANCE, 0)
        self.startled = voice and self._is_sudden(level_db)
        self._levels.append(level_db)

        choosy = wary or self._sound_goes_on > 0
        stands_out = not choosy or level_db > self._talk_db + _ABOVE_TALK_DB
        onset = self._score > self._threshold and evidence > 0
        if self._respite:
            self._respite -= 1
        elif self.startled or (stands_out and (onset or (voice and self._hold))):
            self._hold = _HOLD + 1
        if voice:
            self._learn_talk(level_db, exceptional=choosy and self._hold > 0)
        if self._sound_goes_on:
            self._sound_goes_on = _LULL if voice else self._sound_goes_on - 1

        self._hold = max(self._hold - 1, 0)
        self._ducked_for = self._ducked_for + 1 if self._hold else 0
        if self._ducked_for > _LONGEST_DUCK:
            self._hold = self._ducked_for = 0
            self._respite, self._sound_goes_on = _RESPITE, _LULL
        return DUCKED_GAIN if self._hold else 1.0

    def begin_reply(self) -> None:
        """Someone who has been talking for long, and still is, may now be talked over."""
        self._sound_goes_on = self._respite = 0

    def _is_sudden(self, level_db: float) -> bool:
        """Loud, and far above everything in the last half second but its own first frame."""
        if level_db < _STARTLE_DB:
            return False
        *earlier, previous = self._levels
        return previous < _STARTLE_DB and level_db > max(earlier, default=0) + _STARTLE_RISE_DB

    def _learn_talk(self, level_db: float, exceptional: bool) -> None:
        """Follows the peaks of any talk, so that they are known by the time it matters."""
        if level_db > self._talk_db:
            self._talk_db += (0.02 if exceptional else 0.2) * (level_db - self._talk_db)
        else:
            self._talk_db -= 0.02
