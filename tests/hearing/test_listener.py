import itertools

import numpy as np
import pytest

from lab.voices import STORY, frames, silence, spoken
from lyra_voice import Config
from lyra_voice.core.sound import FRAME, RATE, Frame
from lyra_voice.hearing.listener import Began, Listener, Words
from lyra_voice.hearing.recogniser import Transcript
from lyra_voice.hearing.schedule import Look, Schedule
from lyra_voice.hearing.wake import WakeWord
from lyra_voice.runtime.tools.transcribe import Transcriber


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


def test_a_question_word_alone_is_waited_for(turns):
    assert len(turns(spoken("Lyra, what?"), silence(0.3), spoken("time is it?"))) == 1


def test_a_request_that_breaks_off_is_not_finished(turns):
    (text,) = turns(spoken("Lyra, set a timer for"))
    assert "minute" not in text


def test_a_steady_noise_does_not_hold_the_turn_open(turns):
    sound = np.concatenate([spoken("What time is it?"), silence(1.2), spoken("Good morning.")])
    fan = np.convolve(np.random.default_rng(0).standard_normal(len(sound)), np.ones(8), "same")
    first, second = turns(sound + 0.008 * fan.astype(np.float32))
    assert "time" in first
    assert "morning" in second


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


def test_a_scrap_of_a_word_is_looked_at_only_if_the_reflex_ducked_for_it():
    def shortest_heard(**notes):
        word = spoken("Stop.")
        scraps = (word[:length] for length in range(FRAME, len(word), FRAME))
        return next(len(s) for s in scraps if feed(Listener(lambda _: 0.3), s, **notes))

    over_a_reply = {"echoing": True, "voice": True}
    assert shortest_heard(**over_a_reply, ducked=True) < shortest_heard(**over_a_reply)


@pytest.mark.parametrize(("gain", "echoing", "count"), [(4, True, 2), (1, True, 1), (4, False, 1)])
def test_a_nearer_voice_over_a_reply_begins_an_utterance_of_its_own(gain, echoing, count):
    sound = 0.2 * np.append(spoken(STORY)[: 2 * RATE], gain * spoken("Lyra, stop."))
    assert feed(Listener(lambda _: 0.3), sound, echoing=echoing, voice=True) == [Began()] * count


def test_a_result_for_half_a_sentence_is_only_a_partial():
    listener = eager()
    feed(listener, spoken("Set a timer for five minutes."))
    assert listener.next_job().look is Look.EARLY
    feed(listener, np.append(spoken("And thirty seconds."), silence(0.6)))
    (words,) = listener.deliver(Transcript("half", 1))
    assert not words.final
    assert len(listener.next_job().samples) > 2.5 * RATE
    (words,) = listener.deliver(Transcript("half and whole", 1))
    assert (words.text, words.final) == ("half and whole", True)
    assert (listener.early_passes.hits, listener.early_passes.misses) == (1, 1)


def test_a_recogniser_that_cannot_keep_up_builds_no_backlog():
    listener, lengths = eager(), []
    findings = feed(listener, np.tile(spoken(STORY), 8)) + listener.finish()
    while job := listener.next_job():
        lengths.append(len(job.samples) / RATE)
        findings += listener.deliver(Transcript("words", 1))
    assert len(lengths) == 3
    assert max(lengths) < 21
    assert findings.count(Began()) == sum(isinstance(f, Words) and f.final for f in findings) > 3


def eager(patience=0.2):
    return Listener(lambda _: patience, Schedule(partial_seconds=0.8, lull_seconds=0.05))


def live(listener, sound, results, pass_frames=12):
    """Returns the looks that were taken, and the words, each with its frame's number."""
    looks, found, due = [], [], None
    for number, samples in enumerate(frames(sound)):
        findings = listener.feed(Frame(samples))
        if number == due:
            findings, due = findings + listener.deliver(results(looks[-1])), None
        if due is None and (job := listener.next_job()):
            looks.append(job.look)
            due = number + pass_frames
        found += [(number, words) for words in findings if isinstance(words, Words)]
    return looks, found


