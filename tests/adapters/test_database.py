import contextlib
import sqlite3
from pathlib import Path

import pytest

from lyra_voice import LyraError
from lyra_voice.adapters.database import Database


def test_the_first_format_opens_whole(talk, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "lyra.db")) as sql:
        sql.executescript(Path(__file__).with_name("format_1.sql").read_text())
    assert talk((0, "Lyra, check the timers")).said == [
        "The pasta timer has 5 minutes left. By the way: the 1 minute timer went off 1 hour ago."
    ]


@pytest.mark.parametrize("problem", ["damaged", "newer Lyra"])
def test_a_file_that_cannot_be_used_is_refused_untouched(tmp_path, problem):
    path = tmp_path / "lyra.db"
    with contextlib.closing(sqlite3.connect(path)) as sql:
        sql.execute("PRAGMA user_version = 99")
    if problem == "damaged":
        path.write_bytes(b"rubbish" * 1000)
    before = path.read_bytes()
    with pytest.raises(LyraError, match=problem):
        Database(tmp_path)
    assert path.read_bytes() == before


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
