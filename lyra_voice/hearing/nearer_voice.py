"""Notices a person who speaks up over a television, by a jump above all the speech just before."""

from collections import deque

from lyra_voice.core.sound import Frame, level_db

ONSET_FRAMES = 12  # a voice takes up to so long to reach its level
_REMEMBERED, _ENOUGH = 250, 120  # frames of speech
_JUMP_DB = 5.0


class NearerVoice:
    def __init__(self) -> None:
        self._levels: deque[float] = deque(maxlen=_REMEMBERED)

    def rises_over(self, frame: Frame, *, voiced: bool, over_a_reply: bool) -> float | None:
        """The level of the speech that it drowns. Only over a reply, where words are few and
        urgent: elsewhere a person's own emphasis could split their request."""
        if not over_a_reply:
            self._levels.clear()
        elif voiced:
            self._levels.append(level := level_db(frame.samples))
            if len(self._levels) >= _ENOUGH:
                usual = max(list(self._levels)[:-ONSET_FRAMES])
                if level > usual + _JUMP_DB:
                    self._levels.clear()
                    return usual
        return None
