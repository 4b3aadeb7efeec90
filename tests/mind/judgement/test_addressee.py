"""Who was meant: by the name's part in the sentence, the fit to the exchange, and the voice."""

from dataclasses import replace

import numpy as np
import pytest

from lab.mind import Mind, understood
from lyra_voice.core.events import Heard, SpeechBegan
from lyra_voice.core.meaning import Naming
from lyra_voice.core.messaging.house import Yielded
from lyra_voice.core.sound import FRAME, RATE, Frame
from lyra_voice.hearing.voiceprint import voiceprint, voiceprint_of

TIMER, LIST = "Lyra, set a timer for ten minutes", "Lyra, add milk to the shopping list"
WEATHER, LIGHTS = "Lyra, will it rain today", "Lyra, turn on the hall light"


def after(opening, voice=None):
    mind = Mind()
    mind.hear(opening, voice=voice)
    mind.wait(2)
    return mind


def vowel(pitch, formant, seconds=1.5):
    harmonics = pitch * np.arange(1, 4000 // pitch)
    gains = 1 / (1 + ((harmonics - formant) / 400) ** 2)
    times = np.arange(int(seconds * RATE)) / RATE
    hiss = np.random.default_rng(0).normal(0, 1e-3, len(times))
    return np.float32(0.02 * np.sin(2 * np.pi * np.outer(times, harmonics)) @ gains + hiss)


MAN, MAN_AGAIN = voiceprint_of(vowel(110, 600)), voiceprint_of(vowel(118, 640))
CHILD = voiceprint_of(vowel(280, 1400))


@pytest.mark.parametrize(
    "words",
    [
        "you just say Lyra set a timer for ten minutes and it does it",
        'Grandad shouted, "Lyra, add whisky to the list."',
        "my sister set up Lyra at the weekend",
        "Lyra is the girl in that book isn't she",
        "Lyra switched the heating off last night",
    ],
)
def test_a_mention_starts_nothing(words):
    for mind in (Mind("open"), after(TIMER)):
        assert not mind.responds(words)
        assert "only mentioned" in mind.decisions[-1].reason


@pytest.mark.parametrize(
    "words",
    [
        "Lyra Mum says set a timer for ten minutes",
        "quiet Sam Lyra what's the date",
        "put jam Lyra on the shopping list",
        "I told you so. Lyra, what time is it?",
        "Lyra Lyra stop",
    ],
)
def test_a_call_may_stand_anywhere(words):
    assert Mind().responds(words)


@pytest.mark.parametrize(
    ("words", "fits", "does_not"),
    [
        ("and a jar of olives", LIST, TIMER),
        ("the landing as well", LIGHTS, WEATHER),
        ("and the day after that", WEATHER, LIGHTS),
    ],
)
def test_a_follow_up_must_fit_the_exchange(words, fits, does_not):
    assert after(fits).responds(words)
    assert not after(does_not).responds(words)


@pytest.mark.parametrize("words", ["give me two minutes", "did you add the salt?", "set the table"])
def test_a_request_to_a_person_is_left_alone(words):
    assert not after(TIMER).responds(words)
    assert not Mind("open").responds(words)


@pytest.mark.parametrize("words", ["I added milk to the list", "I turned the lights off"])
def test_telling_what_was_done_asks_for_nothing(words):
    assert not Mind("open").responds(words)


@pytest.mark.parametrize("address", ["Dave", "sweetheart"])
def test_an_address_to_someone_else_decides_and_is_named(address):
    assert Mind("open").responds("what's the capital of Australia")
    decision = Mind("open").hear(f"what's the capital of Australia, {address}")
    assert decision.reason == "Left alone: it was addressed to someone else."
    assert next(iter(decision.evidence)) == "it was addressed to someone else"


def test_an_unrelated_change_needs_more_than_a_question():
    asked, changed = (
        after(WEATHER).hear(text) for text in ("what's the date", "set a timer for an hour")
    )
    stakes = "a mistake would have changed something"
    assert stakes not in asked.evidence
    assert changed.evidence[stakes] < 0 < changed.addressed - 0.5


@pytest.mark.parametrize("pitch", [85, 140, 310])
def test_the_pitch_is_found(pitch):
    assert voiceprint_of(vowel(pitch, 700)).pitch == pytest.approx(pitch, rel=0.03)


def test_a_click_and_speech_over_the_reply_give_no_voiceprint():
    assert voiceprint_of(vowel(110, 600, seconds=0.1)) is None
    frames = vowel(110, 600).reshape(-1, FRAME)
    assert voiceprint([Frame(each) for each in frames]) == MAN
    assert voiceprint([Frame(each, echoing=True) for each in frames]) is None


def test_a_second_voice_needs_the_name_but_can_stop_a_reply():
    doubtful = "is the road still closed"
    assert after(WEATHER, MAN).responds("what's the tallest mountain", voice=MAN_AGAIN)
    decision = after(WEATHER, MAN).hear("what's the tallest mountain", voice=CHILD)
    assert decision.reason == "Left alone: it wasn't the voice that began the exchange."
    assert after(WEATHER, MAN).responds(f"Lyra, {doubtful}", voice=CHILD)
    mind = Mind()
    mind.hear(TIMER, voice=MAN)
    assert mind.responds("stop", voice=CHILD)


def test_a_voice_that_answers_another_is_in_a_conversation():
    def belief(second):
        mind = Mind("open")
        mind.hear("I never liked that coat", voice=MAN)
        return mind.hear("how much is a new one", voice=second).addressed

    assert belief(CHILD) < belief(MAN_AGAIN)


def test_voices_are_gone_when_the_exchange_is():
    mind = after(TIMER, MAN)
    mind.hear("go and wash your hands", voice=CHILD)
    assert (mind.state.attention.caller, mind.state.attention.overheard) == (MAN, CHILD)
    mind.wait(9)
    assert "Voiceprint" not in repr(mind.state)
    for event in (SpeechBegan(), CHILD, Yielded("hall", own_voice=False)):
        mind.on(event)
    assert "Voiceprint" not in repr(mind.state)


def test_a_grumble_shortens_the_next_reply_and_a_gloomy_errand_does_not():
    def time_after(words):
        mind = after(words)
        mind.hear("Lyra, what time is it")
        return mind.spoken[-1].text

    assert time_after("Lyra, you're so annoying") == "7:00 AM."
    assert time_after("Lyra, remind me at nine to bin the awful broken lamp") == "It's 7:00 AM."


def test_the_name_is_not_credited_for_what_was_typed_without_it():
    mind = Mind()
    mind.on(Heard(replace(understood("what time is it"), naming=Naming.CALLED), final=True))
    assert "typed" in mind.decisions[-1].reason
    assert "name was called" in Mind().hear("Lyra, what time is it").reason
