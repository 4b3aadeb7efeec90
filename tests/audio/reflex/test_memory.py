"""The echo path, from one run to the next."""

import pytest

from lyra_voice.audio.reflex import Reflex
from tests.audio.reflex.sounds import Loop, room, settled, speech


@pytest.fixture(scope="module")
def memory():
    return settled().reflex.remember()


def test_a_late_echo_is_learnt_sooner_when_it_is_remembered():
    memory = settled(delay_ms=280).reflex.remember()
    cold, warm = (Loop(room(delay_ms=284.3), kept).play(speech(1.5)) for kept in (None, memory))
    assert warm.ducks == []
    assert warm.removed_db() > cold.removed_db() + 2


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
