"""Cutting in over a loudspeaker, with the whole daemon in a generated room."""

import contextlib

import numpy as np
import pytest

from lab.room import Room, generated_response
from lab.session import active_rms, framed
from lab.voices import STORY, spoken
from lyra_voice.adapters.store.database import Database
from lyra_voice.audio.reflex import Reflex
from lyra_voice.runtime.daemon.loop import ECHO_MEMORY
from tests.support.daemon import SteppedSession

TEMPTING = "Lyra, stop. What time is it? Lyra, set a timer for five minutes. Stop."


def kitchen(**options):
    settings = {"delay_ms": 70, "drift_ppm": 60, "clipping": 1.0, "echo_gain_db": -8} | options
    return Room(generated_response(3), **settings)


@pytest.fixture(scope="module")
def session():
    with SteppedSession(kitchen()) as session:
        session.wait(1)
        yield session


def cut_in(session, text, sound, after=2.0):
    """The reply's closure, and when it was asked for."""
    session.wait(14)  # until it is neither attentive nor wary
    began = session.seconds
    session.say(text)
    assert session.wait_until("say", since=began - 1)  # the daemon's clock may be frames behind
    session.wait(after)
    session.person(sound * np.float32(0.08 / active_rms(sound)))
    closure = session.wait_until("closure", since=began)
    session.wait(1)
    return closure, began


def test_its_own_echo_is_no_turn_even_in_the_first_reply(session):
    session.say(TEMPTING)
    assert session.wait_until("closure")["status"] == "COMPLETED"
    session.wait(3)
    assert session.since(0, "heard") == []


def test_an_echo_too_late_to_cancel_is_no_turn_either():
    with SteppedSession(kitchen(delay_ms=750), ["--set=attention.mode=open"]) as session:
        session.wait(1)
        session.say(TEMPTING)
        assert session.wait_until("closure")["status"] == "COMPLETED"
        session.wait(5)
        assert [d for d in session.since(0, "decision") if d["action"] != "WAIT"] == []


def test_stop_ends_the_reply_for_good(session):
    closure, began = cut_in(session, STORY, spoken("Stop it."))
    assert closure["status"] == "TRUNCATED"
    assert session.since(began, "duck")
    session.wait(3)
    assert not np.any(session.played[round(closure["t"] * 100) + 2 :])


def test_a_new_request_is_answered_with_its_first_word_intact(session):
    closure, began = cut_in(session, STORY, spoken("What time is it?"))
    assert closure["status"] == "TRUNCATED"
    assert session.since(began, "heard")[-1]["text"].startswith("What time")
    assert ":" in session.wait_until("say", since=closure["t"])["text"]


@pytest.mark.parametrize("kind", ["backchannel", "door"])
def test_the_voice_comes_back(session, kind):
    bang = np.random.default_rng(2).standard_normal(3200) * np.exp(-np.arange(3200) / 500)
    sound = spoken("Oh, I see.") if kind == "backchannel" else bang.astype(np.float32)
    closure, began = cut_in(session, STORY, sound)
    assert (closure["status"], closure["played"]) == ("COMPLETED", STORY)
    assert len(session.since(began, "resume")) == len(session.since(began, "duck")) > 0


def test_a_person_who_says_one_of_its_words_is_heard(session):
    question = "Did you say fifteen or fifty? I could not tell which of them it was."
    _, began = cut_in(session, question, spoken("Fifteen."), after=1.3)
    assert session.since(began, "heard")[-1]["text"].strip(".").lower() in ("fifteen", "15")


def test_a_television_does_not_end_the_reply_and_the_name_does(session):
    news = spoken("The markets closed a little lower, as traders waited for the latest figures.")
    session.background = iter(framed(np.tile(news * np.float32(0.02 / active_rms(news)), 30)))
    session.wait(6)
    began = session.seconds
    session.say(STORY)
    session.wait(6)
    said, ended = (session.since(began - 1, kind) for kind in ("say", "closure"))
    assert said and not ended and session.status()["reflex"]["wary"]
    stop = spoken("Lyra, stop.")
    session.person(stop * np.float32(0.08 / active_rms(stop)))
    closure = session.wait_until("closure", since=began)
    session.background = iter(())
    assert closure["status"] == "TRUNCATED"


def test_the_echo_path_is_kept_for_the_next_run(tmp_path):
    with SteppedSession(kitchen(), ["--state-dir", tmp_path]) as session:
        session.folder = tmp_path
        session.wait(1)
        session.say(TEMPTING)
        session.wait_until("closure", since=0)
        session.wait(3)
    with contextlib.closing(Database(tmp_path)) as database:
        kept = database.recall(ECHO_MEMORY)
    assert kept and Reflex(kept).remember() == kept
