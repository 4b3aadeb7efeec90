import pytest

from lab.mind import Mind, understood
from lyra_voice.core import events
from lyra_voice.hearing.recogniser import RunnerUp, Transcript
from lyra_voice.runtime.recognition.runners_up import most_sensible, with_rival


@pytest.mark.parametrize(
    ("best", "other", "odds", "wins"),
    [
        ("Lyra, said a timer.", "Lyra, set a timer.", 0.3, True),
        ("Lyra, said a timer.", "Lyra, set a timer.", 0.001, False),
        ("Lyra, what day is it?", "Lyra, what time is it?", 0.9, False),
        ("Lyra, set a timer for", "Lyra, set a timer for an hour.", 0.9, False),
        ("Laura, what thyme is it?", "Lyra, what time is it?", 0.9, False),
        ("Yeast.", "Yes.", 0.9, False),
    ],
)
def test_a_runner_up_wins_only_if_it_is_close_and_alone_makes_sense(best, other, odds, wins):
    heard = Transcript(best, 0.8, (RunnerUp(other, odds),))
    assert most_sensible(heard, understood).text == (other if wins else best)


def say(mind, text, other="", odds=0.5):
    request = with_rival(understood(text), (RunnerUp(other, odds),), understood)
    mind.on(events.SpeechBegan())
    mind.on(events.Heard(request, final=True))
    mind.wait(1)
    return mind.spoken[-1].text


FIFTEEN, FIFTY = "Lyra, set a timer for 15 minutes", "Lyra, set a timer for fifty minutes"


def test_a_doubtful_length_is_asked_about_once():
    mind = Mind()
    assert say(mind, FIFTEEN, FIFTY) == "Was that 15 minutes, or 50 minutes?"
    assert not mind.state.timers
    say(mind, "fifty", "fifteen")
    assert [timer.seconds for timer in mind.state.timers] == [3000]


def test_so_is_a_doubtful_answer():
    mind = Mind()
    say(mind, "Lyra, set a timer")
    assert say(mind, "thirteen", "thirty") == "Was that 13 minutes, or 30 minutes?"


def test_seconds_are_confirmed_since_a_bare_number_would_be_minutes():
    mind = Mind()
    asked = say(mind, "Lyra, a timer for 14 seconds", "Lyra, a timer for 40 seconds")
    assert asked == "Was that 14 seconds?"
    say(mind, "yes")
    assert [timer.seconds for timer in mind.state.timers] == [14]


def test_a_doubtful_time_is_asked_for_again():
    mind = Mind()
    assert "again" in say(mind, "Lyra, wake me at 6:15 am", "Lyra, wake me at 6:50 am")
    say(mind, "six fifty")
    assert [(timer.at.hour, timer.at.minute) for timer in mind.state.timers] == [(6, 50)]


@pytest.mark.parametrize(
    ("other", "odds"), [(FIFTY, 0.01), ("Lyra, set the timer for fifteen minutes", 0.9)]
)
def test_an_unlikely_value_or_the_same_one_is_no_reason_to_ask(other, odds):
    mind = Mind()
    say(mind, FIFTEEN, other, odds)
    assert [timer.seconds for timer in mind.state.timers] == [900]
