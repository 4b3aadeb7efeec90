import pytest

CANNOT = "I can't call for help. Please phone the emergency services yourself."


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
        "tell the police that we've been burgled",
        "we need an ambulance and set a timer for 5 minutes",
        "add milk to the list and we need an ambulance",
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
        ("I need help with alarms", "wake me at seven"),
    ],
)
def test_an_errand_is_no_call_for_help(talk, errand, reply):
    assert reply in talk((0, f"Lyra, {errand}")).said[0]
