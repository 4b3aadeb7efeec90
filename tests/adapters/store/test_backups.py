"""Backups, and what becomes of a damaged database."""

import contextlib
import random
import shutil
import sqlite3

import pytest

from lyra_voice.adapters.store import damage
from lyra_voice.adapters.store.database import Database
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.storage import forgetting
from tests.support.household import holds, household

LATER = "2027-03-01T09:30:00"


def root_page_of(table, path):
    with contextlib.closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as sql:
        query = "SELECT rootpage FROM sqlite_master WHERE name = ?"
        return sql.execute(query, (table,)).fetchone()[0]


def with_a_bad_page(path, table="records"):
    whole, start = path.read_bytes(), (root_page_of(table, path) - 1) * 4096
    return whole[:start] + b"\xff" * 4096 + whole[start + 4096 :]


DAMAGE = {
    "bad header": lambda path: b"rubbish" * 9 + path.read_bytes()[63:],
    "truncated": lambda path: path.read_bytes()[:9000],
    "emptied": lambda path: b"",
    "inner page": with_a_bad_page,
    "garbled row": lambda path: path.read_bytes().replace(b'"items": [', b'"items"! ['),
    "garbled text": lambda path: path.read_bytes().replace(b"milk", b"m\xff\xfek"),
}


def rest(home, seconds=301):
    """Long enough for a backup."""
    for _ in range(3):  # the end of the conversation is a change too
        home.jump(seconds)
    home.database.backup.wait()
    home.jump(3)


def said(home):
    return " ".join(home.of("say", "text"))


def set_aside(folder):
    return sorted(path.read_bytes() for path in folder.glob("lyra.db.damaged-*[0-9]"))


def spoil(folder, how="bad header"):
    damaged = DAMAGE[how](folder / "lyra.db")
    (folder / "lyra.db").write_bytes(damaged)
    return damaged


@pytest.fixture
def lived_in(tmp_path):
    """Its backup, of 9:00, has the milk and lacks the eggs."""
    with household(tmp_path) as home:
        home.ask("add milk to the list")
        rest(home, 11)
        home.ask("add eggs to the list")
    return tmp_path


@pytest.mark.parametrize("how", DAMAGE)
def test_damage_at_the_start_is_set_aside_and_told_once(lived_in, how):
    damaged = spoil(lived_in, how)
    with household(lived_in, start=LATER) as home:
        rest(home)
        assert said(home) == (
            "My saved data was damaged, so I've set it aside. I'm using my backup from 9:00 AM on "
            "March 1. Anything that you changed after that is missing."
        )
        assert [str(lived_in) in error for error in home.of("error", "message")] == [True]
        assert "milk" in (listed := home.ask("what's on the list")) and "eggs" not in listed
        assert home.database.trouble is None
    with household(lived_in, start=LATER) as home:
        rest(home)
        assert not said(home)
    assert set_aside(lived_in) == [damaged]


@pytest.mark.parametrize("how", DAMAGE)
def test_damage_while_running_costs_nothing_that_was_confirmed(lived_in, how):
    with household(lived_in, start=LATER) as home:
        home.ask("set a timer for two hours")
        home.database.history.empty_the_journal()
        damaged = spoil(lived_in, how)
        rest(home)
        home.jump(1)
        assert "backup from 9:00 AM" in said(home) and "all still here" in said(home)
    assert set_aside(lived_in) == [damaged]
    with household(lived_in, start=LATER) as home:
        assert "milk and eggs" in home.ask("what's on the list")
        assert "2 hour timer" in home.ask("how long is left")


def test_a_request_that_comes_upon_the_damage_is_still_carried_out(lived_in):
    with household(lived_in, start=LATER) as home:
        spoil(lived_in, "inner page")
        home.database._sql.execute("PRAGMA shrink_memory")
        assert "jam" in home.ask("add jam to the list")
        assert set_aside(lived_in)
    with household(lived_in, start=LATER) as home:
        assert "milk, eggs and jam" in home.ask("what's on the list")


def test_any_few_bad_bytes_leave_a_lyra_that_works(lived_in, tmp_path_factory):
    chance, whole = random.Random(0), (lived_in / "lyra.db").read_bytes()
    used = [at for at, byte in enumerate(whole) if byte]
    outcomes = set()
    for _ in range(150):
        folder = shutil.copytree(lived_in, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True)
        at = chance.choice(used)
        (folder / "lyra.db").write_bytes(whole[:at] + chance.randbytes(8) + whole[at + 8 :])
        with contextlib.closing(Database(folder)) as database:
            assert database.trouble is None and database.records() and database.history.turns()
        outcomes.add(bool(set_aside(folder)))
    assert outcomes == {True, False}


