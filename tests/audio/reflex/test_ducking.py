"""When the gain falls, and when it comes back."""

import numpy as np
import pytest

from lab.device_faults import Faults, knock
from lyra_voice.audio.reflex import DUCKED_GAIN, Reflex
from lyra_voice.core.sound import FRAME
from tests.audio.reflex.sounds import Loop, noise, room, settled, silence, speech, talk, word


@pytest.mark.parametrize(("peak", "within"), [(0.3, 0.05), (0.1, 0.08)])
def test_a_word_ducks_the_voice_at_once_and_briefly(peak, within):
    heard = settled(drift_ppm=60, clipping=1).play(speech(2), word(0.5, 2, peak))
    [duck] = heard.ducks
    assert 0.5 < duck <= 0.5 + within
    assert heard.gain[58:90] == pytest.approx(DUCKED_GAIN)
    assert set(heard.gain[150:]) == {1.0}
    assert heard.voice[58:70].all() and not heard.voice[:50].any()


@pytest.mark.parametrize(
    "faults",
    [Faults(strain=4), Faults(limiter=0.8), Faults(gain_control=-0.5), Faults(sway=0.5, travel=5)],
    ids=["distortion", "limiter", "gain control", "movement"],
)
def test_a_real_devices_faults_are_no_voice_and_hide_none(faults):
    loop = Loop(room(faults=faults))
    assert loop.play(speech(6)).ducks == []
    [duck] = loop.play(speech(1, seed=1), word(0.3, 1, peak=0.3)).ducks
    assert 0.3 < duck <= 0.4


def test_few_knocks_duck():
    random = np.random.default_rng(0)
    knocks = np.concatenate([0.03 * knock(random) for _ in range(30)]).reshape(-1, FRAME)
    assert len(settled().play(speech(15), knocks).ducks) <= 2


def test_a_suspicion_only_dips_the_voice():
    def lowest_gain_and_highest_odds(threshold):
        loop = Loop(room(), threshold=threshold)
        heard = loop.play(speech(3), word(2.3, 3, peak=0.1))
        return heard.gain.min(), heard.odds.max()

    _, odds = lowest_gain_and_highest_odds(np.inf)
    assert 10 ** (-3 / 20) < lowest_gain_and_highest_odds(odds + 1)[0] < 1


@pytest.mark.parametrize(("noise_db", "peak"), [(None, 0.03), (-65, 0.2)])
def test_on_headphones_the_first_reply_can_be_cut_at_half_a_second(noise_db, peak):
    loop = Loop(room(echo_gain_db=None, noise_db=noise_db))
    [duck] = loop.play(speech(2), word(0.5, 2, peak)).ducks
    assert 0.5 < duck <= 0.56
    loop.play(speech(2, seed=1))
    assert loop.reflex.trust > 0.5


@pytest.mark.parametrize("echo_gain_db", [-18, -30])
def test_a_faint_echo_is_not_taken_for_none(echo_gain_db):
    [duck] = Loop(room(echo_gain_db=echo_gain_db)).play(speech(2.5), word(1.0, 2.5, 0.1)).ducks
    assert 1.0 < duck < 1.1


def test_someone_still_talking_as_a_reply_starts_is_ducked_for():
    loop = settled()
    person = talk(3, peak=0.2)
    assert loop.play(silence(2), person[:200]).gain[-1] == 1
    assert loop.play(speech(1), person[200:]).ducks[0] < 0.1


def test_a_fan_becomes_background():
    heard = Loop(room()).play(silence(5), noise(5, -35))
    assert len(heard.ducks) <= 1
    assert not heard.voice[250:].any()


def test_talk_that_goes_on_gets_the_volume_back():
    loop = Loop(room(echo_gain_db=None))
    loop.play(speech(1))
    heard = loop.play(speech(5), talk(5, peak=0.1))
    assert np.count_nonzero(heard.gain < 1) <= 130


@pytest.mark.parametrize("wary", [False, True])
def test_when_wary_only_a_voice_above_the_television_ducks(wary):
    loop = Loop(room(echo_gain_db=None))
    television = np.concatenate((talk(1.5, peak=0.05), silence(1.5)))
    loop.play(speech(1))
    loop.play(speech(3), television)
    loop.reflex.ports["wary"] = wary
    assert bool(loop.play(speech(3), television).ducks) != wary
    [duck] = loop.play(speech(1), television[:100] * wary + word(0.5, 1, peak=0.2)).ducks
    assert 0.5 < duck < 0.6


def test_a_bang_startles_once_and_a_word_does_not():
    loop = Loop(room())
    assert not loop.play(silence(1.5), word(0.5, 1.5, peak=0.4)).startled.any()
    bang = noise(1, -6) * np.exp(-np.arange(100) / 4, dtype=np.float32)[:, None]
    heard = loop.play(silence(1), bang)
    assert np.flatnonzero(heard.startled).tolist() == [0]
    assert heard.ducks == [0.01]
    assert np.count_nonzero(heard.gain < 1) < 20, "no voice follows, so the duck is soon over"


def test_an_echo_that_clips_the_microphone_is_not_a_voice():
    assert settled(echo_gain_db=9).play(speech(3)).ducks == []


def test_the_same_input_gives_the_same_bits():
    first, second = (
        Loop(room(drift_ppm=80, clipping=1)).play(speech(2.5), word(2, 2.5)) for _ in range(2)
    )
    assert first.ducks
    assert first.gain.tobytes() == second.gain.tobytes()
    assert first.clean.tobytes() == second.clean.tobytes()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e30, 1.0, 1e-30])
def test_senseless_samples_do_no_lasting_harm(value):
    reflex = Reflex()
    senseless = np.full_like(silence(0.4), value)
    for frame in np.concatenate((senseless, speech(0.4))):
        assert DUCKED_GAIN <= reflex.react(frame, frame) <= 1
    assert reflex.clean.dtype == np.float32
    assert np.isfinite([*reflex.clean, reflex.ports["odds"], reflex.trust, reflex.erle_db]).all()
