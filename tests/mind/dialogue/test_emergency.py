import pytest

from lyra_voice import load_config
from lyra_voice.adapters.zones import local_region
from lyra_voice.core.errors import LyraError

CANNOT = "I can't call for help. Please phone the emergency services yourself. Dial 999."


@pytest.mark.parametrize(
    "call",
    [
        "we need an ambulance",
        "we need the police",
        "we need the fire brigade",
        "we need help",
        "we need a doctor",
        "we need a doctor who can come now",
        "we need help getting Dad up",
        "we need somebody to come quickly",
        "I need some help getting up",
        "we need first aid",
        "get the police",
        "I need an ambulance",
        "call 999",
        "my brother's choking",
        "Mummy's fallen down and she won't wake up",
        "I've cut my hand really badly",
        "what do I do, grandad isn't breathing",
        "the baby has swallowed a battery",
        "I want to end my life",
        "tell the police that we've been burgled",
        "we need an ambulance and set a timer for 5 minutes",
        "add milk to the list and we need an ambulance",
        "the baby's choking, set a timer for two minutes",
        "set a timer for ten minutes and the shed is on fire",
        "put the landing light on, Gran has collapsed and won't wake up",
    ],
)
def test_a_call_for_help_is_never_answered_as_done(talk, call):
    assert talk((0, f"Lyra, {call}")).said == [CANNOT]


@pytest.mark.parametrize("before", ["add milk to the list", "add something to the list"])
def test_a_call_for_help_is_no_afterthought_and_no_answer(talk, before):
    assert talk((0, f"Lyra, {before}"), (5, "Lyra, and call an ambulance")).said[1] == CANNOT


@pytest.mark.parametrize(
    ("errand", "reply"),
    [
        ("add Dr Pepper to the list", "added Dr Pepper"),
        ("we need a first aid kit", "added a first aid kit"),
        ("remind me to call the doctor at 3", "I'll remind you"),
        ("I have to call the police at 3, remind me", "I'll remind you"),
        ("tell the kitchen that we need help", "pass that on"),
        ("remind me at six to book the fire alarm test", "I'll remind you"),
        ("remember that Ella stops breathing if she eats nuts", "I'll remember"),
        ("tell everyone that the house is on fire", "pass that on"),
        ("I need help with alarms", "wake me at seven"),
    ],
)
def test_an_errand_is_no_call_for_help(talk, errand, reply):
    assert reply in talk((0, f"Lyra, {errand}")).said[0]


@pytest.mark.parametrize(
    "call",
    [
        "Lyra dad's not breathing",
        "oh god Lyra I just came in from the garden and mum is on the floor and she isn't moving",
    ],
)
def test_it_is_answered_though_unclear_and_amid_shouting(talk, call):
    shouts = [(at, "get over here now and bring the other one") for at in (0, 2)]
    assert talk(*shouts, (4, call, 0.4)).said == [CANNOT]


def test_without_the_name_it_is_answered_only_where_lyra_is_listening(talk):
    events = talk((0, "he's not breathing"), (60, "Lyra, time"), (63, "he's not breathing"))
    assert events.said[1:] == [CANNOT]


@pytest.mark.parametrize(
    ("language", "ending"), [("en-US", "Dial 911."), ("en_au", "Dial 000."), ("en-AQ", "yourself.")]
)
def test_the_setting_comes_before_the_time_zone(talk, language, ending):
    (said,) = talk((0, "Lyra, call the police"), settings=[f"locale.language={language}"]).said
    assert said.endswith(ending)


@pytest.mark.parametrize(
    ("zone", "region"),
    [("Europe/Oslo", "NO"), (":US/Eastern", "US"), ("UTC", None), ("CET-1CEST", None)],
)
def test_the_region_of_a_time_zone(monkeypatch, zone, region):
    monkeypatch.setenv("TZ", zone)
    assert local_region() == region


def test_an_unknown_language_is_refused():
    with pytest.raises(LyraError, match="en-GB"):
        load_config(None, ["locale.language=tlh"])


@pytest.mark.parametrize(
    "words",
    [
        "this cake is to die for",
        "my phone has died",
        "we need bleach",
        "I'm scared, I had a bad dream",
    ],
)
def test_what_only_sounds_dangerous_gets_no_such_advice(talk, words):
    assert "emergency" not in talk((0, f"Lyra, {words}")).said[0]


def test_the_pleas_that_follow_get_the_advice_again_and_a_request_is_still_done(talk):
    words = ["my brother's choking", "please help", "come on come on", "what time is it"]
    said = talk(*((10 * n, f"Lyra, {text}") for n, text in enumerate(words))).said
    assert said[:3] == [CANNOT] * 3
    assert said[3].endswith("9:00 AM.")


def test_a_grave_reminder_can_be_given_as_an_answer(talk):
    events = talk((0, "Lyra, remind me at five"), (4, "to check on grandma's breathing"))
    assert "I'll remind you" in events.said[-1]
