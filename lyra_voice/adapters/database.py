"""The state folder's one SQLite file."""

import contextlib
import fcntl
import json
import math
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from lyra_voice.adapters.history import History
from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Store
from lyra_voice.core.erasure import Erasure, text_of
from lyra_voice.core.errors import LyraError
from lyra_voice.core.records import HOUSEHOLD, Record
from lyra_voice.core.timers import Kind, Timer

FILE = "lyra.db"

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
    ALTER TABLE timers RENAME TO old_timers;
    CREATE TABLE timers (
        user TEXT NOT NULL,
        id INTEGER NOT NULL,
        label TEXT,
        seconds INTEGER NOT NULL,
        due_utc REAL,
        rung INTEGER NOT NULL,
        kind TEXT NOT NULL,
        local_time TEXT,
        weekdays TEXT NOT NULL,
        paused_with REAL,
        PRIMARY KEY (user, id)
    );
    INSERT INTO timers SELECT 'household', *, 'timer', NULL, '', NULL FROM old_timers;
    DROP TABLE old_timers;
    CREATE TABLE conversations (
        user TEXT NOT NULL,
        id TEXT NOT NULL,
        began_utc REAL NOT NULL,
        ended_utc REAL NOT NULL,
        state TEXT NOT NULL,
        context TEXT,
        PRIMARY KEY (user, id)
    );
    CREATE TABLE turns (
        id INTEGER PRIMARY KEY,
        user TEXT NOT NULL,
        conversation TEXT,
        turn TEXT,
        at_utc REAL NOT NULL,
        heard TEXT NOT NULL,
        said TEXT NOT NULL,
        status TEXT NOT NULL,
        intent TEXT,
        topics TEXT NOT NULL
    );
    CREATE INDEX turns_by_time ON turns (at_utc);
    INSERT INTO turns (user, at_utc, heard, said, status, topics)
        SELECT 'household', at_utc, '', played, status, '[]' FROM closures;
    DROP TABLE closures;
    """,
]


class FolderInUseError(LyraError):
    """Another Lyra holds the state folder's lock."""


