"""A store that the first release wrote, with every kind of thing in it, opens with nothing lost."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from lyra_voice import load_config
from lyra_voice.core.messaging import dyads
from lyra_voice.mind.judgement import reflection
from lyra_voice.mind.state import Medium
from lyra_voice.runtime.storage import exporting
from tests.support.household import household

SAMPLE = Path(__file__).with_name("format_2_full.sql").read_text()
SOON = "2027-03-01T09:16:30"
KINDS = {"list", "note", "fact", "phrase", "setting", "notice", "sender", "quiet", "mute"}


def rows(query):
    with contextlib.closing(sqlite3.connect(":memory:")) as sql:
        sql.executescript(SAMPLE)
        return sql.execute(query).fetchall()


@pytest.fixture
def folder(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "lyra.db")) as sql:
        sql.executescript(SAMPLE)
    return tmp_path


@pytest.fixture
def home(folder):
    with household(folder, "notices.remarks=false", start=SOON) as home:
        yield home
        assert not home.of("error", "message")


def test_every_row_is_still_there_after_a_run(folder):
    with household(folder, start=SOON) as home:
        home.conductor.fall_silent()
        assert home.database.recall("echo_path") == rows("SELECT value FROM memories")[0][0]
        (fact,) = (record for record in home.database.records() if record.kind == "fact")
        assert [(fact.vector,)] == rows("SELECT vector FROM records WHERE kind = 'fact'")
    users = exporting.everything(load_config(), folder, None, pytest.fail)["users"]

    records = rows("SELECT user, kind, key, fields FROM records")
    assert {kind for _, kind, _, _ in records} == {*KINDS, "judgement"}
    for user, kind, key, fields in records:
        (now,) = (record for record in users[user]["records"][kind] if record["key"] == key)
        # A sender's last words go on purpose, and a notice that waits is judged anew.
        then = {n: v for n, v in json.loads(fields).items() if n not in ("last_text", "at")}
        assert {name: now[name] for name in then} == then

    for user, kept in users.items():
        whose = f"WHERE user = '{user}'"
        turns = rows(f"SELECT conversation, turn, heard, said, status, intent FROM turns {whose}")
        names = "conversation", "turn", "heard", "said", "status", "intent"
        assert [tuple(turn[name] for name in names) for turn in kept["turns"]] == turns
        talks = rows(f"SELECT id FROM conversations {whose} ORDER BY ended_utc")
        assert [(talk["id"],) for talk in kept["conversations"]] == talks
        timers = rows(f"SELECT kind, label, rung, paused_with FROM timers {whose} ORDER BY id")
        names = "kind", "label", "rung", "paused_with"
        assert [tuple(timer[name] for name in names) for timer in kept["timers"]] == timers


def test_it_all_means_what_it_meant(home):
    assert "the tea timer went off" in home.ask("what time is it")
    for question, parts in {
        "what did we talk about earlier today": ["tea timer"],
        "what's on the shopping list": ["milk, two loaves and jam"],
        "what's on the camping list": ["a tent"],
        "read my notes": ["the door sticks"],
        "where did I put the extra key": ["blue pot"],
        "when is my alarm": ["7:00 AM on weekdays"],
        "what are my reminders": ["12:00 PM on Friday", "pay the rent", "every Sunday"],
        "how long is left on the pasta timer": ["paused, with 8 minutes and 59 seconds"],
        "how long is left on the ham timer": ["1 hour and 45 minutes"],
        "what is the volume": ["40"],
        "tea time": ["4 minutes"],
        "wibble wobble": ["March 1"],
        "what did I miss": ["A parcel has come"],
    }.items():
        reply = home.ask(question)
        assert all(part in reply for part in parts), (question, reply)


def test_the_open_conversation_goes_on_and_each_turn_can_be_undone(home):
    state = home.conductor.state
    (stored,) = rows(
        "SELECT context FROM conversations WHERE user = 'household' AND state = 'active'"
    )
    context = json.loads(stored[0])
    assert [turn.heard for turn in state.dialogue.exchanges] == [
        t["heard"] for t in context["exchanges"]
    ]
    assert [bool(t.undo) for t in state.dialogue.exchanges] == [
        bool(t["undo"]) for t in context["exchanges"]
    ]
    assert "tea timer" in home.ask("say that again")
    for _ in range(3):
        home.ask("undo")
    assert "6:00 PM" in home.ask("what alarms do I have")
    assert "jam" not in (listed := home.ask("what's on the shopping list")) and "milk" in listed


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        ("json_set(context, '$.exchanges[#-1].done.colour', 'red')", True),
        ("json_set(context, '$.set_aside', 7, '$.exchanges[#-1].undo.save', 'x')", True),
        ("substr(context, 1, 40)", False),
    ],
)
def test_context_that_cannot_be_read_is_reported_and_costs_only_itself(folder, damage, kept):
    with contextlib.closing(sqlite3.connect(folder / "lyra.db")) as sql, sql:
        sql.execute(f"UPDATE conversations SET context = {damage}")
    with household(folder, "notices.remarks=false", start=SOON) as home:
        (message,) = home.of("error", "message")
        assert "cannot read" in message
        assert ("haven't said anything" not in home.ask("say that again")) is kept
        before = home.conductor.state
        home.ask("undo")
        assert home.conductor.state.timers == before.timers
        assert home.conductor.state.records["list"] == before.records["list"]


def test_a_programs_open_question_can_be_answered(folder):
    options = {"user": "alice", "medium": Medium.CALLS, "conversation_name": "app"}
    with household(folder, start=SOON, **options) as home:
        assert "5 minute" in home.ask("five minutes")
        assert "stamps" in home.ask("what's on the shopping list")


def test_the_mute_the_quiet_and_the_senders_hold(home):
    state = home.conductor.state
    senders = dyads.listing(state.records["sender"], state.now.wall.timestamp())
    assert {each["name"]: each["silenced"] for each in senders} == {
        "washer": False,
        "door": False,
        "printer": True,
    }
    home.jump(500)
    assert home.conductor.state.muted
    home.jump(100)
    assert not home.conductor.state.muted
    home.jump(2800)
    assert "parcel" not in " ".join(home.of("say", "text"))
    for _ in range(5):
        home.jump(60)
    assert "A parcel has come" in " ".join(home.of("say", "text"))


def test_a_guess_is_still_one_sighting_from_being_learned(home):
    for sentence in ("flurble the wurble", "what time is it in Lima"):
        home.ask(sentence)
    assert "Lima" in home.ask("flurble the wurble")


def test_judgement_keeps_what_it_had_learned(home):
    (stored,) = rows("SELECT fields FROM records WHERE kind = 'judgement' AND user = 'household'")
    then, now = json.loads(stored[0]), json.loads(json.dumps(reflection.kept(home.conductor.state)))
    for part in ("utilities", "calibration", "decisions"):
        assert now[part] == then[part] and then[part]
    assert now["mood"] == pytest.approx(then["mood"], abs=0.1)
