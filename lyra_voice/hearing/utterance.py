"""One stretch of speech, as it grows."""

from dataclasses import dataclass

import numpy as np

from lyra_voice.core.sound import FRAME_SECONDS, Frame, Samples
from lyra_voice.hearing.own_voice import likeness
from lyra_voice.hearing.recogniser import Transcript

_TAIL_FRAMES = 20  # a last soft consonant is often not counted as speech
_HANGOVER_FRAMES = 5  # Silero reports speech for at least this long after it has ended
_COMPARED_FRAMES = 250


@dataclass(eq=False)
class Utterance:
    frames: list[Frame]
    start: int
    """Where speech begins in `frames`; before it is the pre-roll."""
    end: int
    """Just after the last frame of speech so far."""
    played_before: list[Samples]
    """What Lyra played in the second before `frames`."""
    transcript: Transcript | None = None
    transcribed_to: int = 0
    """The `end` that the transcript covers."""
    settled: bool = False
    """Another pass over the same sound would bring nothing new."""
    patience: float = 0.0
    """The silence, in seconds, after which that transcript's words count as the whole turn."""
    closed: bool = False

    @property
    def seconds(self) -> float:
        return (self.end - self.start) * FRAME_SECONDS

    @property
    def silence(self) -> float:
        return (len(self.frames) - self.end) * FRAME_SECONDS

    @property
    def fully_transcribed(self) -> bool:
        return self.settled and self.end - self.transcribed_to <= _HANGOVER_FRAMES

    def samples(self) -> Samples:
        return np.concatenate([frame.samples for frame in self.frames[: self.end + _TAIL_FRAMES]])

    def echo_likeness(self) -> float:
        end = min(self.end, self.start + _COMPARED_FRAMES)
        speech = [frame.samples for frame in self.frames[self.start : end]]
        played = [*self.played_before, *(frame.played for frame in self.frames[:end])]
        return likeness(np.concatenate(speech), np.concatenate(played))
