"""Being called, muted and woken, through the audio path."""

import numpy as np
import pytest

from lab.processes import lyra, refusal
from lab.voices import STORY, silence, spoken
from lyra_voice import ConfigError, load_config
from tests.support.daemon import SteppedSession


@pytest.fixture(scope="module")
def running():
    with SteppedSession() as session:
        yield session


@pytest.fixture
def session(running):
    running.wait(15)
    return running


def answers(session, *sounds):
    began = session.seconds
    session.person(np.concatenate(sounds))
    session.wait(2)
    while session.wait_until("closure", 8):
        session.wait(0.1)
    return [event["text"] for event in session.since(began, "say")]


def command(session, *words):
    assert lyra(*words, "--state-dir", session.folder).returncode == 0


def test_the_name_alone_gets_a_chime_and_then_attention(session):
    assert answers(session, spoken("What day is it?")) == []
    session.wait(15)
    session.person(spoken("Lyra?"))
    before = len(session.played)
    session.wait_until("closure")
    assert np.abs(session.played[before:]).max() > 0.05
    session.wait(4)
    (answer,) = answers(session, spoken("What day is it?"))
    assert "day," in answer


def test_a_button_does_the_same(session):
    command(session, "listen")
    session.wait(5)
    assert len(answers(session, spoken("What day is it?"))) == 1


def test_a_muted_lyra_hears_nothing_and_still_rings(session):
    session.person(spoken("Lyra, set a timer for twenty seconds."))
    session.wait_until("closure")
    command(session, "mute", "--for", "40s")
    assert "40 seconds" in session.wait_until("closure")["played"]
    muted = session.seconds
    session.person(spoken("Lyra, what time is it?"))
    assert session.status()["audio"]["level_db"] < -100
    assert session.wait_until("ring", 30)
    session.person(spoken("Lyra, stop."))
    assert session.since(muted, "heard") == session.since(muted, "duck") == []
    session.wait(30)
    assert session.status()["doing"] == "ringing"
    command(session, "listen")
    assert len(answers(session, silence(1), spoken("What day is it?"))) == 1
    assert "1 second to 30 days" in refusal(
        lyra("mute", "--for", "0", "--state-dir", session.folder)
    )
    assert "--for soon" in refusal(lyra("mute", "--for", "soon"))


@pytest.mark.parametrize("pause", [0.1, 0.9])
def test_a_request_that_goes_on_after_a_moment_ends_as_one_timer(session, pause):
    first, rest = spoken("Lyra, set a timer for five minutes"), spoken("and thirty seconds.")
    assert "5 minutes and 30 seconds" in answers(session, first, silence(pause), rest)[-1]
    (timer,) = session.status()["timers"]
    assert 300 < timer["seconds_left"] < 330
    answers(session, spoken("Lyra, cancel the timer."))


def test_in_wakeword_mode_only_the_word_and_a_follow_up_are_transcribed():
    with SteppedSession(
        options=["--set=attention.mode=wakeword", "--set=attention.name=alexa"]
    ) as session:
        assert answers(session, spoken(STORY), spoken("What time is it?")) == []
        assert session.since(0, "heard") == []
        session.person(spoken("Alexa, what time is it?"))
        assert ":" in session.wait_until("closure", 30)["played"]
        session.wait(1)
        assert len(answers(session, spoken("What day is it?"))) == 1


def test_wakeword_mode_needs_a_name_that_has_a_model():
    with pytest.raises(ConfigError, match="hey_jarvis"):
        load_config(None, ["attention.mode=wakeword"])
    for name in ("hey_jarvis", "Hey Jarvis", "jarvis"):
        attention = load_config(
            None, ["attention.mode=wakeword", f"attention.name={name}"]
        ).attention
        assert (attention.name, attention.wake_model) == ("jarvis", "hey_jarvis")
