import pytest

from lyra_voice.core.stored.records import Record
from lyra_voice.skills.lists import keeping as lists
from tests.support.everyday import answer, planned, replies


def shopping(*items):
    return [Record("list", "shopping", {"name": "shopping", "items": list(items)})]


def test_a_list_survives_a_restart(talk):
    assert replies(talk, "add milk, eggs and bread to my shopping list", "take the egg off") == [
        "I've added milk, eggs and bread to your shopping list.",
        "I've taken eggs off your shopping list.",
    ]
    assert replies(talk, "what's on the grocery list") == ["On your shopping list: milk and bread."]


def test_a_thing_is_listed_once_but_its_amount_can_change(talk):
    said = replies(
        talk,
        "add tomatoes to the list",
        "add a tomato and rice to the list",
        "add six tomatoes to the list",
        "read my list",
    )
    assert said[1:] == [
        "I've added rice to your shopping list. You already have tomatoes on your shopping list.",
        "I've changed tomatoes to six tomatoes on your shopping list.",
        "On your shopping list: six tomatoes and rice.",
    ]


def test_an_unnamed_list_is_the_one_just_spoken_of_and_removal_searches_them_all(talk):
    said = replies(
        talk,
        "add milk to my shopping list",
        "add socks to my packing list",
        "add a hat",
        "cross off milk",
        "what lists do I have",
    )
    assert said[2].endswith("hat to your packing list.")
    assert said[3:] == [
        "I've taken milk off your shopping list.",
        "You have 2 lists: packing and shopping.",
    ]


@pytest.mark.parametrize(("consent", "left"), [("yes", "There's nothing"), ("no", "tea and jam")])
def test_clearing_asks_first(talk, consent, left):
    said = replies(talk, "add tea and jam to my list", "clear my list", consent, "read my list")
    assert said[1] == "Clear both things from your shopping list?"
    assert left in said[-1]


@pytest.mark.parametrize("consent", ["yes", "go on"])
def test_the_rest_of_a_long_list_is_read_on_request(talk, consent):
    replies(talk, "add tea, jam, rice, figs, ham, oil, salt and peas to my list")
    replies(talk, "add soap, foil, nuts, limes, cod, kale, buns and gin to my list")
    said = talk((0, "Lyra, read my list"), (12, consent)).said
    assert said[0].endswith("There are 6 more. Shall I go on?")
    assert said[1] == "Nuts, limes, cod, kale, buns and gin."


def test_a_short_remainder_is_read_without_asking():
    records = shopping(*(f"thing{n}" for n in range(24)))
    first = planned("list.read", records=records)
    assert answer("list.read", records=records).endswith(
        "thing9. There are 14 more. Shall I go on?"
    )
    rest = answer("list.read", records=records, slots=first.asks.about.slots, confirmed=True)
    assert rest.startswith("Thing10, ") and rest.endswith(" and thing23.")


@pytest.mark.parametrize(
    ("kept", "asked", "left"),
    [
        (["oat milk", "milk"], "milk", ["oat milk"]),
        (["oat milk"], "the milk", []),
        (["2 bags of berries"], "berry", []),
        (["wash dishes"], "washing the dishes", []),
        (["yoghurt"], "yogurt", []),
        (["toothpaste"], "tooth paste", []),
        (["jalapeños"], "jalapeno", []),
        (["butter"], "batter", None),
        (["milk"], "oat milk", None),
        (["oat milk", "soya milk"], "milk", None),
    ],
)
def test_near_matches(kept, asked, left):
    plan = planned("list.remove", records=shopping(*kept), items=(asked,))
    assert (plan.keep[0].fields["items"] if plan.keep else None) == left


@pytest.mark.parametrize("choice", ["the second one", "soya", "the soya milk", "the soya one"])
def test_two_near_matches_get_a_question(talk, choice):
    said = replies(talk, "add oat milk and soya milk to my list", "take milk off my list", choice)
    assert said[1:] == [
        "You have oat milk and soya milk. Which one?",
        "I've taken soya milk off your shopping list.",
    ]


def test_checking_says_what_is_there_and_what_is_not():
    assert answer("list.check", records=shopping("oat milk"), items=("milk", "jam")) == (
        "You have oat milk on your shopping list. I can't find jam on your shopping list."
    )


def test_a_dish_with_and_in_its_name_is_one_thing():
    plan = planned("list.add", items=("mac", "cheese", "ham"))
    assert plan.keep[0].fields["items"] == ["mac and cheese", "ham"]


def test_limits_are_said_and_nothing_changes():
    full = shopping(*(f"thing{n}" for n in range(lists.MOST_ITEMS)))
    many = [Record("list", f"l{n}", {"name": f"l{n}", "items": []}) for n in range(20)]
    for limit, options in [
        ("200 things", {"records": full, "items": ("jam",)}),
        ("20 lists", {"records": many, "items": ("jam",)}),
        ("100 characters", {"items": ("a" * 101,)}),
    ]:
        assert limit in answer("list.add", **options)
        assert not planned("list.add", **options).keep