def test_with_no_sound_backup_it_starts_afresh_and_keeps_every_file(lived_in):
    first = spoil(lived_in)
    (lived_in / "lyra.db.backup").write_bytes(b"worn out")
    with household(lived_in) as home:
        home.jump(1)
        assert "no backup" in said(home) and "milk" not in home.ask("what's on the list")
    second = spoil(lived_in)
    Database(lived_in).close()
    assert set_aside(lived_in) == sorted([first, second]) and holds(lived_in, "worn out")


def test_the_news_waits_for_the_morning_and_for_a_lyra_that_can_tell_it(lived_in):
    spoil(lived_in)
    Database(lived_in).close()
    with household(lived_in, "quiet.hours=10pm-7am", start="2027-03-02T06:00:00") as home:
        rest(home)
        assert home.of("error", "message") and not said(home)
        rest(home, 3600)
        assert "damaged" in said(home)


def test_what_rang_after_the_backup_does_not_ring_again(tmp_path):
    with household(tmp_path) as home:
        home.ask("set an alarm for 9:01 am every day")
        home.ask("set a tea timer for 50 seconds")
        home.ask("set a rice timer for 90 seconds")
        rest(home, 11)
        home.jump(24)
        assert home.of("ring", "kind") == ["timer", "alarm"]
        home.ask("stop")
    spoil(tmp_path)
    with household(tmp_path, start="2027-03-01T09:01:10") as home:
        home.jump(30)
        assert home.of("ring", "label") == ["rice"]
        home.jump(86_400)
        assert home.of("ring", "kind") == ["timer", "alarm"]


def test_a_backup_follows_changes_at_a_quiet_moment_and_at_no_other(tmp_path):
    backup = tmp_path / "lyra.db.backup"
    with household(tmp_path) as home:
        for item in ("milk", "eggs", "jam") * 5:
            home.ask(f"add {item} to the list")
        home.database.backup.wait()
        assert not backup.exists()
        rest(home)
        assert holds(tmp_path, "jam", backup.name)
        taken = backup.stat()
        rest(home, 3600)
    with household(tmp_path, start=LATER) as home:
        rest(home)
        before = home.database.revision
        home.lyra.hear("did you see the match last night")
        rest(home)
        assert home.database.revision != before  # why it kept silent is stored
    assert (backup.stat().st_ino, backup.stat().st_mtime) == (taken.st_ino, taken.st_mtime)
    assert backup.stat().st_mode & 0o077 == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lock", "lyra.db", backup.name]


@pytest.mark.parametrize("how", ["aloud", "running", "stopped", "expiry"])
def test_forgetting_reaches_the_backup(tmp_path, how):
    with household(tmp_path, "history.days=1") as home:
        home.ask("add milk to the list")
        home.ask("what time is it in Reykjavik")
        rest(home, 11)
        assert holds(tmp_path, "Reykjavik", "*.backup")
        if how == "aloud":
            home.ask("forget this conversation")
        elif how == "running":
            home.conductor.forget(Erasure(phrase="Reykjavik"))
        elif how == "expiry":
            rest(home, 2 * 86_400)
            rest(home)
    if how == "stopped":
        forgetting.forget(forgetting.Wish(load_locale("en"), "Reykjavik"), tmp_path)
    assert not holds(tmp_path, "Reykjavik") and holds(tmp_path, "milk", "*.backup")
    assert forgetting.caveats(tmp_path) == []


@pytest.mark.parametrize("how", ["aloud", "stopped", "expiry"])
def test_a_file_that_was_set_aside_is_no_hiding_place(lived_in, how):
    spoil(lived_in)
    with household(lived_in, start=LATER) as home:
        rest(home, 86_400)
        assert set_aside(lived_in) and holds(lived_in, "add eggs")
        if how == "aloud":
            home.ask("remember that Ann likes tulips")
            home.ask("forget that")
        elif how == "expiry":
            rest(home, 31 * 86_400)
    if how == "stopped":
        forgetting.forget(forgetting.Wish(load_locale("en"), "eggs"), lived_in)
    assert not set_aside(lived_in) and not holds(lived_in, "add eggs")


def heard(home):
    return [turn["heard"] for turn in home.database.history.turns() if turn["heard"]]


def test_damage_while_running_costs_the_log_nothing(tmp_path):
    sentences = ["add milk to the list", "what time is it", "add eggs to the list"]
    with household(tmp_path) as home:
        home.ask(sentences[0])
        rest(home, 11)
        for sentence in sentences[1:]:
            home.ask(sentence)
        home.database.history.empty_the_journal()
        spoil(tmp_path)
        rest(home)
        assert set_aside(tmp_path) and heard(home) == sentences


