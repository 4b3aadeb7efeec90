"""Another package's skill is reached by wordings that it was never shown."""

import pytest

from lyra_voice.adapters.embedder import embedder
from lyra_voice.locale.loading import load_locale
from lyra_voice.skill import Skill, saying
from tests.support.understanding import understander


def okay(*_):
    return saying("okay")


FERRY = Skill(
    {"ferry.next": okay},
    examples={
        "ferry.next": [
            "when is the next ferry",
            "what time does the ferry sail",
            "is the ferry running today",
            "how long until the boat leaves",
            "give me the ferry times",
            "has the last crossing gone",
        ]
    },
)
HENS = Skill(
    {"hens.fed": okay, "hens.ask": okay},
    {"hens.fed": ["i [have] fed the {label}"], "hens.ask": ["when was the {label} [last] fed"]},
)


@pytest.fixture(scope="module")
def understand():
    return understander(encode=embedder(load_locale("en")).encode, added=[FERRY, HENS]).understand


@pytest.mark.parametrize(
    "said",
    [
        "when's our ferry",
        "any ferries this evening",
        "have we missed the ferry",
        "when does the boat go",
    ],
)
def test_six_examples_stand_for_other_wordings(understand, said):
    assert understand(f"Lyra, {said}").intent == "ferry.next"


@pytest.mark.parametrize(
    ("said", "intent"),
    [
        ("remind me to book the ferry at six", "reminder.set"),
        ("add ferry tickets to the shopping list", "list.add"),
        ("how long is left on the ferry timer", "timer.status"),
        ("remember that the ferry leaves from the north quay", "memory.remember"),
        ("what time is it", "time.now"),
    ],
)
def test_lyras_own_requests_stay_its_own(understand, said, intent):
    assert understand(f"Lyra, {said}").intent == intent


def test_slots_are_found_in_another_wording(understand):
    told, asked = understand("we just fed our goat"), understand("has our pony been fed")
    assert (told.intent, told.label) == ("hens.fed", "goat")
    assert (asked.intent, asked.label) == ("hens.ask", "pony")
    assert understand("are there ferries tomorrow").when.days_ahead == 1


def test_a_skill_of_templates_alone_never_lacks_a_slot_that_they_all_have(understand):
    assert understand("when were they last fed").intent != "hens.ask"


def test_a_time_that_the_skill_cannot_take_is_not_passed_over(understand):
    assert understand("get us on the ferry at half past six").intent != "ferry.next"


def test_a_skill_of_lyras_own_needs_no_new_classifier(monkeypatch):
    locale = load_locale("en")
    monkeypatch.setitem(locale["examples"], "ferry.next", FERRY.examples["ferry.next"])
    added = [Skill({"ferry.next": okay})]
    request = understander(encode=embedder(locale).encode, added=added).understand(
        "any ferries due"
    )
    assert request.intent == "ferry.next"
