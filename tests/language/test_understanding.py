import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lyra_voice.core.meaning import Naming
from lyra_voice.locale.loading import load_locale
from tests.support.understanding import understander

understand = understander().understand


@pytest.mark.parametrize(
    ("length", "seconds"),
    [
        ("five minutes", 300),
        ("twenty-five seconds", 25),
        ("a minute", 60),
        ("2.5 minutes", 150),
        ("2 1/2 minutes", 150),
        ("2½ minutes", 150),
        ("two point five hours", 9000),
        ("half an hour", 1800),
        ("a half hour", 1800),
        ("an hour and a half", 5400),
        ("three and a half minutes", 210),
        ("a quarter of an hour", 900),
        ("three quarters of an hour", 2700),
        ("an hour and a quarter", 4500),
        ("2 hours, 5 minutes and 3 seconds", 7503),
        ("1 hour 30", 5400),
        ("a minute and half a second", 60),
        ("a hundred and twenty seconds", 120),
        ("1,000 seconds", 1000),
        ("a couple of minutes", 120),
        ("10min", 600),
        ("2:30 minutes", 150),
        ("1/4 hour", 900),
        ("1¾ hours", 6300),
        ("1 1/4 hours", 4500),
        ("about ten minutes", 600),
        ("the next 10 minutes", 600),
        ("5 minutes to take the pizza out", 300),
        ("ten minutes, sorry, fifteen", 900),
        ("five minutes, no, ten", 600),
        ("10 minutes, actually 15", 900),
        # In doubt, it asks.
        ("ten", None),
        ("1:30", None),
        ("one twenty seconds", None),
        ("minus five minutes", -300),
        ("-5 minutes", -300),
    ],
)
def test_lengths_of_time(length, seconds):
    request = understand(f"set a timer for {length}")
    assert (request.intent, request.seconds, request.label) == ("timer.set", seconds, None)


@pytest.mark.parametrize(
    ("text", "intent", "label"),
    [
        ("Hey Lyra, could you, um, tell me the time please?", "time.now", None),
        ("Do you know what time it is, Lyra?", "time.now", None),
        ("What\N{RIGHT SINGLE QUOTATION MARK}s today's date?", "date.today", None),
        ("what day is it", "date.today", None),
        ("Set a pasta timer for nine minutes", "timer.set", "pasta"),
        ("Start a 10-minute timer for the brown rice.", "timer.set", "brown rice"),
        ("set a timer called eggs for 6 minutes", "timer.set", "eggs"),
        ("give me ten minutes for the rice", "timer.set", "rice"),
        ("set a timer", "timer.set", None),
        ("cancel the pasta timer", "timer.cancel", "pasta"),
        ("how long is left on the eggs", "timer.status", "eggs"),
        ("Okay, stop, stop!", "control.stop", None),
        ("and so the budget. Lyra, stop. Was approved by them", "control.stop", None),
        ("Sorry, what did you say?", "control.repeat", None),
        ("set a second timer for ten minutes", "timer.set", None),
        ("Sit a timer for ten minutes", "timer.set", None),
        ("set a timer for two minutes thirty for the eggs", "timer.set", "eggs"),
        ("is the 5 minute timer still running", "timer.status", None),
        ("when does the 10 minute timer end", "timer.status", None),
        ("how long until the timer goes off", "timer.status", None),
        ("what's left on the timer", "timer.status", None),
        ("get rid of the 5 minute timer", "timer.cancel", None),
        ("kill my 5 minute pasta timer", "timer.cancel", "pasta"),
        ("could you tell me what time is it", "time.now", None),
        ("stop stop stop stop", "control.stop", None),
        ("turn it off", "control.stop", None),
        ("hang on a minute", "control.wait", None),
        ("shorten the timer by 2 minutes", "timer.extend", None),
        ("the oven timer has five minutes to go", None, None),
        ("extend timer by 2 minutes", "timer.extend", None),
        ("don't set a timer for five minutes", "control.decline", None),
        ("she set a timer for five minutes", None, None),
        ("add two minutes to the timer", "timer.extend", None),
        ("pause the five minute timer", "timer.pause", None),
        ("what time is it in Tokyo", "time.now", None),
        ("what time does the shop close", None, None),
        ("the bus doesn't stop here", None, None),
    ],
)
def test_intents(text, intent, label):
    request = understand(text)
    assert (request.intent, request.label) == (intent, label)


@pytest.mark.parametrize(
    ("text", "naming"),
    [
        ("Lyra, what time is it?", Naming.CALLED),
        ("Lira what time is it", Naming.CALLED),
        ("Lyre a, stop", Naming.CALLED),
        ("what time is it, Leira", Naming.CALLED),
        ("Lyra, can you stop", Naming.CALLED),
        ("Lyra, never mind", Naming.CALLED),
        ("tell me what time it is Lyra please", Naming.CALLED),
        ("Lyra never listens", Naming.MENTIONED),
        ("I asked Lyra yesterday", Naming.MENTIONED),
        ("Lyra is really quick", Naming.MENTIONED),
        ("Lyra's voice is nice", Naming.MENTIONED),
        ("Laura, what time is it?", Naming.ABSENT),
        ("he is a liar", Naming.ABSENT),
        ("the library is shut", Naming.ABSENT),
    ],
)
def test_the_name_is_matched_by_sound(text, naming):
    assert understand(text).naming is naming


def test_any_name_works():
    request = understander("Mister Fox").understand("mister focks, what time is it")
    assert (request.naming, request.intent) == (Naming.CALLED, "time.now")


VOCABULARY = [
    *load_locale("en")["numbers"]["names"],
    *load_locale("en")["numbers"]["units"],
    "lyra",
    "timer",
]
VOCABULARY += ["a", "and", "half", "of", "point", "hundred", "for", "set", ".", "9" * 30, "²"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.one_of(st.text(), st.lists(st.sampled_from(VOCABULARY)).map(" ".join)))
def test_any_text_is_understood_or_not(text):
    assert 0 <= understand(text).confidence <= 1


@pytest.mark.parametrize("word", ["one hundred ", "lyra ", "lyra. ", "a timer ", "9"])
def test_the_longest_text_is_no_request(word):
    assert understand(word * (10_000 // len(word))).intent is None
