from dataclasses import replace

import pytest

from lyra_voice.locale.loading import load_locale
from lyra_voice.skill import Intent, Plan
from lyra_voice.skills import BUILT_IN
from lyra_voice.skills.memory import facts as memory
from tests.support.everyday import answer, planned, replies

KEY = "the spare key is in the blue pot"


def told(*texts):
    facts = (planned("memory.remember", text=text).keep[0] for text in texts)
    return [replace(fact, key=str(key)) for key, fact in enumerate(facts, 1)]


@pytest.fixture(scope="module")
def facts():
    return told(
        KEY,
        "my sister lives in Lisbon",
        "I parked on level 3",
        "Anna's birthday is March 3rd",
        "Anna is allergic to nuts",
        "the code for locker 12 is 3344",
        "the car insurance expires in October",
        "my shoe size is 9",
        "dad takes his tea with two sugars",
    )


def test_a_fact_is_found_days_later_in_other_words_and_can_be_corrected(talk):
    assert replies(talk, f"remember that {KEY}") == [f"I'll remember that {KEY}."]
    assert replies(
        talk,
        "where did I put the extra key?",
        "remember that the spare key is under the mat",
        "where's the spare key",
        start="2027-03-09T09:00:00",
    ) == [
        f"You told me that {KEY}.",
        "I'll remember that the spare key is under the mat. "
        f"That replaces what I had before: {KEY}.",
        "You told me that the spare key is under the mat.",
    ]


def test_an_open_question_is_answered_from_memory(talk):
    said = replies(talk, "remember that I parked on level 3", "where did I park")
    assert said[1] == "You told me that you parked on level 3."


def test_forgetting(talk):
    replies(talk, f"remember that {KEY}", "remember that my bike is in the shed")
    assert replies(talk, "forget about the spare key") == [f"I've forgotten that {KEY}."]
    assert replies(talk, "what do you remember") == ["You told me that your bike is in the shed."]
    assert replies(talk, "forget everything", "no", "where's my bike")[-1].endswith("the shed.")
    assert replies(talk, "forget everything", "yes", "where's my bike")[-1].startswith("I don't")


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("which city is my sister in", "your sister lives in Lisbon"),
        ("where is my car", "you parked on level 3"),
        ("when was Anna born", "Anna's birthday is March 3rd"),
        ("when does the car insurance run out", "the car insurance expires in October"),
        ("how many sugars does my father have", "dad takes his tea with two sugars"),
    ],
)
def test_other_words(facts, question, fact):
    assert answer("memory.recall", records=facts, text=question) == f"You told me that {fact}."


@pytest.mark.parametrize(
    "question",
    [
        "where is the car key",
        "when is Tom's birthday",
        "what is the code for locker 14",
        "what is my wife's shoe size",
        "how does dad take his coffee",
        "where is Anna",
        "where is my wallet",
    ],
)
def test_what_only_sounds_alike_is_not_known(facts, question):
    assert answer("memory.recall", records=facts, text=question).startswith("I don't know")


@pytest.mark.parametrize(
    ("question", "is_answered"),
    [
        ("when is Anna's birthday", True),
        ("what's the code for locker 12", True),
        ("where is Lisbon", False),
        ("what is car insurance", False),
        ("what is a nut allergy", False),
    ],
)
def test_open_questions_are_looked_up_first(facts, monkeypatch, question, is_answered):
    def chat(_request, world):
        return memory.or_else(question, world, Plan())

    monkeypatch.setitem(BUILT_IN.intents, "test.chat", Intent(chat))
    assert bool(planned("test.chat", records=facts).say) == is_answered


@pytest.mark.parametrize(
    ("old", "new", "replaces"),
    [
        (KEY, KEY.upper(), True),
        ("I put my passport in the desk", "my passport is in the safe now", True),
        ("I parked on level 3", "the car is behind the library", True),
        ("the gate code is 4821", "the new code for the gate is 9930", True),
        ("the bins go out on Tuesday", "the bins go out on Wednesday", True),
        ("Leo's teacher is Mrs Okafor", "Leo's teacher is Mr Dunn", True),
        ("the rent is 900", "the rent is 950", True),
        (KEY, "the car key is in the blue pot", False),
        (KEY, "the spare key is silver", False),
        ("my key is in the bowl", "her key is in the drawer", False),
        ("Tom is allergic to nuts", "Tom is allergic to cats", False),
        ("the party is on Saturday", "the party is at Jim's house", False),
        ("the code for locker 12 is 3344", "the code for locker 14 is 9021", False),
        ("I have a meeting on Monday", "I have a meeting on Thursday", False),
    ],
)
def test_only_the_same_thing_is_replaced(old, new, replaces):
    assert bool(planned("memory.remember", records=told(old), text=new).drop) == replaces


def test_forgetting_several_or_a_loose_match_asks_first(facts):
    for text, count in [("about Anna", 2), ("the front door key", 1)]:
        asked = planned("memory.forget", records=facts, text=text)
        assert asked.asks and not asked.drop
        about = asked.asks.about
        agreed = {"text": about.text, "slots": about.slots, "confirmed": True}
        assert len(planned("memory.forget", records=facts, **agreed).drop) == count


def test_a_day_that_is_not_in_the_calendar_is_looked_up(facts):
    assert "2 days until" in answer("date.until", records=facts, label="Anna's birthday")


def test_limits_and_failure_are_said(monkeypatch):
    monkeypatch.setattr(memory, "MOST", 1)
    assert "full" in answer("memory.remember", records=told(KEY), text="I like figs")
    assert "replaces" in answer(
        "memory.remember", records=told(KEY), text="the spare key is in the car"
    )
    assert "300 characters" in answer("memory.remember", text="a" * 301)
    assert "nothing has changed" in answer("memory.remember", text=KEY, failure="failed")


@pytest.mark.parametrize(
    ("said", "back"),
    [
        ("My sister says I'm late.", "your sister says you're late"),
        ("I was in the US at 7 am", "you were in the US at 7 am"),
        ("The login is me@my.example", "the login is me@my.example"),
        ("Anna owes us a mine", "Anna owes you a mine"),
    ],
)
def test_said_back(said, back):
    assert load_locale("en").said_back(said) == back
