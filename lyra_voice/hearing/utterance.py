"""One stretch of speech, as it grows, and what has been made of it so far."""

import itertools
import re

import numpy as np

from lyra_voice.core.sound import FRAME_SECONDS, Frame, Samples, level_db
from lyra_voice.hearing.own_voice import likeness
from lyra_voice.hearing.recogniser import NOTHING, Transcript

_LEAD_FRAMES = 35  # after a longer silence, a recogniser is apt to hear nothing
_TAIL_FRAMES = 35  # a last soft consonant is often not counted as speech
_COMPARED_FRAMES = 250
_CUT_SEARCH_FRAMES = 150
# Silero takes a tenth of a second and more to notice that speech has ended. The level is quicker.
_RANGE_DB = 25.0  # below the loudest syllable
_ABOVE_BACKGROUND_DB = 5.0
_LEAST_RANGE_DB = 10.0
_PEAK_FALL_DB = 0.05  # a frame
_LONGEST_HANGOVER = 30  # frames; if Silero still hears speech then, it is soft speech


class Utterance:
    def __init__(self, frames: list[Frame], start: int, played_before: list[Samples]) -> None:
        self.frames = frames
        self.start = start
        """Where speech begins in `frames`; before it is the pre-roll."""
        self.end = len(frames)
        """Just after the last frame of speech so far."""
        self.voiced = True
        """The voice detector still hears speech."""
        self.faint = True
        """It has never been sure of that."""
        self.closed = False
        self.admitted = True
        """It may be recognised: no wake word is needed, or it was heard."""
        self.woke = False
        self.transcript: Transcript | None = None
        self.transcribed_to = 0
        """How many of the frames the transcript covers."""
        self.stable = ""
        """The opening words on which the last two passes agreed."""
        self.convincing = False
        """The transcript is sure enough of its words."""
        self.settled = False
        """The transcript needs no second look."""
        self.patience = 0.0
        """The silence, in seconds, after which that transcript's words are the whole turn."""
        self._played_before = played_before
        levels = [level_db(frame.samples) for frame in frames]
        self._background = float(np.percentile(levels[:start], 30)) if start else -120.0
        self._peak = max(levels[start:])

    @property
    def seconds(self) -> float:
        return (self.end - self.start) * FRAME_SECONDS

    @property
    def silence(self) -> float:
        return (len(self.frames) - self.end) * FRAME_SECONDS

    @property
    def covered(self) -> bool:
        return self.transcript is not None and self.end <= self.transcribed_to

    def add(self, frame: Frame, *, voiced: bool) -> None:
        self.frames.append(frame)
        self.voiced = voiced
        if not voiced:
            return
        level = level_db(frame.samples)
        self._peak = max(self._peak - _PEAK_FALL_DB, level)
        background = min(self._background + _ABOVE_BACKGROUND_DB, self._peak - _LEAST_RANGE_DB)
        if level > max(self._peak - _RANGE_DB, background):
            self.end = len(self.frames)
        elif len(self.frames) - self.end > _LONGEST_HANGOVER:
            self.end, self._peak = len(self.frames), self._peak - _LEAST_RANGE_DB

    def disregard(self, level: float) -> None:
        """Speech that is no louder is somebody else's."""
        self._background = level - _ABOVE_BACKGROUND_DB

    def has_the_words_of(self, transcript: Transcript) -> bool:
        """Punctuation comes and goes from one pass to the next."""
        words, before = transcript.text.split(), (self.transcript or NOTHING).text.split()
        return _agreeing(words, before) == len(words) == len(before)

    def note(self, transcript: Transcript, frames: int) -> bool:
        """Takes a pass's result, and says whether it keeps the words that were stable."""
        words, before = transcript.text.split(), (self.transcript or NOTHING).text.split()
        agreeing, was_stable = _agreeing(words, before), self.stable.split()
        self.transcript, self.transcribed_to = transcript, frames
        self.stable = " ".join(words[:agreeing])
        return _agreeing(words, was_stable) == len(was_stable)

    def samples(self) -> tuple[Samples, int]:
        """What is to be recognised, and how many of the frames that covers."""
        frames = self.frames[: self.end + _TAIL_FRAMES]
        first = max(self.start - _LEAD_FRAMES, 0)
        return np.concatenate([frame.samples for frame in frames[first:]]), len(frames)

    def keep_only_last(self, count: int) -> None:
        dropped = max(len(self.frames) - count, 0)
        self._played_before += (frame.played for frame in self.frames[:dropped])
        del self.frames[:dropped]
        self.start = max(self.start - dropped, 0)
        self.end = max(self.end - dropped, self.start + 1)

    def cut_at_a_lull(self) -> list[Frame]:
        """Closes it at its quietest recent moment, and returns what came after."""
        recent = self.frames[-_CUT_SEARCH_FRAMES:]
        levels = np.convolve([level_db(frame.samples) for frame in recent], np.ones(9), "valid")
        return self.cut_at(len(self.frames) - len(recent) + int(levels.argmin()) + 4)

    def cut_at(self, cut: int) -> list[Frame]:
        rest = self.frames[cut:]
        del self.frames[cut:]
        self.end, self.closed = cut, True
        if self.transcribed_to > cut:
            self.transcribed_to = 0  # its last words belong to the next one
        return rest

    def echo_likeness(self) -> float:
        end = min(self.end, self.start + _COMPARED_FRAMES)
        speech = [frame.samples for frame in self.frames[self.start : end]]
        played = [*self._played_before, *(frame.played for frame in self.frames[:end])]
        return likeness(np.concatenate(speech), np.concatenate(played))


def _agreeing(some: list[str], others: list[str]) -> int:
    """How many opening words are the same but for case and punctuation."""
    bare = ([re.sub(r"\W", "", word.lower()) for word in words] for words in (some, others))
    pairs = zip(*bare, strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))
