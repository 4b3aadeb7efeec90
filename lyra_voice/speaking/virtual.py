"""A voice that makes no sound but takes about as long as Piper's, for typed and replayed talk."""

import itertools

import numpy as np

from lyra_voice.core.sound import Samples
from lyra_voice.speaking.clip import Clip, Order

RATE = 100
_SECONDS_PER_WORD, _SECONDS_PER_LETTER, _PAUSE_SECONDS = 0.12, 0.05, 0.2


def synthesise(order: Order) -> Clip:
    lengths = (_SECONDS_PER_WORD + _SECONDS_PER_LETTER * len(w) for w in order.sentence.split())
    ends = tuple(round(end * RATE / order.rate) for end in itertools.accumulate(lengths))
    return Clip(np.zeros(ends[-1] + int(_PAUSE_SECONDS * RATE), np.float32), ends)


class VirtualOutlet:
    def __init__(self) -> None:
        self.speech_written = 0
        self.speech_read = 0

    def put_speech(self, samples: Samples) -> int:
        self.speech_written += len(samples)
        return len(samples)

    def discard_speech(self) -> None:
        self.speech_read = self.speech_written

    def play(self, seconds: float) -> None:
        self.speech_read = min(self.speech_read + round(seconds * RATE), self.speech_written)
