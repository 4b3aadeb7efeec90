"""A reading that leaves out words that matter is not carried out."""

import pytest

from tests.support.household import household
from tests.support.understanding import understander


@pytest.mark.parametrize(
    ("text", "left_over"),
    [
        ("add rice unless we have some to the list", "unless we have some"),
        ("put a lettuce every week on the shopping list", "every week"),
        ("set a timer for five minutes to stir the pot every two minutes", "every two minutes"),
    ],
)
def test_words_that_would_change_the_request_are_left_over(text, left_over):
    assert understander().understand(text).left_over == left_over


@pytest.mark.parametrize(
    "text",
    [
        "remind me at six to do the weekly shop",
        "remind me at noon to take 2 tablets",
        "remind me at nine to check every window",
        "remind me at four not to eat the cake",
        "add 3 tins of beans to the list",
        "note that the cleaner comes every other week",
    ],
)
def test_free_words_may_hold_numbers_and_negations(text):
    request = understander().understand(text)
    assert request.intent
    assert not request.left_over


def test_lyra_names_what_it_did_not_follow_and_changes_nothing(tmp_path):
    with household(tmp_path) as home:
        assert '"every week"' in home.ask("put a lettuce every week on the shopping list")
        assert "nothing" in home.ask("what's on the shopping list")
