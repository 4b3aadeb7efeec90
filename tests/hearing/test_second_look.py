import numpy as np
import pytest

from lab.voices import silence, spoken
from lyra_voice.core.sayable import Context
from lyra_voice.core.sound import RATE
from lyra_voice.hearing.engine.beam_search import Found, Hypothesis
from lyra_voice.hearing.engine.confidence import confidence
from lyra_voice.hearing.engine.dereverberation import dereverberated
from lyra_voice.hearing.engine.pull import Progress


def test_a_late_echo_is_taken_out():
    dry = np.append(spoken("Turn on the light in the kitchen, and close the door."), silence(0.2))
    echo = np.roll(dry, RATE // 12)
    (of_dry, of_echo), *_ = np.linalg.lstsq(np.c_[dry, echo], dereverberated(dry + 0.5 * echo))
    assert abs(of_echo) < 0.3 * of_dry


def test_digital_silence_stays_silence():
    assert np.array_equal(dereverberated(silence(0.3)), silence(0.3))


@pytest.mark.parametrize(
    ("no_speech", "pull", "context", "believed"),
    [
        (0.3, 0.2, Context(), True),
        (0.96, 0.2, Context(), False),
        (0.96, 5, Context(), True),
        (0.3, 0.2, Context(faint=True), False),
        (0.3, 0.2, Context(faint=True, awaited="consent"), True),
        (0.3, 5, Context(faint=True), True),
    ],
)
def test_a_word_out_of_likely_noise_must_be_expected(no_speech, pull, context, believed):
    word = Hypothesis(progress=Progress(("word",)), heard=-0.2, score=pull - 0.2)
    assert bool(confidence(Found([word], no_speech), context)) is believed
