"""`lyra echo`."""

import json

import numpy as np
import pytest
import soundfile
import soxr

from lab.processes import lyra, refusal
from lyra_voice.core.sound import RATE, level_db
from tests.audio.reflex.sounds import room, speech, word


@pytest.fixture
def recordings(tmp_path):
    """The loopback is shorter than the microphone's file, and at another rate."""
    played, person, kitchen = speech(5), word(3.5, 5, peak=0.3), room()
    played[450:] = 0
    mic = np.concatenate([kitchen.hear(*frames) for frames in zip(played, person, strict=True)])
    soundfile.write(tmp_path / "mic.flac", mic, RATE)
    soundfile.write(tmp_path / "played.wav", soxr.resample(played[:450].ravel(), RATE, 48e3), 48000)
    return tmp_path / "mic.flac", tmp_path / "played.wav", person.ravel()


def test_it_gives_the_ducks_and_the_person_alone(recordings, tmp_path):
    mic, played, person = recordings
    result = lyra("echo", mic, played, "--json", "--clean", tmp_path / "clean.wav", check=True)
    [duck] = json.loads(result.stdout)["ducks"]
    assert 3.5 < duck < 3.6
    clean, rate = soundfile.read(tmp_path / "clean.wav", dtype="float32")
    assert (len(clean), rate) == (len(person), RATE)
    assert level_db((clean - person)[3 * RATE :]) < level_db(person[3 * RATE :]) - 10


def test_a_recording_is_not_overwritten(recordings):
    mic, played, _ = recordings
    before = mic.read_bytes()
    assert "overwrite" in refusal(lyra("echo", mic, played, "--clean", mic))
    assert mic.read_bytes() == before
