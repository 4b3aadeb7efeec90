import pytest

from lyra_voice.core.sayable import Sayable
from lyra_voice.hearing.recogniser import RunnerUp, Transcript
from lyra_voice.learning.control import Action
from lyra_voice.learning.loop import Loop
from lyra_voice.learning.passages import Context, passages
from lyra_voice.runtime.recognition.rescoring import rescored

DOOR, TIMER = "Lyra, open the sliding door.", "Lyra, set a timer for fifteen minutes."
LIGHT = "Lyra, turn on the kitchen light."
SAYABLE = Sayable(
    "Lyra", "en", numbers=frozenset(["fifteen", "fifty"]), directions=frozenset(["on", "off"])
)


@pytest.fixture(scope="module")
def model():
    loop = Loop()
    for passage in passages([DOOR, TIMER, LIGHT] * 150, Context.TURN):
        loop.read(passage)
        loop.act(Action.SASS, passage)
    return loop.model


def chosen(model, best, other, odds):
    return rescored(Transcript(best, 0.5, (RunnerUp(other, odds),)), model, SAYABLE)


def test_what_the_household_often_says_wins_a_close_call(model):
    heard = chosen(model, "Lyra, open this hiding door.", DOOR, 0.5)
    assert heard.text == DOOR
    assert heard.runners_up[0].odds < 1


@pytest.mark.parametrize(
    ("best", "other", "odds"),
    [
        ("Lyra, open this hiding door.", DOOR, 0.01),
        ("Lyra, set a timer for fifty minutes.", TIMER, 0.9),
        ("Lyra, turn off the kitchen light.", LIGHT, 0.9),
        ("Lyra, set a timer for fifteen", TIMER, 0.9),
        ("Laura, open the sliding door.", DOOR, 0.9),
        ("Quick zebras vex a jury.", "Quick zebras fix it.", 0.9),
    ],
    ids=["clearly said", "a value", "a direction", "broken off", "the name", "unfamiliar"],
)
def test_habit_changes_nothing_else(model, best, other, odds):
    assert chosen(model, best, other, odds).text == best