class Database:
    """Holds the state folder's lock until it is closed. Failures raise `LyraError`."""

    def __init__(self, folder: Path, *, only_reading: bool = False) -> None:
        """With `only_reading`, another Lyra may be running on the folder."""
        self.folder = folder
        self._path = folder / FILE
        with contextlib.ExitStack() as opened:
            try:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                lock = opened.enter_context((folder / "lock").open("a"))
                if not self._path.exists():
                    self._path.touch(mode=0o600)
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if not only_reading:
                    raise FolderInUseError(
                        f"Another Lyra is using {folder}. Stop it, or choose another --state-dir."
                    ) from None
            except OSError as error:
                raise LyraError(
                    f"Cannot keep state in {folder}: {error.strerror}. Choose another --state-dir."
                ) from None
            with self._explained("open"):
                connection = sqlite3.connect(self._path, check_same_thread=False)
                self._sql = opened.enter_context(contextlib.closing(connection))
                self._migrate()
            if only_reading:
                fcntl.flock(lock, fcntl.LOCK_UN)
            self.history = History(self._sql, self._explained)
            self.close = opened.pop_all().close

    def users(self) -> list[str]:
        tables = ("records", "timers", "conversations", "turns")
        query = " UNION ".join(f"SELECT user FROM {table}" for table in tables)
        with self._explained("read"):
            return [user for (user,) in self._sql.execute(query)]

    def timers(self, now: Moment, user: str = HOUSEHOLD) -> tuple[Timer, ...]:
        with self._explained("read"):
            rows = self._sql.execute("SELECT * FROM timers WHERE user = ? ORDER BY id", (user,))
            return tuple(
                Timer(
                    key,
                    label,
                    seconds,
                    math.inf if due is None else due - now.origin,
                    bool(rung),
                    Kind(kind),
                    datetime.fromisoformat(at) if at else None,
                    frozenset(map(int, weekdays)),
                    paused_with,
                )
                for _, key, label, seconds, due, rung, kind, at, weekdays, paused_with in rows
            )

    def records(self, user: str = HOUSEHOLD) -> tuple[Record, ...]:
        with self._explained("read"):
            rows = self._sql.execute("SELECT * FROM records WHERE user = ? ORDER BY rowid", (user,))
            return tuple(
                Record(kind, key, json.loads(fields), user, vector)
                for kind, key, user, fields, vector in rows
            )

    def change(self, changes: Store, now: Moment, user: str = HOUSEHOLD) -> None:
        """All of it or none. Whoever a record names, it is kept for `user`.

        If it erases anything, `scrub` must follow.
        """
        with self._explained("write to"), self._sql:
            self._write(changes, now, user)
            if changes.erase:
                self.history.erase(changes.erase, user)

    def erase(self, erasure: Erasure, now: Moment) -> dict[str, int]:
        """Returns how many of each kind of thing were removed or cut down."""
        counts: dict[str, int] = {}
        with self._explained("write to"), self._sql:
            for user in [erasure.user] if erasure.user else self.users():
                for kind in self._erase(erasure, now, user):
                    counts[kind] = counts.get(kind, 0) + 1
        self.scrub()
        return counts

    def scrub(self) -> None:
        """Deleted rows are zeroed, but old copies of them lie in the write-ahead log, and in the
        unused part of pages that they were moved from."""
        with contextlib.suppress(sqlite3.OperationalError):  # rebuilding the file takes room
            self._sql.execute("VACUUM")
        self.history.empty_the_journal()

    def recall(self, name: str) -> bytes | None:
        with self._explained("read"):
            row = self._sql.execute("SELECT value FROM memories WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def remember(self, name: str, value: bytes) -> None:
        with self._explained("write to"), self._sql:
            self._sql.execute("INSERT OR REPLACE INTO memories VALUES (?, ?)", (name, value))

    def _erase(self, erasure: Erasure, now: Moment, user: str) -> Iterator[str]:
        quoted = []
        for record in self.records(user) if erasure.reaches_records else ():
            if (rest := erasure.rest_of_record(record)) is not record:
                self._write(
                    Store(None, keep=(rest,)) if rest else Store(None, drop=(record,)), now, user
                )
                quoted += [text_of(dict(record.fields))] if record.kind == "fact" else []
                cut = _entries(record) - _entries(rest) if rest else 0
                yield from [f"{record.kind} item"] * cut or [record.kind]
        for timer in self.timers(now, user):
            if (left := erasure.rest_of_timer(timer)) is not timer:
                self._write(
                    Store(None, (left,)) if left else Store(None, delete=(timer.id,)), now, user
                )
                yield "label" if left else timer.kind
        # A fact may have been told, corrected or read back in words other than those given.
        yield from ["turn"] * self.history.erase(replace(erasure, quoted=tuple(quoted)), user)

    def _write(self, changes: Store, now: Moment, user: str) -> None:
        self._sql.executemany(
            "DELETE FROM timers WHERE user = ? AND id = ?", [(user, key) for key in changes.delete]
        )
        self._sql.executemany(
            "INSERT OR REPLACE INTO timers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(user, *_columns(timer, now)) for timer in changes.save],
        )
        self._sql.executemany(
            "DELETE FROM records WHERE kind = ? AND key = ? AND user = ?",
            [(record.kind, record.key, user) for record in changes.drop],
        )
        self._sql.executemany(
            "INSERT INTO records VALUES (?, ?, ?, ?, ?) ON CONFLICT (kind, key, user) "
            "DO UPDATE SET fields = excluded.fields, vector = excluded.vector",
            [(r.kind, r.key, user, json.dumps(dict(r.fields)), r.vector) for r in changes.keep],
        )

    def _migrate(self) -> None:
        (version,) = self._sql.execute("PRAGMA user_version").fetchone()
        if version > len(_MIGRATIONS):
            raise LyraError(f"{self._path} was written by a newer Lyra. Upgrade Lyra to open it.")
        self._sql.execute("PRAGMA journal_mode = WAL")
        self._sql.execute("PRAGMA synchronous = FULL")  # less can lose a commit at a power cut
        self._sql.execute("PRAGMA secure_delete = ON")
        self._sql.execute("PRAGMA temp_store = MEMORY")  # or VACUUM would leave a copy elsewhere
        for number, script in enumerate(_MIGRATIONS[version:], version + 1):
            self._sql.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")

    @contextlib.contextmanager
    def _explained(self, doing: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            fix = "Check that its disk has room and can be written to."
            raise LyraError(f"Cannot {doing} {self._path}: {error}. {fix}") from error
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError, TypeError, ValueError) as error:
            fix = "A skill may keep only text, numbers, and lists and tables of those."
            raise LyraError(f"Cannot {doing} {self._path}: {error}. {fix}") from error
        except sqlite3.DatabaseError as error:
            fix = "Move it aside, and Lyra will start a new one."
            raise LyraError(f"{self._path} is damaged: {error}. {fix}") from error


def _entries(record: Record) -> int:
    return sum(len(value) for value in record.fields.values() if isinstance(value, list))


def _columns(timer: Timer, now: Moment) -> Iterable[object]:
    due = now.origin + timer.due if timer.paused_with is None else None
    at, weekdays = timer.at and timer.at.isoformat(), "".join(map(str, sorted(timer.repeats)))
    return (
        timer.id,
        timer.label,
        timer.seconds,
        due,
        timer.rung,
        timer.kind,
        at,
        weekdays,
        timer.paused_with,
    )
