"""The state folder's one SQLite file."""

import contextlib
import fcntl
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Store
from lyra_voice.core.errors import LyraError
from lyra_voice.core.meaning import Timer
from lyra_voice.core.records import Record
from lyra_voice.core.reports import Closed

# The format's version is the number of migrations that a file has had. Only ever append.
_MIGRATIONS = [
    """
    CREATE TABLE timers (
        id INTEGER PRIMARY KEY,
        label TEXT,
        seconds INTEGER NOT NULL,
        due_utc REAL NOT NULL,
        rung INTEGER NOT NULL
    );
    CREATE TABLE closures (
        id INTEGER PRIMARY KEY,
        at_utc REAL NOT NULL,
        status TEXT NOT NULL,
        played TEXT NOT NULL
    );
    CREATE TABLE memories (name TEXT PRIMARY KEY, value BLOB NOT NULL);
    """,
    """
    CREATE TABLE records (
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        user TEXT NOT NULL,
        fields TEXT NOT NULL,
        vector BLOB NOT NULL,
        UNIQUE (kind, key, user)
    );
    """,
]
_CLOSURES_KEPT = 1000


class Database:
    """Holds the state folder's lock until it is closed. Failures raise `LyraError`."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "lyra.db"
        with contextlib.ExitStack() as opened:
            try:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                fcntl.flock(
                    opened.enter_context((folder / "lock").open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB
                )
                if not self._path.exists():
                    self._path.touch(mode=0o600)
            except BlockingIOError:
                raise LyraError(
                    f"Another Lyra is using {folder}. Stop it, or choose another --state-dir."
                ) from None
            except OSError as error:
                raise LyraError(
                    f"Cannot keep state in {folder}: {error.strerror}. Choose another --state-dir."
                ) from None
            with self._explained("open"):
                self._sql = opened.enter_context(contextlib.closing(sqlite3.connect(self._path)))
                self._migrate()
            self.close = opened.pop_all().close

    def timers(self, now: Moment) -> tuple[Timer, ...]:
        origin = now.wall.timestamp() - now.elapsed
        with self._explained("read"):
            rows = self._sql.execute("SELECT id, label, seconds, due_utc, rung FROM timers")
            # A Pi with no clock may wake in the past; no timer has more left than its length.
            return tuple(
                Timer(key, label, length, min(due - origin, now.elapsed + length), bool(rung))
                for key, label, length, due, rung in rows
            )

    def records(self) -> tuple[Record, ...]:
        with self._explained("read"):
            rows = self._sql.execute("SELECT * FROM records ORDER BY rowid")
            return tuple(
                Record(kind, key, json.loads(fields), user, vector)
                for kind, key, user, fields, vector in rows
            )

    def change(self, changes: Store, now: Moment) -> None:
        save, delete = changes.save, changes.delete
        origin = now.wall.timestamp() - now.elapsed
        with self._explained("write to"), self._sql:
            self._sql.executemany("DELETE FROM timers WHERE id = ?", [(key,) for key in delete])
            self._sql.executemany(
                "INSERT OR REPLACE INTO timers VALUES (?, ?, ?, ?, ?)",
                [(t.id, t.label, t.seconds, origin + t.due, t.rung) for t in save],
            )
            self._sql.executemany(
                "DELETE FROM records WHERE kind = ? AND key = ? AND user = ?",
                [(r.kind, r.key, r.user) for r in changes.drop],
            )
            self._sql.executemany(
                "INSERT INTO records VALUES (?, ?, ?, ?, ?) ON CONFLICT (kind, key, user) "
                "DO UPDATE SET fields = excluded.fields, vector = excluded.vector",
                [(r.kind, r.key, r.user, json.dumps(r.fields), r.vector) for r in changes.keep],
            )

    def record(self, closure: Closed, now: Moment) -> None:
        with self._explained("write to"), self._sql:
            row = self._sql.execute(
                "INSERT INTO closures (at_utc, status, played) VALUES (?, ?, ?)",
                (now.wall.timestamp(), closure.status, closure.played),
            ).lastrowid
            self._sql.execute("DELETE FROM closures WHERE id <= ? - ?", (row, _CLOSURES_KEPT))

    def recall(self, name: str) -> bytes | None:
        with self._explained("read"):
            row = self._sql.execute("SELECT value FROM memories WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def remember(self, name: str, value: bytes) -> None:
        with self._explained("write to"), self._sql:
            self._sql.execute("INSERT OR REPLACE INTO memories VALUES (?, ?)", (name, value))

    def _migrate(self) -> None:
        (version,) = self._sql.execute("PRAGMA user_version").fetchone()
        if version > len(_MIGRATIONS):
            raise LyraError(f"{self._path} was written by a newer Lyra. Upgrade Lyra to open it.")
        self._sql.execute("PRAGMA journal_mode = WAL")
        self._sql.execute("PRAGMA synchronous = FULL")  # less can lose a commit at a power cut
        for number, script in enumerate(_MIGRATIONS[version:], version + 1):
            self._sql.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")

    @contextlib.contextmanager
    def _explained(self, doing: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            fix = "Check that its disk has room and can be written to."
            raise LyraError(f"Cannot {doing} {self._path}: {error}. {fix}") from error
        except sqlite3.DatabaseError as error:
            fix = "Move it aside, and Lyra will start a new one."
            raise LyraError(f"{self._path} is damaged: {error}. {fix}") from error
