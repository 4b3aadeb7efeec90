import numpy as np
import pytest

from lab.room import generated_response
from lab.voices import STORY, spoken
from lyra_voice import Config, load_config
from lyra_voice.hearing import recogniser, whisper
from lyra_voice.runtime.daemon.profiles import profiled
from lyra_voice.runtime.processes.model_workers import RecognitionOptions


@pytest.fixture(scope="module")
def glance():
    loaded, _ = RecognitionOptions.of(Config()).load()
    return lambda sound: loaded.transcribe(np.pad(sound, (4000, 0)), thorough=False).text.lower()


def test_a_short_window_is_lost_without_borrowed_silence(glance, monkeypatch):
    requests = {"Turn on the light.": "light", "What day is it?": "day", "Louder.": "louder"}

    def right():
        return sum(glance(spoken(line)).count(word) == 1 for line, word in requests.items())

    assert right() == 3
    monkeypatch.setattr(whisper, "_BORROWED_STATES", 0)
    assert right() < 3


def test_the_prompt_is_not_heard_in_a_mumble(glance, monkeypatch):
    """Scraps of a story, from the far end of a noisy hall."""
    random, mumbles = np.random.default_rng(0), []
    for number in range(10):
        scrap = spoken(STORY)[4000 * number :][:9000]
        far = np.convolve(scrap, generated_response(number, rt60=0.8))[:14_000]
        mumbles.append(far + 0.5 * far.std() * random.standard_normal(len(far), np.float32))

    def calls():
        return sum("lyra" in glance(mumble) for mumble in mumbles)

    guarded = calls()
    monkeypatch.setattr(recogniser, "_IMAGINED", 0)
    assert guarded < calls()


@pytest.mark.parametrize(("seconds", "name"), [(0.1, "laptop"), (0.4, "pi5"), (1.5, "pi4")])
def test_the_profile_follows_the_measurement_and_fills_only_what_is_left_open(seconds, name):
    settings = profiled(load_config(None, ["hearing.partial_seconds=3"]).hearing, seconds)
    assert (settings.profile, settings.partial_seconds) == (name, 3)
    assert settings.full_window is (name != "pi4")
    assert profiled(load_config(None, ["hearing.profile=Pi5"]).hearing, seconds).profile == "pi5"
