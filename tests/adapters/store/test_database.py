import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from lyra_voice import LyraError
from lyra_voice.adapters.store.database import Database
from tests.support.household import household


def write_sample(number, folder):
    with contextlib.closing(sqlite3.connect(folder / "lyra.db")) as sql:
        sql.executescript(Path(__file__).with_name(f"format_{number}.sql").read_text())


def test_the_first_format_opens_whole(talk, tmp_path):
    write_sample(1, tmp_path)
    assert talk((0, "Lyra, check the timers")).said == [
        "The pasta timer has 5 minutes left. By the way: the 1 minute timer went off 1 hour ago."
    ]
    with contextlib.closing(Database(tmp_path)) as database:
        assert database.history.turns()[0]["said"] == "Pasta timer set for 9 minutes."


def test_the_second_format_opens_whole(tmp_path):
    write_sample(2, tmp_path)
    with household(tmp_path, start="2027-03-02T06:00:00") as home:
        for question, part in {
            "what did we talk about yesterday": "the pasta timer",
            "when is my alarm": "7:00 AM on weekdays",
            "what are my reminders": "12:00 PM on Friday: pay the rent",
            "how long is left": "paused, with 8 minutes and 59 seconds",
            "what's on the list": "milk",
            "read my notes": "the door sticks",
            "where did I put the spare key": "blue pot",
        }.items():
            assert part in home.ask(question)


@pytest.mark.parametrize("only_reading", [False, True])
@pytest.mark.parametrize("killed", [False, True])
def test_a_newer_file_is_refused_untouched(tmp_path, killed, only_reading):
    """One that was killed has its version, and more, only in the write-ahead log."""
    newer, folder = tmp_path / "newer", tmp_path / "state"
    Database(newer).close()
    with contextlib.closing(sqlite3.connect(newer / "lyra.db")) as sql:
        sql.executescript("PRAGMA user_version = 99; ALTER TABLE timers RENAME TO clocks")
        if not killed:
            sql.close()
        shutil.copytree(newer, folder)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert ("lyra.db-wal" in before) == killed
    with pytest.raises(LyraError, match="newer Lyra"):
        Database(folder, only_reading=only_reading)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_a_state_folder_has_one_user_at_a_time(tmp_path):
    with contextlib.closing(Database(tmp_path)), pytest.raises(LyraError, match="Another Lyra"):
        Database(tmp_path)
    Database(tmp_path).close()


def test_a_failed_write_is_said_and_the_time_is_still_told(talk, tmp_path):
    talk()
    with contextlib.closing(sqlite3.connect(tmp_path / "lyra.db")) as sql:
        sql.execute("CREATE TRIGGER broken BEFORE INSERT ON timers BEGIN DELETE FROM absent; END")
    events = talk((0, "Lyra, set a timer for a minute"), (9, "Lyra, what time is it"), until=99)
    assert events.said == ["I couldn't save that, so nothing has changed.", "It's 9:00 AM."]
    assert "Cannot write to" in events.of("error")[0]["message"]