def test_the_log_since_the_backup_is_taken_from_a_file_that_is_damaged_elsewhere(lived_in):
    spoil(lived_in, "inner page")
    with household(lived_in, start=LATER) as home:
        assert heard(home) == ["add milk to the list", "add eggs to the list"]


def test_damage_to_the_log_costs_no_change_since_the_backup(lived_in):
    path = lived_in / "lyra.db"
    path.write_bytes(with_a_bad_page(path, "turns"))
    with household(lived_in, start=LATER) as home:
        rest(home)
        assert "all still here" in said(home) and "milk and eggs" in home.ask("what's on the list")


def test_turns_that_the_disk_refused_are_logged_once_it_takes_them(tmp_path):
    with household(tmp_path) as home:
        home.database._sql.execute("PRAGMA query_only = ON")
        home.ask("what time is it")
        assert heard(home) == []
        home.database._sql.execute("PRAGMA query_only = OFF")
        home.jump(3)
        assert heard(home) == ["what time is it"]


@pytest.fixture
def shared(tmp_path):
    """The backup has Alice's list and the household's fact, and lacks the household's eggs."""
    with household(tmp_path, user="alice") as home:
        home.ask("add milk to the list")
    with household(tmp_path) as home:
        home.ask("remember that the spare key is under the flowerpot")
        rest(home, 11)
        home.ask("add eggs to the list")
    return tmp_path


def spoil_unnoticed(home):
    home.database.history.empty_the_journal()
    path = home.database.folder / "lyra.db"
    path.write_bytes(with_a_bad_page(path, "memories"))


def assert_only_the_key_is_gone(folder):
    assert holds(folder, "milk", "*.backup") and holds(folder, "eggs", "*.backup")
    assert not holds(folder, "flowerpot", "*.backup") and not holds(folder, "flowerpot", "*.db")
    with household(folder, user="alice", start=LATER) as home:
        assert [turn["heard"] for turn in home.database.history.turns("alice")] == [
            "add milk to the list"
        ]
        assert "milk" in home.ask("what's on the list")
    with household(folder, start=LATER) as home:
        assert "eggs" in home.ask("what's on the list")
        assert "flowerpot" not in home.ask("where is the spare key")


@pytest.mark.parametrize("how", ["aloud", "running"])
def test_forgetting_in_a_file_with_unnoticed_damage_costs_nothing_else(shared, how):
    with household(shared, start=LATER) as home:
        home.jump(1)
        spoil_unnoticed(home)
        if how == "aloud":
            home.ask("forget about the spare key")
        else:
            home.conductor.forget(Erasure(phrase="spare key"))
        assert not holds(shared, "flowerpot")
    assert_only_the_key_is_gone(shared)


def test_damage_in_the_middle_of_forgetting_costs_nothing_else(shared, monkeypatch):
    with household(shared, start=LATER) as home:

        def spoiled_first(now):
            monkeypatch.undo()
            spoil_unnoticed(home)
            home.database.backup.renew_or_remove(now)

        monkeypatch.setattr(home.database.backup, "renew_or_remove", spoiled_first)
        home.ask("forget about the spare key")
        assert not holds(shared, "flowerpot")
    assert_only_the_key_is_gone(shared)


def test_forgetting_fails_and_leaves_the_backup_while_the_file_cannot_be_read(shared, monkeypatch):
    def unreadable(_path):
        raise sqlite3.OperationalError("disk I/O error")

    with household(shared, start=LATER) as home:
        monkeypatch.setattr(damage, "read_in_use", unreadable)
        assert "couldn't" in home.ask("forget about the spare key")
        assert holds(shared, "milk", "*.backup")
        monkeypatch.undo()
        home.ask("forget about the spare key")
    assert_only_the_key_is_gone(shared)


def test_a_file_is_not_checked_again_while_it_is_as_this_process_left_it(lived_in, monkeypatch):
    monkeypatch.setattr(damage, "read_at_rest", lambda *_, **__: pytest.fail("it was read whole"))
    for _ in range(3):
        with contextlib.closing(Database(lived_in)) as database:
            database.remember("anything", b"new")
            assert database.records()


@pytest.mark.parametrize("when", ["open", "closed"])
def test_a_file_that_another_wrote_to_is_checked_again(lived_in, when):
    with contextlib.closing(Database(lived_in)):
        if when == "open":
            spoil(lived_in, "garbled row")
    if when == "closed":
        spoil(lived_in, "garbled row")
    Database(lived_in).close()
    assert set_aside(lived_in)
