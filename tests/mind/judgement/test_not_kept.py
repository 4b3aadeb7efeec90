"""Words that were not meant for Lyra leave nothing behind, however late that comes out."""

import contextlib
from itertools import pairwise

import pytest

from lyra_voice.adapters.store.database import Database

OPEN = ["attention.mode=open"]
NOT_YOU = "Lyra, I wasn't talking to you"
FACT = (0, "Lyra, remember that the key is in the shed")


@pytest.fixture
def on_disk(tmp_path):
    return lambda: "".join(file.read_text("latin-1") for file in tmp_path.glob("lyra.db*"))


@pytest.mark.parametrize(
    "reaction", ["stop", "Lyra", "never mind", "undo that", "that's wrong", "why did you answer"]
)
def test_an_intrusion_is_taken_back_after_a_first_reaction_to_it(talk, on_disk, reaction):
    before, intrusion = (0, "Lyra, what's six times seven"), "add swordfish to the shopping list"
    talk(before, (20, intrusion), (24, reaction), (32, NOT_YOU), settings=OPEN)
    assert "swordfish" not in on_disk() and "six times seven" in on_disk()


def test_a_complaint_about_what_was_undone_undoes_nothing_more(talk):
    lines = "Lyra, add milk to the shopping list", "add swordfish to the shopping list", "undo that"
    events = talk(
        *zip((0, 20, 25, 30, 40), (*lines, NOT_YOU, "Lyra, read the list"), strict=True),
        settings=OPEN,
    )
    assert events.said[-1] == "On your shopping list: milk."


def test_an_intrusion_that_ended_the_conversation_is_erased_too(talk, on_disk):
    events = talk((0, "Lyra, what's six times seven"), (5, "see you later"), (10, NOT_YOU))
    assert events.of("decision")[1]["intent"] == "chat.goodbye"
    assert "see you later" not in on_disk() and "six times seven" in on_disk()


@pytest.mark.parametrize("erasing", ["Lyra, forget the key", NOT_YOU])
def test_a_complaint_after_an_erasure_spares_the_earlier_turns(talk, on_disk, erasing):
    talk(
        FACT,
        (6, "Lyra, what's six times seven"),
        (12, "Lyra, what's the date"),
        (18, erasing),
        (24, NOT_YOU),
    )
    assert "six times seven" in on_disk()


def test_a_question_that_is_left_alone_once_memory_has_no_answer_is_not_logged(talk, tmp_path):
    fainter = [(400 * n, "when did we have swordfish", 0.76 - 0.02 * n) for n in range(1, 9)]
    events = talk(FACT, *fainter, settings=OPEN)
    assert ("RETRIEVE", "WAIT") in pairwise(events.actions)
    with contextlib.closing(Database(tmp_path)) as database:
        assert [turn["said"] for turn in database.history.turns()] == events.said


def test_a_remark_after_a_routine_is_not_learned_as_a_phrase(talk, on_disk):
    events = talk(
        (0, "Lyra, every day at 9:01 tell me the time"),
        (80, "I never liked swordfish"),
        (84, "Lyra, that's wrong"),
        (90, "Lyra, set a timer for five minutes"),
    )
    assert events.actions == ["SPEAK", "WAIT", "SPEAK", "SPEAK"]
    assert "swordfish" not in on_disk()


@pytest.mark.parametrize("other", ["what's six times seven", "remember that Ella likes figs"])
def test_forgetting_a_fact_twice_does_not_bring_its_words_back(talk, on_disk, other):
    forget = "Lyra, forget that the key is in the shed"
    talk(FACT, (10, f"Lyra, {other}"), (20, forget), (30, forget), (40, "Lyra, what time is it"))
    assert "shed" not in on_disk().replace("finished", "") and other in on_disk()


@pytest.mark.parametrize("answer", ["no", "yes"])
def test_nor_does_the_offer_to_forget_a_similar_fact(talk, on_disk, answer):
    fact, other = "the spare key is in the greenhouse", "the garage key is on the hook"
    lines = f"remember that {fact}", f"forget that {fact}", f"remember that {other}"
    said = (f"Lyra, {line}" for line in (*lines, lines[1], answer))
    talk(*zip((0, 10, 20, 30, 36), said, strict=True))
    assert "greenhouse" not in on_disk()
    assert (other in on_disk()) is (answer == "no")
