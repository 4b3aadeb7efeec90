"""What only looks like a correction takes nothing away. The sentences are model-written."""

import pytest

from tests.support.household import holds, household
from tests.support.languages import speaking

MUM, PILLS = "remind me at 5 pm to call mum", "remind me at 8 pm to take my pills"
MAMAN = "rappelle-moi à 17 heures d'appeler maman"


@pytest.mark.parametrize("pause", [5, 60])
@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("en", MUM, "remind me at 5 pm to tell Bob it was my mistake"),
        ("en", MUM, "remind me at 5 pm to tell Bob I changed my mind"),
        ("en", "remind me at 11 am to say sorry to Tom", "remind me at 8 pm to say sorry to Tom"),
        ("en", "set a timer for 10 minutes", "No, set another timer for 3 minutes"),
        ("en", PILLS, "Actually, remind me at 2 pm to take my pills again"),
        ("en", f"{MUM} and dad", "Actually, remind me at 8 pm to call dad"),
        ("fr", MAMAN, "rappelle-moi à 17 heures de retrouver Paul à la place Carnot"),
        ("fr", MAMAN, "rappelle-moi à 17 heures de partir plutôt tôt"),
        ("de", "stell einen Timer auf zehn Minuten", "nein, stell noch einen Timer auf 3 Minuten"),
    ],
)
def test_both_are_kept(tmp_path, language, first, second, pause):
    with household(tmp_path, speaking(language)) as home:
        home.ask(first)
        home.jump(pause)
        home.ask(second)
        assert len(home.conductor.state.timers) == 2


@pytest.mark.parametrize(
    "second",
    [
        "remind me at 5 pm to call dad instead",
        "Actually, remind me at 8 pm to call mum",
        "Sorry, remind me at 8 pm to call mum",
        "No, that's too early, remind me at 8 pm to call mum",
    ],
)
def test_a_second_thought_still_takes_the_place_of_the_first(tmp_path, second):
    with household(tmp_path) as home:
        home.ask(MUM)
        assert "remind you" in home.ask(second)
        assert len(home.conductor.state.timers) == 1


@pytest.mark.parametrize("pause", [5, 60])
def test_an_item_that_is_wanted_too_replaces_none(tmp_path, pause):
    with household(tmp_path) as home:
        home.ask("add milk to the shopping list")
        home.jump(pause)
        home.ask("No, add eggs to the shopping list too")
        assert "milk and eggs" in home.ask("what's on the shopping list")


@pytest.mark.parametrize(
    ("language", "said", "kept"),
    [
        ("en", "make a note that there was no wait at the doctor", "there was no wait at the"),
        ("en", "remind me at 5 pm to tell Anna no sorry we are busy", "tell Anna no sorry"),
        ("en", "remind me at 5 pm to call Anna no wait call Tom", ": call Tom."),
        ("en", "remind me at 5 pm to call Anna, no wait, Tom", ": call Tom."),
        ("en", "remind me on Friday no wait Sunday at noon to bake", "Sunday: bake."),
        ("en", "remind me tomorrow at five, uh, at six pm to bake", "6:00 PM tomorrow: bake."),
        ("en", "remind me at 5 and, um, at 8 to stretch", "5:00 PM"),
        ("de", "erinner mich morgen um fünf, äh, um sechs Uhr abends an Oma", "18 Uhr: Oma."),
        ("de", "merk dir, dass Papa nein meinte", "Papa nein meinte"),
        ("fr", "note que nous avons enfin du chauffage", "nous avons enfin du chauffage"),
        ("fr", "rappelle-moi à 17 heures de demander pardon de la part de Paul", "pardon de la"),
    ],
)
def test_dictation_loses_only_what_was_taken_back(tmp_path, language, said, kept):
    with household(tmp_path, speaking(language), waits_for_calls=True) as home:
        assert kept in home.ask(said)


def test_a_second_allergy_leaves_the_first(tmp_path):
    with household(tmp_path, waits_for_calls=True) as home:
        home.ask("remember that Anna is allergic to nuts")
        home.ask("Actually Anna is also allergic to eggs")
        facts = [fact.fields["text"] for fact in home.database.records(kinds=["fact"])]
        assert "nuts" in facts[0] and "eggs" in facts[1]


def test_a_fact_that_is_said_again_in_full_is_not_spliced_into_itself(tmp_path):
    with household(tmp_path, waits_for_calls=True) as home:
        home.ask("remember that the spare key is in the blue pot")
        home.ask("no, the spare key is not in the blue pot")
        (fact,) = home.database.records(kinds=["fact"])
        assert fact.fields["text"] == "the spare key is not in the blue pot"


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        ("set a timer for 20 minutes", "make it shorter", "15 minutes left"),
        ("set a timer for 20 minutes", "make it a bit longer", "25 minutes left"),
        ("wake me at seven", "make it earlier", "6:55 AM"),
    ],
)
def test_a_change_with_no_amount_asks_for_one(tmp_path, first, second, result):
    with household(tmp_path) as home:
        home.ask(first)
        assert home.ask(second).endswith("?")
        assert result in home.ask("five minutes")


def test_a_late_disowning_takes_back_the_deed_with_the_words(tmp_path):
    with household(tmp_path) as home:
        home.ask("remind me at 5 pm to ring Zanzibar")
        home.jump(45)
        home.ask("I wasn't talking to you")
        assert not home.conductor.state.timers
        assert not holds(tmp_path, "zanzibar")


@pytest.mark.parametrize(
    ("language", "said"), [("en", "remember that"), ("de", "merk dir das"), ("fr", "retiens ça")]
)
def test_being_told_to_remember_is_not_itself_a_fact(tmp_path, language, said):
    with household(tmp_path, speaking(language), waits_for_calls=True) as home:
        assert home.ask(said).endswith("?")
        assert not home.database.records(kinds=["fact"])
