import numpy as np
import pytest

from lyra_voice import Config
from lyra_voice.hearing import recogniser
from lyra_voice.language.understanding import Understander
from lyra_voice.runtime.workers import RecognitionOptions
from tests.support.voices import STORY, spoken


@pytest.fixture(scope="module")
def whisper():
    return RecognitionOptions.of(Config()).load()


def test_the_prompt_is_not_heard_in_a_mumble(whisper, monkeypatch):
    """Speech played backwards in noise is a voice with no words in it."""
    backwards, random = spoken(STORY)[::-1], np.random.default_rng(0)
    mumbles = [backwards[start : start + 12_000] for start in range(0, 144_000, 12_000)]
    mumbles = [m + m.std() * random.standard_normal(len(m), np.float32) for m in mumbles]

    def imagined():
        texts = [whisper.transcribe(mumble, thorough=False).text for mumble in mumbles]
        requests = map(Understander("lyra").understand, texts)
        return [r for r in requests if r.naming.name == "CALLED" or "time" in (r.intent or "")]

    guarded = imagined()
    monkeypatch.setattr(recogniser, "_IMAGINED", 0)
    print(guarded, imagined())
    assert len(guarded) < len(imagined())
