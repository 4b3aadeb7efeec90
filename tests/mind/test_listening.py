from datetime import UTC, datetime

import pytest

from lyra_voice import load_config
from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Sound
from lyra_voice.core.events import Heard, Tick
from lyra_voice.mind.state import State
from lyra_voice.mind.step import step
from tests.support.understanding import understander

TIME = "Lyra, what time is it?"


def test_a_timed_mute_is_announced_at_both_ends(talk):
    events = talk((0, "Lyra, stop listening for ten minutes"), (300, TIME), (660, TIME))
    assert events.said == [
        "I've stopped listening for 10 minutes.",
        "I'm listening again.",
        "It's 9:11 AM.",
    ]
    assert len(events.of("heard")) == 2


@pytest.mark.parametrize(
    ("start", "until", "said", "hours"),
    [
        ("2027-03-01T09:00:00", "until ten", "10:00 AM today", 1),
        ("2027-03-01T09:00:00", "until ten tomorrow", "10:00 AM tomorrow", 25),
        ("2027-03-01T22:00:00", "until tomorrow morning", "7:00 AM tomorrow", 9),
        ("2027-03-01T09:00:00", "until this evening", "6:00 PM today", 9),
        ("2027-03-01T09:00:00", "until Wednesday", "7:00 AM on Wednesday", 46),
        ("2027-03-01T09:00:00", "for the rest of the day", "7:00 AM tomorrow", 22),
        ("2027-03-01T09:00:00", "until this afternoon", "12:00 PM today", 3),
        ("2027-03-01T13:00:00", "this afternoon", "6:00 PM today", 5),
        ("2027-03-01T20:00:00", "tonight", "7:00 AM tomorrow", 11),
        ("2027-03-02T01:00:00", "tonight", "7:00 AM today", 6),
        ("2027-03-06T09:00:00", "this weekend", "7:00 AM on Monday", 46),
        ("2027-03-27T23:00:00", "until ten", "10:00 AM tomorrow", 10),  # summer time begins
    ],
)
def test_a_mute_ends_on_the_day_and_by_the_clock(talk, start, until, said, hours):
    events = talk((0, f"Lyra, stop listening {until}"), start=start, until=hours * 3600 + 9)
    assert events.said[0] == f"I've stopped listening until {said}."
    assert events.of("say")[1]["t"] == pytest.approx(hours * 3600, abs=2)


def test_a_mute_until_a_time_that_has_passed_is_refused(talk):
    events = talk((0, "Lyra, stop listening until 8 this morning"), (9, TIME))
    assert events.said == ["That time has passed.", "It's 9:00 AM."]


@pytest.mark.parametrize("wish", ["stop listening", "do not disturb"])
@pytest.mark.parametrize("when", ["on Friday", "this afternoon", "at 3 pm", "every night"])
def test_a_pause_that_would_begin_later_is_refused(talk, wish, when):
    events = talk((0, f"Lyra, {wish} {when}"), (9, TIME))
    assert events.said[0].startswith("I can only start that now")
    assert events.said[1] == "It's 9:00 AM."


@pytest.mark.parametrize("wish", ["stop listening", "be quiet"])
def test_the_time_until_a_pause_is_not_taken_for_its_length(talk, wish):
    assert talk((0, f"Lyra, {wish} in ten minutes")).said[0].startswith("I can only start that now")


def test_a_restart_does_not_open_the_microphone(talk):
    talk((0, "Lyra, stop listening"), until=10)
    assert talk((0, TIME), start="2027-03-05T09:00:00").said == []


def test_a_timer_rings_through_a_mute(talk):
    events = talk((0, "Lyra, set a timer for a minute"), (9, "Lyra, stop listening"), until=70)
    assert "done" in events.said[-1]


def test_slow_work_gets_one_quiet_cue():
    wall, config = datetime(2027, 3, 1, 9, tzinfo=UTC), load_config(None, ["weather.place=Leeds"])
    question = understander().understand("Lyra, what's the weather?")
    state, _ = step(State(config, Moment(0, wall)), Heard(question, final=True))
    cues = []
    for seconds in (0.5, 1.1, 1.5, 3):
        state, commands = step(state, Tick(Moment(seconds, wall)))
        cues += [seconds for command in commands if isinstance(command, Sound)]
    assert cues == [1.1]
