"""How much echo is removed, as the room and the loudspeaker misbehave."""

import numpy as np
import pytest

from lab.room import Room, generated_response
from tests.audio.reflex.sounds import Loop, chimes, room, settled, silence, speech, talk, word


@pytest.mark.parametrize("delay_ms", [20, 150, 300])
def test_the_first_reply_finds_the_delay_and_never_ducks(delay_ms):
    loop = Loop(room(delay_ms=delay_ms, echo_gain_db=3))
    start = loop.play(speech(0.8))
    assert loop.reflex.delay_ms == pytest.approx(delay_ms, abs=1)
    assert loop.reflex.trust < 0.5
    rest = loop.play(speech(3, seed=1))
    assert start.ducks + rest.ducks == []
    assert rest.removed_db(after=2) > 25
    assert loop.reflex.trust > 0.5
    assert loop.reflex.erle_db > 12


@pytest.mark.parametrize("delay_ms", [0, 30])
def test_a_digital_loopback_is_cancelled(delay_ms):
    heard = Loop(Room(np.ones(1), delay_ms=delay_ms, echo_gain_db=0, noise_db=None)).play(speech(3))
    assert heard.ducks == []
    assert heard.removed_db(after=2) > 20


def test_an_echo_with_no_direct_sound_is_cancelled():
    heard = Loop(Room(generated_response(1)[40:], delay_ms=200, echo_gain_db=-15)).play(speech(4))
    assert heard.ducks == []
    assert heard.cancelled_db[-1] > 10
    assert heard.removed_db(after=3) > 25


@pytest.mark.parametrize("drift_ppm", [-100, 100])
def test_drift_is_followed_through_a_silence(drift_ppm):
    loop = settled(drift_ppm=drift_ppm)
    assert loop.play(speech(2)).cancelled_db[-1] > 17
    loop.play(silence(4))
    heard = loop.play(speech(0.3, seed=1))
    assert heard.ducks == []
    assert heard.removed_db() > 18


def test_what_soft_clipping_leaves_is_suppressed():
    heard = settled(clipping=2.5).play(speech(3))
    assert heard.ducks == []
    assert heard.removed_db(after=1) > 27


@pytest.mark.parametrize("change_db", [-8, 8])
def test_a_turn_of_the_volume_knob_is_not_a_voice(change_db):
    loop = settled()
    loop.play(silence(0.7))
    loop.room.echo_gain_db += change_db
    heard = loop.play(speech(0.8))
    assert heard.ducks == []
    assert heard.removed_db(after=0.3) > 18


@pytest.mark.parametrize("jump_ms", [-20, 110])
def test_the_path_is_found_again_after_the_delay_jumps(jump_ms):
    loop = settled()
    loop.room.delay_ms += jump_ms
    heard = loop.play(speech(1.5))
    assert len(heard.ducks) <= 1
    assert heard.removed_db(after=0.8) > 20
    loop.play(speech(2, seed=1))
    assert loop.reflex.delay_ms == pytest.approx(40 + jump_ms, abs=1)


def test_a_new_room_is_learnt():
    loop = settled()
    loop.room.move(generated_response(2))
    heard = loop.play(speech(4))
    assert len(heard.ducks) <= 1
    assert heard.cancelled_db[-1] > 10
    assert heard.removed_db(after=3) > 25


def test_a_path_that_keeps_moving_is_followed():
    loop = settled()
    here, there = generated_response(1), generated_response(2)
    for turn, voice in enumerate(np.split(speech(4), 40)):
        loop.room.move(np.cos(turn / 40) * here + np.sin(turn / 40) * there)
        loop.play(voice)
    assert loop.play(speech(0.5, seed=1)).removed_db() > 13


def test_a_small_change_during_a_long_silence_is_not_a_voice():
    loop = settled()
    loop.play(silence(40))
    loop.room.move(generated_response(1) + 0.25 * generated_response(2))
    assert loop.play(speech(1)).ducks == []


def test_unplugging_headphones_is_noticed():
    loop = Loop(room(echo_gain_db=None))
    loop.play(speech(1))
    loop.room.echo_gain_db = -6
    heard = loop.play(speech(4, seed=1))
    assert len(heard.ducks) <= 1
    assert heard.cancelled_db[-1] > 10
    assert heard.removed_db(after=3) > 25


def test_long_double_talk_leaves_the_filter_sound():
    loop = settled()
    loop.play(speech(3), talk(3, peak=0.3))
    assert loop.play(speech(1, seed=1)).removed_db() > 22


def test_chimes_neither_duck_nor_mislead():
    loop = Loop(room(drift_ppm=50, clipping=1))
    assert loop.play(chimes(3)).ducks == []
    assert Loop(room(), loop.reflex.remember()).play(speech(2)).ducks == []
    assert loop.play(speech(4)).ducks == []
    assert loop.play(chimes(2)).ducks == []
    after = loop.play(speech(1, seed=1))
    assert after.ducks == []
    assert after.removed_db() > 20


def test_clean_holds_little_of_even_the_first_reply():
    heard = Loop(room()).play(speech(1.5))
    assert heard.removed_db() > 25


def test_clean_keeps_a_word_spoken_over_the_reply():
    person = word(at=0.5, seconds=1, peak=0.1)
    clean = settled().play(speech(1), person).clean
    error = clean[51:81] - person[50:80]
    assert 10 * np.log10(np.sum(person**2) / np.sum(error**2)) > 15


def test_clean_is_the_microphone_when_nothing_was_played_lately():
    loop = Loop(room())
    loop.play(speech(0.5))
    assert loop.reflex.echoing
    loop.play(silence(0.7))
    assert not loop.reflex.echoing
    heard = loop.play(silence(1), word(at=0.2, seconds=1))
    assert np.array_equal(heard.clean[1:], heard.mic[:-1])
