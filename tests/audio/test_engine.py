import contextlib
import ctypes
import os
import sys
from pathlib import Path

import numpy as np
import pytest
import soxr

from lab.voices import frames, silence, spoken
from lyra_voice.audio.engine import Engine
from lyra_voice.audio.link import Link
from lyra_voice.audio.mixer import Mixer
from lyra_voice.audio.native import Part
from lyra_voice.audio.reflex import Reflex
from lyra_voice.audio.resample import resampler
from lyra_voice.core.sound import FRAME, RATE, level_db, to_pcm


def steady(count, level=0.5):
    return np.full(count, level, np.float32)


class PlayedRing(Part):
    def __init__(self):
        super().__init__("played_ring")

    def put(self, frame, now):
        self.method("put", frame, ctypes.c_double(now))()

    def take(self, now):
        self.method("take", frame := steady(2 * FRAME), ctypes.c_double(now))()
        return frame


def sine(hertz, rate):
    return np.sin(2 * np.pi * hertz * np.arange(rate) / rate).astype(np.float32)


@pytest.mark.parametrize(("rate", "channels"), [(16_000, 1), (44_100, 2), (48_000, 4)])
def test_a_voice_lowers_the_block_in_which_it_is_noticed(rate, channels):
    link, block = Link.create(), rate // 100
    engine = Engine(link, os.pipe()[1], Reflex(), rate, rate)
    link.put_speech(0.5 * np.tile(sine(400, rate), 3))
    person = soxr.resample(np.append(silence(1), spoken("Wait a moment.")), RATE, rate)
    output = np.zeros((block, channels), np.float32)
    for index, heard in enumerate(person[: 150 * block].reshape(-1, block, 1)):
        engine.exchange(np.repeat(heard, channels, axis=1), output)
        (frame,) = link.take_frames()
        level = np.abs(output[block // 2 :]).max(axis=0)
        assert frame.ducked or level.min() > 0.37
        if frame.ducked:
            assert level == pytest.approx([0.15] * channels, abs=0.002)
            assert 100 <= index <= 110
            return
    pytest.fail("it never ducked")


def test_ducking_rising_and_cancelling_make_no_click():
    link = Link.create()
    mixer = Mixer(link, FRAME)
    link.put_speech(steady(RATE))
    blocks = [mixer.next_block(gain).copy() for gain in [1, 0.3, 0.3, *[1] * 20]]
    assert blocks[-1] == pytest.approx(0.5)
    link.discard_speech()
    blocks += [mixer.next_block(1).copy() for _ in range(2)]
    assert not blocks[-1].any()
    assert np.abs(np.diff(np.concatenate(blocks))).max() < 0.01


def test_nothing_discarded_is_played_after_the_fade_and_nothing_new_is_lost():
    link = Link.create()
    mixer = Mixer(link, FRAME)
    link.put_speech(steady(RATE))
    link.discard_speech()
    link.put_speech(steady(FRAME, -0.25))
    mixer.next_block(1)
    assert mixer.next_block(1) == pytest.approx(-0.25)
    assert not mixer.next_block(1).any()


def test_speech_longer_than_the_ring_comes_through_whole():
    link, speech = Link.create(), np.random.default_rng(0).random(441 * 1500, np.float32)
    mixer, blocks = Mixer(link, 441), []
    for _ in range(1500):
        link.put_speech(speech[link.speech_written :])
        blocks.append(mixer.next_block(1).copy())
    assert np.array_equal(np.concatenate(blocks), speech)


def test_a_reader_that_fell_behind_gets_the_newest_frames_in_order():
    link = Link.create()
    engine = Engine(link, os.pipe()[1], Reflex(), RATE, RATE)
    for number in range(4000):
        engine.react(steady((FRAME, 1), (number + 1) / 4096))  # it is passed on a frame late
        engine.pass_on()
    assert [4096 * frame.samples[0] for frame in link.take_frames()] == list(range(1100, 4000))


def test_a_block_of_the_wrong_length_is_refused():
    engine = Engine(Link.create(), os.pipe()[1], Reflex(), 48_000, 48_000)
    with pytest.raises(ValueError, match="too small"):
        engine.play(steady((FRAME, 2)))


@pytest.mark.parametrize("rate", [32_000, 44_100, 48_000])
def test_resampling_keeps_speech_and_stops_aliases(rate):
    def level(hertz):
        part, resampled = resampler(rate // 100), steady((100, FRAME))
        for block, frame in zip(sine(hertz, rate).reshape(100, -1), resampled, strict=True):
            part.method("run", block, 1, frame)()
        spectrum = np.abs(np.fft.rfft(resampled[50:].ravel()))
        assert hertz > RATE / 2 or np.sort(spectrum)[-2] < spectrum[hertz // 2] / 1000
        return level_db(resampled[2:].ravel()) + 3.01

    assert abs(level(1000)) < 0.05
    assert abs(level(5500)) < 0.1
    assert level(9000) < -60


def test_jitter_between_two_streams_leaves_the_reference_continuous():
    ring, taken = PlayedRing(), []
    for burst in range(200):  # playback comes three blocks at a time
        for number in range(3):
            ring.put(steady(2 * FRAME, 3 * burst + number), 0.03 * burst)
        taken += [ring.take(0.03 * burst + 0.01 * number)[0] for number in range(3)]
    assert taken == list(range(600))


def test_a_reference_that_falls_behind_catches_up():
    ring = PlayedRing()
    for number in range(400):
        ring.put(steady(2 * FRAME, number), number / 100)
        if not 100 <= number < 130:  # capture loses 300 ms
            newest = ring.take(number / 100)[0]
    assert newest >= 397


@pytest.mark.parametrize(("hiss_db", "lost_frames"), [(None, 30), (-84, 0)])
def test_a_speaker_that_sleeps_on_digital_silence_is_kept_awake(hiss_db, lost_frames):
    link, output = Link.create(), np.zeros((FRAME, 1), np.float32)
    engine = Engine(link, os.pipe()[1], Reflex(), RATE, RATE, hiss_db)
    silent_for = waking_for = lost = 0
    for number in range(300):
        if number == 200:
            link.put_speech(0.5 * sine(400, RATE))
        engine.exchange(np.zeros_like(output), output)
        waking_for = 30 if silent_for > 100 else max(waking_for - 1, 0)
        silent_for = 0 if any(to_pcm(output)) else silent_for + 1
        lost += bool(waking_for) and number >= 200
    assert lost == lost_frames


def test_dozing_loses_no_sample_and_ends_with_the_first_sound():
    link, (bell, push) = Link.create(), os.pipe()
    os.set_blocking(bell, False)
    engine, output = Engine(link, push, Reflex(), RATE, RATE), np.zeros((FRAME, 1), np.float32)
    link.at_rest = True
    heard = frames(silence(5), spoken("Wait a moment."))[:520]
    heard = heard + 0.001 * np.random.default_rng(0).standard_normal(heard.shape, np.float32)
    rings, taken = [], []
    for number, samples in enumerate(heard):
        engine.exchange(samples[:, None], output)
        with contextlib.suppress(BlockingIOError):
            os.read(bell, 1)
            rings.append(number)
            taken += link.take_frames()
    assert len([number for number in rings if 300 <= number < 500]) == 20
    assert rings[-17:] == list(range(503, 520))
    assert np.array_equal([frame.samples for frame in taken[1:]], heard[:-1])
    assert any(frame.voice for frame in taken[500:510])


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it is an unnamed file")
def test_what_is_heard_stays_off_the_disk_on_a_python_without_memfd(monkeypatch):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    link = Link.create()
    assert str(Path(f"/proc/self/fd/{link.descriptor}").readlink()).startswith("/memfd:")
