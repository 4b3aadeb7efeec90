"""When the gain falls, and when it comes back."""

import numpy as np
import pytest

from lyra_voice.audio.reflex import DUCKED_GAIN, Reflex
from tests.audio.reflex.sounds import Loop, noise, room, settled, silence, speech, word


@pytest.mark.parametrize(("peak", "within"), [(0.3, 0.03), (0.1, 0.05), (0.05, 0.08)])
def test_a_word_ducks_the_voice_at_once_and_briefly(peak, within):
    heard = settled(drift_ppm=60, clipping=1).play(speech(1.5), word(0.5, 1.5, peak))
    [duck] = heard.ducks
    assert 0.5 < duck <= 0.5 + within
    assert set(heard.gain[58:100]) == {DUCKED_GAIN}
    assert set(heard.gain[115:]) == {1.0}
    assert heard.voice[55:75].all() and not heard.voice[:50].any()


def test_a_buzz_far_below_the_echo_may_duck_but_is_no_voice():
    loop, reply = settled(noise_db=-80), speech(1.5)
    hear = loop.room.hear

    def buzzing(played, _person):
        mic = hear(played)
        return mic + 0.06 * mic * np.resize([1, 1, -1, -1], len(mic)).astype(np.float32)

    loop.room.hear = buzzing
    heard = loop.play(reply)
    assert heard.ducks
    assert not heard.voice.any()


@pytest.mark.parametrize(("noise_db", "peak"), [(None, 0.03), (-65, 0.2)])
def test_on_headphones_the_first_reply_can_be_cut_at_half_a_second(noise_db, peak):
    loop = Loop(room(echo_gain_db=None, noise_db=noise_db))
    [duck] = loop.play(speech(2), word(0.5, 2, peak)).ducks
    assert 0.5 < duck <= 0.53
    assert loop.reflex.trust > 0.5


@pytest.mark.parametrize("echo_gain_db", [-18, -30])
def test_a_faint_echo_is_not_taken_for_none(echo_gain_db):
    [duck] = Loop(room(echo_gain_db=echo_gain_db)).play(speech(2.5), word(1.0, 2.5, 0.1)).ducks
    assert 1.0 < duck < 1.1


def test_someone_still_talking_as_a_reply_starts_is_ducked_for():
    loop = settled()
    talk = speech(3, seed=5, pitch=120, peak=0.2)
    assert loop.play(silence(2), talk[:200]).gain[-1] == 1
    assert loop.play(speech(1), talk[200:]).ducks[0] < 0.1


def test_a_fan_ducks_once_and_becomes_background():
    heard = Loop(room()).play(silence(5), noise(5, -35))
    assert len(heard.ducks) == 1
    assert np.count_nonzero(heard.gain < 1) == 120
    assert not heard.voice[250:].any()


def test_talk_that_goes_on_gets_the_volume_back():
    loop = Loop(room(echo_gain_db=None))
    loop.play(speech(1))
    heard = loop.play(speech(5), speech(5, seed=5, pitch=120, peak=0.1))
    assert np.count_nonzero(heard.gain < 1) <= 130


@pytest.mark.parametrize("wary", [False, True])
def test_when_wary_only_a_voice_above_the_television_ducks(wary):
    loop = Loop(room(echo_gain_db=None))
    television = np.concatenate((speech(1.5, seed=5, pitch=120, peak=0.05), silence(1.5)))
    loop.play(speech(1))
    loop.play(speech(3), television)
    loop.reflex.wary = wary
    assert bool(loop.play(speech(3), television).ducks) != wary
    [duck] = loop.play(speech(1), television[:100] * wary + word(0.5, 1, peak=0.2)).ducks
    assert 0.5 < duck < 0.56


def test_a_bang_startles_once_and_a_word_does_not():
    loop = Loop(room())
    assert not loop.play(silence(1.5), word(0.5, 1.5, peak=0.4)).startled.any()
    bang = noise(1, -6) * np.exp(-np.arange(100) / 4, dtype=np.float32)[:, None]
    heard = loop.play(silence(1), bang)
    assert np.flatnonzero(heard.startled).tolist() == [0]
    assert 30 <= np.count_nonzero(heard.gain < 1) < 70


def test_a_rattling_loudspeaker_makes_the_reflex_cautious():
    loop = settled()
    voice = speech(8)
    rattle = noise(8, -50) * (np.arange(800) % 80 == 40)[:, None]
    ducks = loop.play(voice, rattle).ducks
    assert 0 < len(ducks) <= 6
    assert loop.play(speech(1), word(0.5, 1, peak=0.3)).ducks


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
        assert reflex.react(frame, frame) in (1.0, DUCKED_GAIN)
        reflex.adapt()
    assert reflex.clean.dtype == np.float32
    assert np.isfinite([*reflex.clean, reflex.trust, reflex.erle_db]).all()
