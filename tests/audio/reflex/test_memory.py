"""The echo path, from one run to the next."""

import pytest

from lyra_voice.audio.reflex import Reflex
from tests.audio.reflex.sounds import Loop, room, settled, speech, word


@pytest.fixture(scope="module")
def memory():
    return settled().reflex.remember()


def test_a_remembered_room_is_cancelled_within_a_second_at_any_delay_and_volume(memory):
    loop = Loop(room(delay_ms=87.3, echo_gain_db=-2), memory)
    heard = loop.play(speech(1))
    assert heard.ducks == []
    assert heard.removed_db(after=0.6) > 20
    assert loop.play(speech(1, seed=1), word(0.3, 1, peak=0.15)).ducks


def test_another_rooms_path_causes_no_duck(memory):
    assert Loop(room(seed=2, delay_ms=120), memory).play(speech(3)).ducks == []


def test_a_run_that_learns_nothing_keeps_the_memory(memory):
    loop = Loop(room(echo_gain_db=None), memory)
    loop.play(speech(1))
    assert loop.reflex.remember() == memory


def test_damaged_memory_is_ignored(memory):
    flipped = memory[:999] + bytes([memory[999] ^ 1]) + memory[1000:]
    other_version = memory.replace(b"path 1", b"path 2")
    for damaged in (b"", b"junk", memory[:-1], memory + b"\0", flipped, other_version):
        assert Reflex(damaged).remember() == b""
