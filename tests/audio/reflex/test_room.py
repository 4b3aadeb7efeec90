"""The simulated room does what it is told, or nothing measured in it means anything."""

import numpy as np
import pytest

from lab.room import Room, generated_response
from lyra_voice.core.sound import RATE
from tests.audio.reflex.sounds import noise


def recorded(room, frames):
    return np.concatenate([room.hear(frame) for frame in frames])


def test_the_echo_is_the_delayed_convolution():
    played, response = noise(1, -26), generated_response(3)
    mic = recorded(Room(response, delay_ms=25, noise_db=None), played)
    expected = np.convolve(np.pad(played.ravel(), (400, 0)), response)[: len(mic)]
    assert np.corrcoef(mic, expected)[0, 1] > 0.99999


@pytest.mark.parametrize("drift_ppm", [-100, 100])
def test_drift_moves_the_echo(drift_ppm):
    played = noise(5, -26)
    mic = recorded(Room(np.ones(1), delay_ms=25, drift_ppm=drift_ppm), played)
    match = np.correlate(played.ravel()[-1600:], mic[-800:])
    assert 800 - match.argmax() == 400 + round(5 * RATE * drift_ppm * 1e-6)
