"""Wordings that no template has, with the real embedding model."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lyra_voice.adapters.embedder import embedder
from lyra_voice.core.meaning import Form, Naming, When
from lyra_voice.language.grammar.matching import Table
from lyra_voice.locale.loading import load_locale
from tests.support.understanding import understander


@pytest.fixture(scope="module")
def understand():
    return understander("lyra", embedder(load_locale("en")).encode).understand


@pytest.mark.parametrize(
    ("text", "intent", "fields"),
    [
        ("I'd love a timer going for twelve minutes", "timer.set", {"seconds": 720}),
        ("shave three minutes off my egg timer", "timer.extend", {"seconds": -180, "label": "egg"}),
        ("we can do without the alarm on Sunday", "alarm.cancel", {"when": When(weekday=6)}),
        (
            "bung some leeks on the shopping list",
            "list.add",
            {"items": ("leeks",), "label": "shopping"},
        ),
        (
            "are we likely to get any snow in Oslo tomorrow",
            "weather.forecast",
            {"place": "Oslo", "when": When(days_ahead=1), "slots": {"about": "snow"}},
        ),
        ("get the back door unlocked", "home.command", {"slots": {"risk": "unlock"}}),
        ("could you try speaking at a slower pace", "voice.rate", {"slots": {"change": "down"}}),
        ("don't bother getting a timer going", "control.decline", {}),
    ],
)
def test_other_wordings_are_understood_with_less_confidence(understand, text, intent, fields):
    assert understander().understand(text).intent is None
    request = understand(text)
    assert request.intent == intent
    assert {name: getattr(request, name) for name in fields} == fields
    assert 0.5 <= request.confidence < 1


@pytest.mark.parametrize(
    "text",
    [
        "I set an alarm yesterday and it didn't ring",
        "my timer went off while I was in the shower",
        "she told me to add milk to the list",
        "do you want me to set a timer",
        "it's going to rain tomorrow",
        "the door is open",
        "remember when we lived by the sea",
    ],
)
def test_talk_is_no_request(understand, text):
    request = understand(text)
    assert (request.intent, request.form) == (None, Form.REMARK)


@pytest.mark.parametrize(
    "text", ["I need a cab to the hospital", "send Jo a text", "any new emails?"]
)
def test_what_lyra_cannot_do_is_a_request_with_no_intent(understand, text):
    request = understand(text)
    assert (request.intent, request.form) == (None, Form.REQUEST)


@pytest.mark.parametrize("text", ["coffee", "light bulbs", "frozen peas", "sun cream"])
def test_a_short_answer_stays_one(understand, text):
    request = understand(text)
    assert (request.intent, request.items) == (None, (text,))


@pytest.mark.parametrize(
    ("text", "naming"),
    [
        ("Lyra is pepper a fruit or a vegetable?", Naming.CALLED),
        ("Lyra will Chicago get snow this week", Naming.CALLED),
        ("what's my alarm set to Lyra", Naming.CALLED),
        ("Lyra can set a timer for ten minutes", Naming.MENTIONED),
        ("Lyra said it would rain", Naming.MENTIONED),
        ("I was just talking to Lyra", Naming.MENTIONED),
    ],
)
def test_a_name_with_no_comma(understand, text, naming):
    assert understand(text).naming is naming


def test_the_half_that_lyra_cannot_do_is_kept(understand):
    request = understand("set a timer for 5 minutes and order a pizza")
    assert (request.seconds, request.then.intent, request.then.form) == (300, None, Form.REQUEST)


def test_one_embedding_serves_the_intent_and_the_addressee():
    texts = []

    def encode(text):
        texts.append(text)
        return embedder(load_locale("en")).encode(text)

    request = understander("lyra", encode).understand("Lyra, um, is it brolly weather out there?")
    assert request.intent == "weather.forecast"
    assert request.follows["weather"] > 0.5 > request.follows["timer"]
    assert len(texts) == 2  # and one, with the name in it, tells a call from a mention


@pytest.mark.parametrize("piece", ["add x and ", "no, 5 ", "stop. ", "don't ", "a timer and "])
def test_the_work_on_hostile_text_is_bounded(understand, monkeypatch, piece):
    passes, matches = [], Table.matches
    monkeypatch.setattr(Table, "matches", lambda *args: passes.append(1) or matches(*args))
    understand(piece * (58 // len(piece.split())))
    assert len(passes) < 100


WORDS = sorted({word for words in load_locale("en")["words"].values() for word in words})
COMMON = ["lyra", ",", ".", "and", "no", "timer", "list", "to", "for", "the", "5", "minutes", "um"]
OPENINGS = ["", "add", "set a timer for", "remind me to", "turn on the", "don't", "what is"]


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.sampled_from(OPENINGS),
    st.lists(st.sampled_from(WORDS) | st.sampled_from(COMMON) | st.text(max_size=4), max_size=12),
)
def test_any_words_are_understood_or_not(understand, opening, words):
    request = understand(" ".join([opening, *words]))
    assert 0 <= request.confidence <= 1
    assert -1 <= request.sentiment <= 1
    assert all(request.items)
