from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lyra_voice.adapters.chat import sentences as cutting
from lyra_voice.locale.loading import load_locale

sentences = partial(cutting.sentences, locale=load_locale("en"))
has_cue = load_locale("en").has_cue

CASES = {
    "<think>Hmm. Is it Lyon?\nNo.</think>It is Paris. Really!": ["It is Paris.", "Really!"],
    "Yes. <THINKING>Or not. Hm.</THINKING> It is.": ["Yes.", "It is."],
    "[THINK]Let me see. Hm.[/THINK]Four.": ["Four."],
    "so the answer is four</think>Four.": ["Four."],
    "Well. <think>It never ends. Ever.": ["Well."],
    "Try this:\n```python\nx = 1. \nprint(x)\n```\nIt prints `1`.": ["Try this:", "It prints 1."],
    "## Tea\n\n1. **Boil** water\n2. Add _tea_ 🍵.\n---\n- Wait": [
        "Boil water.",
        "Add tea.",
        "Wait.",
    ],
    "| a | b |\n|---|---|\nSee [the map](http://x.test/a_b).<br>": ["See the map."],
    "Dr. J. Doe paid $3.50, e.g. in 1999. It was -5 °C. Yes": [
        "Dr. J. Doe paid $3.50, e.g. in 1999.",
        "It was -5 °C.",
        "Yes.",
    ],
    'He said "Stop." 2 * 3 is 6, and 1 < 2.': ['He said "Stop."', "2 \u00d7 3 is 6, and 1 < 2."],
    "42. That is all.": ["42.", "That is all."],
    "7.": ["7."],
    "... *** \ud83d\0": [],
}


@pytest.mark.parametrize("text", CASES, ids=ascii)
def test_only_the_plain_words_are_left_wherever_the_stream_is_cut(text):
    assert list(sentences(text)) == CASES[text]  # a character at a time
    for cut in range(len(text)):
        assert list(sentences([text[:cut], text[cut:]])) == CASES[text]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(["Hi", ". ", "\n", " ", "<", "*", "x" * 300]), max_size=8), st.data()
)
def test_reasoning_is_never_spoken_whatever_surrounds_it(parts, data):
    around = "".join(parts)
    text = f"{around}<think>{around}Secret. {around}</think>{around}"
    cut = data.draw(st.integers(0, len(text)))
    assert "Secret" not in " ".join(sentences([text[:cut], text[cut:]]))


def test_a_sentence_is_given_before_the_next_is_read():
    pieces = iter(["One", " here.", " Two", " there."])
    assert next(sentences(pieces)) == "One here."
    assert list(pieces) == [" there."]


@pytest.mark.parametrize("word", ["on and ", "x"])
def test_a_sentence_that_never_ends_is_cut(word):
    assert 0 < len(next(sentences([word] * 5000))) < 1000


@pytest.mark.parametrize(
    "sentence",
    [
        "I've set a timer for ten minutes.",
        "Sure, I have just emailed your landlord.",
        "I\u2019ve gone ahead and booked it.",
        "I turned off the oven.",
        "I'll remind you at six.",
        "I'm calling a taxi.",
        "I'll remember that.",
        "i will push your location to him.",
        "Your table for two is booked.",
        "The lights are now off.",
        "The payment has been sent.",
        "Okay, done!",
        "Now playing some jazz.",
        "Added milk to your shopping list.",
        "Turning on the heating.",
    ],
)
def test_a_claim_to_have_acted_is_recognised(sentence):
    assert has_cue("claim", sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "I can't set timers or send email.",
        "I haven't booked anything.",
        "I'll explain it simply.",
        "I've heard that it is lovely in May.",
        "The novel is set in Dublin.",
        "The chicken is done at 75 degrees.",
        "Turning off the tap saves water.",
        "Set the oven to 180 and add the eggs.",
        "The first email was sent in 1971.",
        "I told my plants a joke, and they wilted.",
    ],
)
def test_an_honest_sentence_is_not(sentence):
    assert not has_cue("claim", sentence)