QUESTION = np.append(spoken("What time is it?"), silence(3))


def test_recognition_overlaps_the_silence_that_ends_the_turn():
    def ended(listener):
        return live(listener, QUESTION, lambda _: Transcript("whole", 1))[1][-1][0]

    assert ended(eager()) <= ended(Listener(lambda _: 0.2)) - 10


@pytest.mark.parametrize(("confidence", "text"), [(0.9, "glance"), (0.5, "second look")])
def test_only_a_doubtful_result_waits_for_a_second_look(confidence, text):
    def results(look):
        return Transcript("second look" if look is Look.LAST else "glance", confidence)

    _, found = live(eager(), QUESTION, results)
    assert [words.text for _, words in found if words.final] == [text]


@pytest.mark.parametrize(
    ("confidence", "allowed", "slow"), [(0.5, True, True), (0.9, True, False), (0.5, False, False)]
)
def test_the_last_look_is_slow_only_for_doubtful_words_on_a_quick_machine(
    confidence, allowed, slow
):
    listener, jobs = Listener(lambda _: 0.9, Schedule(0, 0.05, thorough=allowed)), []
    for samples in frames(QUESTION):
        listener.feed(Frame(samples))
        if job := listener.next_job():
            jobs.append(job)
            listener.deliver(Transcript("words", confidence))
    assert [(job.look, job.thorough) for job in jobs[-2:]] == [
        (Look.EARLY, False),
        (Look.LAST, slow),
    ]


def test_a_result_that_goes_back_on_stable_words_gets_a_second_look():
    texts = iter(["the old", "The old, light", "the old light house", "a cold night"])

    def results(look):
        return Transcript("checked" if look is Look.LAST else next(texts), 0.75)

    listener = Listener(lambda heard: 0.2 if "cold" in heard.text else 1, Schedule(0.8, 0.2))
    _, found = live(listener, np.append(spoken(STORY)[: int(2.9 * RATE)], silence(3)), results)
    assert [words.stable for _, words in found[:3]] == ["", "The old,", "the old light"]
    assert found[-1][1].text == "checked"


def test_a_slow_machine_takes_fewer_partials():
    def share_of_time(pass_frames):
        sound = spoken(STORY)
        looks, _ = live(eager(1), sound, lambda _: Transcript("words", 1), pass_frames)
        return looks.count(Look.PARTIAL) * pass_frames / len(frames(sound))

    assert share_of_time(100) < 0.35


def test_sound_that_adds_no_word_does_not_hold_a_whole_request_open():
    def ended(*texts):
        passes = (Transcript(text, 1) for text in itertools.cycle(texts))
        listener = Listener(lambda _: 0.3, Schedule(partial_seconds=0.4, lull_seconds=0.3))
        _, found = live(listener, spoken(STORY)[: 3 * RATE], lambda _: next(passes), 5)
        return next((number for number, words in found if words.final), None)

    assert ended("what time is it") == ended("What time is it?", "what time is it") < 150


def test_a_turn_that_ends_amid_talk_is_not_heard_again_in_the_next():
    sound = spoken(STORY)[: 4 * RATE]
    _, found = live(eager(patience=0), sound, lambda _: Transcript("Lyra, stop.", 1), 1)
    turns = [words.samples for _, words in found if words.final]
    assert len(turns) > 2
    assert sum(map(len, turns)) <= len(sound) + len(turns) * FRAME


def test_without_its_wake_word_nothing_is_recognised():
    def heard(sound):
        listener = Listener(lambda _: 0.2, wake_word=WakeWord("alexa"))
        return live(listener, np.append(sound, silence(3)), lambda _: Transcript("words", 1))

    assert heard(spoken(STORY))[0] == []
    _, found = heard(np.append(spoken(STORY)[: 6 * RATE], spoken("Alexa, what time is it?")))
    assert found[0][1].woke
