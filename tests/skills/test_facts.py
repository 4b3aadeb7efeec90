"""When a newer fact takes an older one's place, and what goes with a fact that is forgotten."""

import pytest

from lyra_voice.locale.loading import load_locale
from lyra_voice.text.facts import Facts
from tests.support.household import holds, household


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("the bins go out on Tuesday", "the bins go out at 7 pm"),
        ("the bins go out at 7 pm", "the bins go out on Tuesday"),
        ("the concert is on Friday", "the concert is on the 5th"),
        ("the wedding is on the 5th of June", "the wedding is in 2028"),
        ("the dentist is on Friday at 3", "the dentist is on Friday"),
        ("the passport is in the desk", "the passport is in date until 2030"),
        ("the passport is in date until 2030", "the passport is in the desk"),
        ("the passport is in the desk", "the passport is in my maiden name"),
        ("the boiler is in the loft", "the boiler is under warranty"),
        ("the boiler is in the loft", "the boiler is on the blink"),
        ("the book is on the shelf", "the book is by Dickens"),
        ("Tom lives in Leeds", "Tom is in the garden"),
        ("swimming is on Tuesday", "swimming is on Thursday too"),
        ("swimming is on Tuesday", "swimming is also on Thursday"),
        ("swimming is on Tuesday", "swimming is on Friday in the holidays"),
        ("the batteries are in the drawer", "the batteries are in the shed as well"),
        ("the bike is in the yard", "the bike is in the cellar in winter"),
        ("I put a torch in the car", "I put a torch in the shed"),
        ("Ella is 7", "Ella is 120 cm tall"),
        ("Ella is 7", "Ella weighs 22"),
        ("the ticket costs 9 pounds", "the ticket costs 5 pounds for children"),
        ("the wifi password is maple42", "the wifi password is case sensitive"),
        ("the gate code is 4821", "the gate code is written on the fridge"),
        ("the gate code is 4821", "the gate code is 4 digits"),
        ("the gate code is 4821", "the gate code is 7730 for the back gate"),
        ("I gave Ella Calpol at 4", "I gave Ella Calpol at 8"),
        ("gran takes her tablets at 8 am", "gran takes her tablets at 8 pm"),
        ("Omar works at the hospital", "Omar works at weekends"),
        ("the match is called The Derby", "the match is called off"),
    ],
)
def test_an_answer_to_another_question_is_added(old, new):
    assert Facts(load_locale("en")).outdated(new, [old]) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("the bins go out at seven", "the bins go out at half past eight"),
        ("the bins go out at 6 pm", "the bins go out at 7 pm"),
        ("the bins go out on Tuesday", "the bins go out on Friday at 7 am"),
        ("the dentist is on Friday at 3", "the dentist has moved to Monday"),
        ("Anna's birthday is March 3rd", "Anna's birthday is on the 4th of March"),
        ("the passport is in the desk", "the passport is upstairs"),
        ("the passport is in the desk", "I put the passport in Jo's bag"),
        ("my sister lives in Lisbon", "my sister has moved to Porto"),
        ("the wifi password is maple42", "the wifi password is now purple monkey"),
        ("the wifi password is maple", "the wifi password is birch77"),
        ("the wifi password is maple42", "the wifi password is birch"),
        ("the vet's number is 01632 960 123", "the vet's number is 01632 960 777"),
        ("Ella's shoe size is 12", "Ella's shoe size is 13"),
        ("Ella weighs 20 kilos", "Ella weighs 22 kilos"),
        ("I lent the drill to Sam", "I lent the drill to Kim"),
    ],
)
def test_a_new_answer_to_the_same_question_replaces(old, new):
    assert Facts(load_locale("en")).outdated(new, [old]) == [old]


def heard(home):
    return [turn["heard"] for turn in home.database.history.turns()]


def test_a_forgotten_fact_takes_the_turns_that_told_it_and_no_other(tmp_path):
    others = [
        "add blue cheese to the list",
        "remind me at five to get a spare key cut",
        "remember that the car key is in the blue bowl",
        "remember that the spare key is silver",
        "where is the car key",
    ]
    with household(tmp_path) as home:
        for sentence in (
            "remember that the spare key is under the doormat",
            "where's the spare key",
            *others,
            "remember that the spare key is in the blue flowerpot",
            "say that again",
        ):
            home.ask(sentence)
        assert "forgotten" in home.ask("forget that the spare key is in the blue flowerpot")
        assert heard(home) == others
        assert not holds(tmp_path, "flowerpot") and not holds(tmp_path, "doormat")
        assert "silver" in home.ask("what do you remember about the spare key")


def test_a_fact_of_one_key_word_does_not_take_every_turn_with_that_word(tmp_path):
    with household(tmp_path) as home:
        home.ask("remember that we have a cat")
        home.ask("add cat food to the list")
        home.ask("forget that we have a cat")
        assert heard(home) == ["add cat food to the list"]


def test_a_guessed_phrase_that_tells_the_fact_goes_with_it(tmp_path):
    with household(tmp_path) as home:
        home.ask("flurble the wurble")
        home.ask("remember that the safe code is swordfish")
        assert home.conductor.state.records["phrase"]
        home.ask("forget about the safe code")
        assert not holds(tmp_path, "swordfish") and not home.conductor.state.records["phrase"]


@pytest.mark.parametrize("word", ["too", "as well"])
def test_one_more_day_is_added_and_a_third_replaces_neither(tmp_path, word):
    with household(tmp_path) as home:
        for day in ("Tuesday", f"Thursday {word}", "Friday"):
            assert "replaces" not in home.ask(f"remember that swimming is on {day}")
        told = home.ask("when is swimming")
        assert all(day in told for day in ("Tuesday", "Thursday", "Friday"))


def test_forgetting_where_something_is_leaves_the_rest(tmp_path):
    with household(tmp_path) as home:
        home.ask("remember that the passport is in the desk")
        home.ask("remember that the passport is in date until 2030")
        assert home.ask("forget where the passport is").endswith("is in the desk.")
        assert heard(home) == ["remember that the passport is in date until 2030"]


def test_questions_that_are_no_other_request_are_answered_from_facts(tmp_path):
    with household(tmp_path) as home:
        for fact, question in {
            "gave Ella Calpol at ten past four": "when did Ella last have Calpol",
            "Ella is allergic to penicillin": "can Ella have penicillin",
            "Ella's shoe size is 12": "what size shoes does Ella take",
            "the bins go out at 7 pm": "what time do the bins go out",
        }.items():
            home.ask(f"remember that {fact}")
            assert fact in home.ask(question)
        assert "You told me" not in home.ask("can Ella have ibuprofen")
