"""`lyra history`, `export` and `forget`, and that what is forgotten is gone."""

import contextlib
import gc
import json
import sqlite3
import sys
import types

import pytest
from typer.testing import CliRunner

from lyra_voice import LyraError
from lyra_voice.cli.app import app
from lyra_voice.core.stored.erasure import Erasure
from tests.support.household import holds, household

SECRET = "swordfish"
FACT = f"remember that the shed password is {SECRET}"


@pytest.fixture
def run(tmp_path):
    def invoke(*arguments):
        arguments = [*arguments, "--state-dir", str(tmp_path)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    return invoke


def in_memory(home, text):
    """Searches all that the conductor can reach, and the package's caches."""
    modules = [module for name, module in sys.modules.items() if name.startswith("lyra_voice")]
    seen = {id(home.events), *map(id, sys.modules.values())}
    seen |= {id(vars(module)) for module in sys.modules.values() if hasattr(module, "__dict__")}
    waiting = [home.conductor, *(value for module in modules for value in vars(module).values())]
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen or isinstance(thing, type | types.FunctionType | types.CodeType):
            continue
        seen.add(id(thing))
        if isinstance(thing, str) and text in thing.lower():
            return thing
        waiting += gc.get_referents(thing)
        waiting += list(thing) if isinstance(thing, dict) else []
    return None


def test_the_history_is_what_was_heard_and_played(talk, run):
    talk((0, "Lyra, what time is it?"), (30, "nice weather"), (60, "Lyra, help"), (61, "stop"))
    assert run("history").splitlines() == [
        "2027-03-01 09:00",
        "  You:  what time is it?",
        "  Lyra: It's 9:00 AM.",
        "  You:  help",
        "  Lyra: I can set [cut off]",
        "  You:  stop",
    ]
    (last,) = map(json.loads, run("history", "--json", "--limit", "1").splitlines())
    assert (last["intent"], last["at"]) == ("control.stop", "2027-03-01T09:01:01+00:00")


def test_reading_makes_no_state_folder(tmp_path, run):
    assert (run("history"), json.loads(run("export"))["users"]) == ("", {})
    assert "nothing" in run("forget", "--all")
    assert not list(tmp_path.iterdir())


def test_the_export_holds_everything_while_lyra_runs(tmp_path, run):
    with household(tmp_path) as home:
        for sentence in (FACT, "add milk to the list", "wake me at seven on weekdays", "goodbye"):
            home.ask(sentence)
        kept = json.loads(run("export"))["users"]["household"]
    assert kept["records"]["fact"][0]["text"] == f"the shed password is {SECRET}"
    assert kept["records"]["list"][0]["items"] == ["milk"]
    assert [(timer["kind"], timer["due"]) for timer in kept["timers"]] == [
        ("alarm", "2027-03-02T07:00:00+00:00")
    ]
    assert len(kept["turns"]) == 4
    assert {"name": "list", "subject": "shopping"} in kept["conversations"][0]["topics"]


def test_how_conversations_end(tmp_path):
    with household(tmp_path, "notices.remarks=false") as home:

        def standings():
            return [
                talk.standing for talk in home.conductor.journal.summaries(home.conductor.state)
            ]

        home.ask("time")
        assert standings() == ["active"]
        home.jump(301)
        for sentence in ("goodbye", "flurble", "wurble", "gurble"):
            home.ask(sentence)
        assert standings() == [
            "inactive_timeout",
            "inactive_user_terminated",
            "inactive_system_terminated",
        ]
        home.jump(2 * 86_400)
        assert set(standings()) == {"archived"}


def test_forgetting_words_takes_all_that_holds_them_and_nothing_else(tmp_path, run):
    with household(tmp_path) as home:
        for sentence in (
            FACT,
            "what is the shed password",
            f"add milk and {SECRET} to the list",
            f"remind me at five to cook the {SECRET}",
            f"set a {SECRET} timer for an hour",
            "remember that Ann likes tulips",
        ):
            home.ask(sentence)
    assert holds(tmp_path, SECRET)
    assert (
        run("forget", "Swordfish")
        == "Forgotten: 1 fact, 1 list item, 1 reminder, 1 label, 5 turns.\n"
    )
    assert not holds(tmp_path, SECRET) and not holds(tmp_path, "shed")
    with household(tmp_path) as home:
        assert "milk" in home.ask("what's on the list")
        assert "tulips" in home.ask("what does Ann like")
        assert "The 1 hour timer" in home.ask("how long is left")


def test_forgetting_the_last_conversation(talk, run):
    talk((0, "Lyra, what time is it in Tokyo"), (600, "Lyra, what time is it in Lima"))
    assert run("forget", "--last") == "Forgotten: 1 turn.\n"
    assert "Tokyo" in run("export") and "Lima" not in run("export")


def test_forgetting_everything_leaves_alarms_and_settings(tmp_path, run):
    with household(tmp_path) as home:
        for sentence in (FACT, "note that Bob owes me", "wake me at seven", "volume 40"):
            home.ask(sentence)
    run("forget", "--all")
    assert not any(holds(tmp_path, text) for text in (SECRET, "owes", "wake me"))
    with household(tmp_path) as home:
        assert "7:00 AM" in home.ask("when is my alarm")
        assert "40" in home.ask("what is the volume")


@pytest.mark.parametrize("arguments", [(), ("...",), ("key", "--all"), ("--last", "--all")])
def test_forget_must_be_told_one_thing(run, arguments):
    with pytest.raises(LyraError, match="Say what to forget"):
        run("forget", *arguments)


def test_forget_does_not_go_behind_the_back_of_a_typed_session(tmp_path, run):
    with household(tmp_path), pytest.raises(LyraError, match="End it"):
        run("forget", "--all")


@pytest.mark.parametrize(
    "how",
    ["forget the shed password", "forget that", Erasure(phrase="shed"), Erasure(everything=True)],
)
def test_a_running_lyra_forgets_on_disk_and_in_memory(tmp_path, how):
    with household(tmp_path) as home:
        for sentence in ("what time is it", FACT, "say that again", "what's the shed password"):
            home.ask(sentence)
        assert holds(tmp_path, SECRET) and in_memory(home, SECRET)
        if isinstance(how, str):
            assert "forgotten" in home.ask(how)
        else:
            home.conductor.forget(how)
        for text in (SECRET, "the shed password"):
            assert not holds(tmp_path, text)
            assert in_memory(home, text) is None
        replies = [
            home.ask(text)
            for text in ("say that again", "go on", "undo", "what's the shed password")
        ]
        assert SECRET not in " ".join(replies)


def test_a_reply_that_is_cut_short_by_forgetting_cannot_be_taken_up_again(tmp_path):
    with household(tmp_path) as home:
        home.lyra.hear(FACT, called=True)
        while not home.lyra.speaking:
            home.lyra.play(0)
        home.lyra.play(0.5)
        home.conductor.forget(Erasure(phrase=SECRET))
        assert home.ask("go on") == "That was all."
        assert not holds(tmp_path, "shed")


def test_what_was_not_meant_for_lyra_leaves_the_history(talk, tmp_path, run):
    talk(
        (0, "Lyra, what time is it"),
        (4, f"add {SECRET} to the list"),
        (9, "I wasn't talking to you"),
    )
    assert not holds(tmp_path, SECRET)
    assert "what time is it" in run("history")


def test_the_history_expires_while_lyra_is_idle_and_facts_do_not(tmp_path):
    with household(tmp_path, "history.days=2") as home:
        home.ask("what time is it in Reykjavik")
        home.ask(FACT)
        home.jump(86_400)
        assert "Reykjavik" in home.ask("what did we talk about yesterday")
        home.jump(2.1 * 86_400)
        assert not holds(tmp_path, "Reykjavik")
        assert "no earlier" in home.ask("what did we talk about")
        assert SECRET in home.ask("what's the shed password")


def test_with_no_retention_nothing_is_logged(talk, tmp_path):
    lines = (0, "Lyra, what time is it in Reykjavik"), (5, "and in Lima")
    assert "Lima" in talk(*lines, settings=["history.days=0"]).said[1]
    assert not holds(tmp_path, "Reykjavik")


def test_the_log_is_not_written_before_a_reply_has_begun(tmp_path):
    with household(tmp_path) as home:
        home.lyra.hear("help", called=True)
        home.lyra.play(1)
        home.lyra.hear("set a timer for a minute", called=True)
        assert home.database.history.turns() == []
        home.lyra.play(0.1)
        assert [turn["heard"] for turn in home.database.history.turns()] == ["help"]


def test_text_that_a_reader_held_in_the_journal_goes_once_it_lets_go(tmp_path):
    with household(tmp_path) as home:
        home.database._sql.execute("PRAGMA busy_timeout = 0")
        home.ask(FACT)
        with contextlib.closing(sqlite3.connect(tmp_path / "lyra.db")) as reader:
            reader.execute("BEGIN").execute("SELECT * FROM records").fetchall()
            assert "forgotten" in home.ask("forget the shed password")
            assert "still in its journal" in home.of("error", "message")[0]
        home.jump(61)
        assert not holds(tmp_path, SECRET)


def test_damaged_words_do_not_stop_the_export(tmp_path):
    with household(tmp_path) as home:
        home.ask(FACT)
    (tmp_path / "learned.npz").write_bytes(b"PK\3\4 half a file")
    result = CliRunner().invoke(app, ["export", "--state-dir", str(tmp_path)])
    assert result.exit_code == 0 and "learned.npz is damaged" in result.stderr
    assert SECRET in result.stdout and json.loads(result.stdout)["words"] == []


@pytest.mark.parametrize("command", ["history", "export", "words"])
def test_a_backup_without_its_database_is_named(tmp_path, run, command):
    (tmp_path / "lyra.db.backup").touch()
    with pytest.raises(LyraError, match=r"lyra\.db\.backup\. Start or restart Lyra"):
        run(command)
