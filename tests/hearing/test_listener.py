import numpy as np
import pytest

from lyra_voice import Config
from lyra_voice.core.sound import RATE, Frame
from lyra_voice.hearing.listener import Began, Listener, Words
from lyra_voice.hearing.recogniser import Transcript
from lyra_voice.runtime.transcribe import Transcriber
from tests.support.voices import STORY, frames, silence, spoken


@pytest.fixture(scope="module")
def turns():
    transcriber = Transcriber(Config())
    return lambda *sounds: [words.text.lower() for words in transcriber.turns(frames(*sounds))]


@pytest.mark.parametrize("gain", [0.02, 1, 4])
def test_no_first_word_is_lost_at_any_level(turns, gain):
    sound = np.clip(gain * spoken("Set a timer for nine minutes."), -1, 1)
    (text,) = turns(silence(2), sound)
    assert text.replace("9", "nine") == "set a timer for nine minutes."


def test_an_unfinished_request_is_waited_for(turns):
    (text,) = turns(spoken("Lyra, set a timer for"), silence(0.7), spoken("ten minutes."))
    assert "timer" in text
    assert "minutes" in text


def test_a_whole_request_ends_the_turn_at_the_same_pause(turns):
    first, second = turns(spoken("Lyra, what time is it?"), silence(0.7), spoken("Good morning."))
    assert "time" in first
    assert "morning" in second


def test_noise_is_not_a_command(turns):
    noise = np.random.default_rng(1).standard_normal(3 * RATE).astype(np.float32)
    knocks = noise * np.exp(-(np.arange(len(noise)) % 6000) / 300)
    assert turns(silence(1), 0.1 * noise, silence(1), 0.3 * knocks.astype(np.float32)) == []


def feed(listener, sound, **notes):
    return [found for samples in frames(sound) for found in listener.feed(Frame(samples, **notes))]


def test_speech_that_the_echo_accounts_for_begins_no_turn():
    sound = spoken("Lyra, stop.")
    assert feed(Listener(lambda _: 0.3), sound, echoing=True, voice=False) == []
    assert feed(Listener(lambda _: 0.3), sound, echoing=True, voice=True) == [Began()]


def test_a_result_for_half_a_sentence_is_only_a_partial():
    listener = Listener(lambda _: 0.3)
    feed(listener, np.append(spoken("Set a timer for five minutes."), silence(0.1)))
    assert listener.next_job().thorough
    feed(listener, np.append(spoken("And thirty seconds."), silence(0.6)))
    (words,) = listener.deliver(Transcript("half", 1))
    assert not words.final
    assert len(listener.next_job().samples) > 2.5 * RATE
    (words,) = listener.deliver(Transcript("whole", 1))
    assert (words.text, words.final) == ("whole", True)


def test_a_recogniser_that_cannot_keep_up_builds_no_backlog():
    listener, lengths = Listener(lambda _: 0.3), []
    findings = feed(listener, np.tile(spoken(STORY), 8)) + listener.finish()
    while job := listener.next_job():
        lengths.append(len(job.samples) / RATE)
        findings += listener.deliver(Transcript("words", 1))
    assert len(lengths) == 3
    assert max(lengths) < 21
    assert findings.count(Began()) == sum(isinstance(f, Words) and f.final for f in findings) > 3


def test_a_partial_that_covers_all_the_speech_needs_no_second_pass():
    sound = frames(spoken("What time is it?"), silence(1))

    def listening(count):
        listener = Listener(lambda _: 0.3)
        feed(listener, sound[:count].ravel())
        return listener

    speech_ends = len(listening(len(sound)).next_job().samples) // 160 - 20
    listener = listening(speech_ends - 2)
    assert not listener.next_job().thorough
    feed(listener, sound[speech_ends - 2 :].ravel())
    assert listener.deliver(Transcript("whole", 1)) == [Words("whole", 1, final=True)]


def test_sound_that_adds_no_word_does_not_hold_a_whole_request_open():
    listener, findings = Listener(lambda _: 0.3), []
    for samples in frames(spoken(STORY)[: 2 * RATE]):
        findings += listener.feed(Frame(samples))
        if listener.next_job():
            findings += listener.deliver(Transcript("what time is it", 1))
    assert Words("what time is it", 1, final=True) in findings
