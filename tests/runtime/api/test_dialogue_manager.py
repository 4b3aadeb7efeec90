"""`process_dialogue_turn` and its companions."""

import datetime
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from lyra_voice.core.errors import ActionExecutionError, ContextUpdateError
from lyra_voice.runtime.api.dialogue_manager import (
    ActionExecutor,
    DialogueManager,
    process_dialogue_turn,
)
from lyra_voice.skill import Intent
from lyra_voice.skills import BUILT_IN
from tests.support.household import household


@pytest.fixture(params=["function", "object"])
def turn(request, tmp_path):
    """The function keeps nothing in memory, so its context must come back from the store."""

    def asking(process, **where):
        return lambda text, nlu=None, talk="c", user="ann": process(
            "t", talk, user, text, nlu, **where
        )

    if request.param == "function":
        yield asking(process_dialogue_turn, state_dir=tmp_path)
    else:
        with DialogueManager(state_dir=tmp_path) as manager:
            yield asking(manager.process_dialogue_turn)


def said(result):
    return result["va_response_text"]


def test_a_conversation_from_question_to_goodbye(turn):
    assert turn("set a pasta timer") == {
        "success": True,
        "va_response_text": "For how long?",
        "action_taken": None,
        "new_dialogue_state": {
            "conversation_id": "c",
            "status": "active",
            "goal": "timer.set",
            "slots": {"label": "pasta"},
            "awaiting": "length",
        },
    }
    assert turn("fifty")["action_taken"] == "timer.set"
    assert said(turn("no, fifteen")) == "Your pasta timer is set for 15 minutes."
    assert said(turn("undo")) == "I've put the pasta timer back as it was."
    assert turn("goodbye")["new_dialogue_state"]["status"] == "inactive_user_terminated"


def test_conversations_and_users_are_kept_apart(turn):
    turn("set a timer", talk="one")
    turn("remind me tomorrow at five", talk="two")
    turn("remember that the safe code is 4821", talk="three")
    assert turn("ten minutes", talk="one", user="bob")["action_taken"] is None
    assert "4821" not in said(turn("what is the safe code", user="bob"))
    assert turn("ten minutes", talk="one")["action_taken"] == "timer.set"
    assert said(turn("to call Ben", talk="two")).endswith("5:00 PM tomorrow: call Ben.")
    assert "4821" in said(turn("what is the safe code", talk="four"))
    assert turn("forget the safe code")["action_taken"] == "memory.forget"


@pytest.mark.parametrize(
    ("nlu", "reply"),
    [
        ({"intent": "timer.set", "entities": {"seconds": 90}}, "1 minute and 30 seconds"),
        ({"intent": "timer.set", "entities": {"duration": "an hour", "label": "tea"}}, "tea timer"),
        ({"intent": {"name": "list.add"}, "entities": [{"entity": "item", "value": "jam"}]}, "jam"),
        (
            {"intent": "alarm.set", "entities": {"time": "6:15 am", "date": "tomorrow"}},
            "6:15 AM tomorrow",
        ),
        ({"intent": "alarm.set", "entities": {"when": datetime.time(6, 15)}}, "6:15 AM"),
        ({"intent": "date.today", "sentiment": "positive", "confidence": 0.9}, "It's"),
        ({"intent": "timer.set", "entities": {"seconds": 5}, "confidence": 0.4}, "what was that"),
        ({"intent": "a_name_of_its_own", "sentiment": -0.5}, "Lima"),
    ],
)
def test_what_another_program_understood(tmp_path, nlu, reply):
    result = process_dialogue_turn(1, 2, 3, "what time is it in Lima", nlu, state_dir=tmp_path)
    assert reply in said(json.loads(json.dumps(result)))


@pytest.mark.parametrize(
    ("text", "nlu"),
    [
        ("", None),
        (None, None),
        ("x" * 10_001, None),
        ("hi", "timer.set"),
        ("hi", {"confidence": float("nan")}),
        ("hi", {"entities": 3}),
        ("hi", {"intent": "timer.set", "entities": {"seconds": "soon"}}),
        ("hi", {"intent": "alarm.set", "entities": {"when": "blue"}}),
    ],
    ids=range(8),
)
def test_bad_input_is_a_policy_error(tmp_path, text, nlu):
    result = process_dialogue_turn("t", "c", "u", text, nlu, state_dir=tmp_path)
    assert not result["success"] and result["error"].startswith("DialoguePolicyError: ")
    assert "done nothing" in said(result)


def test_a_failure_belongs_to_its_own_turn(turn, monkeypatch):
    monkeypatch.setitem(BUILT_IN.intents, "date.today", Intent(lambda *_: 1 / 0))
    result = turn("what is the date")
    assert (result["success"], result["action_taken"]) == (False, None)
    assert result["error"].startswith("ActionExecutionError: ")
    assert "error" not in turn("what time is it")


def test_a_folder_that_is_in_use(tmp_path):
    with DialogueManager(state_dir=tmp_path) as manager:
        result = process_dialogue_turn("t", "c", "u", "time", state_dir=tmp_path)
        assert result["error"].startswith("ContextUpdateError: Another Lyra")
        with pytest.raises(ContextUpdateError):
            DialogueManager(state_dir=tmp_path)
    assert "closed" in manager.process_dialogue_turn("t", "c", "u", "time")["error"]


def test_a_timer_that_fell_due_between_turns_is_told_of_once(tmp_path):
    long_ago = tmp_path / "long ago"
    with household(long_ago, start="2020-01-01T09:00:00", user="ann") as home:
        home.ask("set a tea timer for a minute")
    replies = [
        said(process_dialogue_turn(n, "c", "ann", "time", state_dir=long_ago)) for n in (1, 2)
    ]
    assert ["the tea timer went off" in reply for reply in replies] == [True, False]


def test_threads_take_turns(turn):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: turn(f"set a timer for {n} hours", talk=n), range(1, 7)))
    assert all(result["success"] for result in results)
    assert said(turn("cancel all timers")) == "Cancel all 6 timers?"


def test_an_action_is_done_or_raises(tmp_path):
    with DialogueManager(state_dir=tmp_path) as manager:
        execute = ActionExecutor(manager).execute_action
        for seconds in (60, 120):
            assert execute("timer.set", {"seconds": seconds}, "ann")["action_taken"] == "timer.set"
        for goal, slots, why in (
            ("taxi.order", {}, "no action"),
            ("timer.set", {}, "For how long"),
            ("timer.set", {"seconds": 0}, "from 1 second"),
            ("timer.cancel_all", {}, "Cancel both"),
        ):
            with pytest.raises(ActionExecutionError, match=why):
                execute(goal, slots, "ann")
        assert "2 timers" in said(execute("timer.cancel_all", {"confirmed": True}, "ann"))


def test_items_that_come_as_separate_entities_are_all_added(tmp_path):
    entities = [{"entity": "item", "value": item} for item in ("milk", "eggs", "jam")]
    with DialogueManager(state_dir=tmp_path) as manager:
        manager.process_dialogue_turn(1, 1, 1, "", {"intent": "list.add", "entities": entities})
        listed = manager.process_dialogue_turn(2, 1, 1, "what is on my shopping list")
    assert "milk, eggs and jam" in listed["va_response_text"]
