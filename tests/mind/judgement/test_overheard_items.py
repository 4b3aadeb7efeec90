import pytest

ADD = (0, "Lyra, add milk to the shopping list")


@pytest.mark.parametrize(
    "remark",
    [
        "oh and your mother called",
        "oh and Dave got fired",
        "and the doctor rang",
        "oh and happy birthday",
        "also Dave snores",
        "oh and Dave ate cake",
        "we need a lawyer",
    ],
)
def test_talk_after_an_addition_is_not_listed(talk, remark):
    events = talk(ADD, (5, remark), (30, "Lyra, what's on the list?"))
    assert events.said[1:] == ["On your shopping list: milk."]


@pytest.mark.parametrize(
    ("opening", "item"),
    [
        ("oh and", "butter"),
        ("and", "harissa"),
        ("oh and", "chopped tomatoes"),
        ("Lyra, oh and", "rose harissa"),
    ],
)
def test_a_thing_after_an_addition_is_listed(talk, opening, item):
    assert f"added {item}" in talk(ADD, (5, f"{opening} {item}")).said[1]


def test_a_follow_up_that_cannot_be_read_is_asked_for_whole(talk):
    events = talk(ADD, (5, "semi skimmed four pints"), (30, "Lyra, what's on the list?"))
    assert "say the whole request" in events.said[1]
    assert events.said[2] == "On your shopping list: milk."


def test_a_chore_follows_another(talk):
    events = talk((0, "Lyra, add fix the gate to my to-do list"), (5, "and call the dentist"))
    assert "added call the dentist" in events.said[1]
