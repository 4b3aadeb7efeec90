"""Whole database files: reading one into memory and checking it, writing one, setting one aside."""

import contextlib
import itertools
import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from lyra_voice.adapters.store import schema
from lyra_voice.core.clock import Moment, RealClock
from lyra_voice.core.errors import LyraError
from lyra_voice.core.stored.conversation import Standing, Topic
from lyra_voice.files import atomic

Stamp = tuple[int, ...]

_ASIDE = "damaged"
_DISK_CODES = (
    *(sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY),
    *(sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL),
)


class DamagedError(LyraError):
    def __init__(self, path: Path, cause: str) -> None:
        fix = "When Lyra runs, it sets the file aside and uses its backup."
        super().__init__(f"{path} is damaged: {cause}. {fix}")


_UNREADABLE = (DamagedError, OSError, sqlite3.Error, ValueError, TypeError)


def new() -> sqlite3.Connection:
    empty = _in_memory()
    schema.migrate(empty, 0)
    return empty


def read_at_rest(path: Path, *, may_be_new: bool = False) -> sqlite3.Connection:
    """A checked copy of a file that nobody is writing to. It needs no room, and changes no byte."""
    if may_be_new and not _size(path) and not _size(_log_of(path)):
        return new()
    return _read(path, _at_rest(path), alone=True)


def read_in_use(path: Path) -> sqlite3.Connection:
    """A checked copy of what is on the disk, whatever its writer has cached."""
    return _read(path, "mode=ro", alone=False)


def is_sound(path: Path) -> bool:
    """A disk that cannot be read just now is not taken for damage."""
    try:
        with contextlib.suppress(sqlite3.OperationalError):
            read_in_use(path).close()
    except DamagedError:
        return False
    return True


def stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def seal(path: Path) -> Stamp | None:
    """The file is dated back a little, so that even a write in the same clock tick shows."""
    try:
        status = path.stat()
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns - 1))
    except OSError:
        return None
    return stamp(path)


def is_as_left(path: Path, sealed: Stamp) -> bool:
    return stamp(path) == sealed and not _size(_log_of(path))


def is_of_the_disk(error: Exception) -> bool:
    """Otherwise it may be of what the file holds."""
    return isinstance(error, OSError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _DISK_CODES


def write_whole(copy: sqlite3.Connection, path: Path, timestamp: float | None = None) -> None:
    """A crash leaves the old file or the new one. Nothing that was deleted is in the new one."""
    unfinished = _unfinished(path)
    try:
        _discard(unfinished)  # left by a crash
        with atomic.replacing(path, unfinished):
            copy.execute("VACUUM INTO ?", (unfinished.absolute().as_uri(),))
            if timestamp is not None:
                os.utime(unfinished, (timestamp, timestamp))
    finally:
        _discard(unfinished)


def remove(path: Path) -> None:
    """With whatever a crash in `write_whole` left."""
    _discard(_unfinished(path))
    path.unlink(missing_ok=True)
    atomic.flush(path.parent)


def set_aside(path: Path, now: Moment) -> None:
    """The file goes first: without its log it might pass for sound, and lack the latest changes."""
    stem = f"{path.name}.{_ASIDE}-{now.wall:%Y%m%d-%H%M%S}"
    names = (path.with_name(f"{stem}-{n}" if n > 1 else stem) for n in itertools.count(1))
    aside = next(name for name in names if not name.exists() and not _log_of(name).exists())
    for old, new in ((path, aside), (_log_of(path), _log_of(aside))):
        with contextlib.suppress(FileNotFoundError):
            old.rename(new)
    path.with_name(f"{path.name}-shm").unlink(missing_ok=True)


def set_aside_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*.{_ASIDE}-*"))


def salvage(path: Path, copy: sqlite3.Connection) -> bool:
    """Brings a restored copy up to date with whatever is still sound in the damaged file.

    Returns whether it now has all the timers and records.
    """
    whole = False
    with (
        contextlib.suppress(*_UNREADABLE),
        contextlib.closing(_connect(path, _at_rest(path), alone=True)) as source,
    ):
        with contextlib.suppress(*_UNREADABLE), copy:
            _salvage_kept(source, copy)
            whole = True
        with copy, contextlib.suppress(*_UNREADABLE):
            _salvage_log(source, copy)
    return whole


def _salvage_kept(source: sqlite3.Connection, copy: sqlite3.Connection) -> None:
    for table in ("timers", "records"):
        if source.execute(f"PRAGMA integrity_check({table})").fetchall() != [("ok",)]:
            raise ValueError("its pages do not fit together")
        copy.execute(f"DELETE FROM {table}")
        for row in source.execute(f"SELECT * FROM {table} ORDER BY rowid"):
            copy.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    _check(copy, schema.VERSION)


def _salvage_log(source: sqlite3.Connection, copy: sqlite3.Connection) -> None:
    query = "SELECT ifnull(max(id), 0), ifnull(max(at_utc), 0) FROM turns"
    last_id, last_at = copy.execute(query).fetchone()
    for _, *turn in source.execute("SELECT * FROM turns WHERE id > ?", (last_id,)):
        for topic in json.loads(turn[-1]):
            Topic(*topic)
        copy.execute(schema.ADD_TURN_ONCE, (*turn[:3], float(turn[3]), *turn[4:]))
    query = "SELECT * FROM conversations WHERE ended_utc > ?"
    for user, key, began, ended, standing, _ in source.execute(query, (last_at,)):
        row = user, key, float(began), float(ended), Standing(standing)
        copy.execute("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, NULL)", row)


def _at_rest(path: Path) -> str:
    # With no locks and the file to itself, SQLite keeps the log's index in memory.
    return "mode=ro&vfs=unix-none" if _size(_log_of(path)) else "immutable=1"


def _connect(path: Path, how: str, *, alone: bool) -> sqlite3.Connection:
    if not _size(path):  # SQLite would take it for a new one, and delete its log
        raise DamagedError(path, "it is empty" if path.exists() else "it is gone")
    source = sqlite3.connect(f"{path.absolute().as_uri()}?{how}", uri=True)
    if alone:
        source.execute("PRAGMA locking_mode = EXCLUSIVE")
    return source


def _read(path: Path, how: str, *, alone: bool) -> sqlite3.Connection:
    with contextlib.ExitStack() as failing, _recognised(path):
        copy = _in_memory()
        failing.callback(copy.close)
        with contextlib.closing(_connect(path, how, alone=alone)) as source:
            version = schema.version_of(source, path)
            source.backup(copy)
        _check(copy, version)
        failing.pop_all()
    return copy


def _check(copy: sqlite3.Connection, version: int) -> None:
    """SQLite checks how the pages hang together, but not what the rows hold."""
    if copy.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise ValueError("its pages do not fit together")
    schema.migrate(copy, version)
    now = RealClock()()
    for row in copy.execute("SELECT * FROM timers"):
        schema.timer_from(row, now)
    for row in copy.execute("SELECT * FROM records"):
        schema.record_from(row)
    for *_, standing, _context in copy.execute("SELECT * FROM conversations"):
        Standing(standing)
    for *_, topics in copy.execute("SELECT * FROM turns"):
        for topic in json.loads(topics):
            Topic(*topic)
    copy.execute("SELECT name, value FROM memories").fetchall()


@contextlib.contextmanager
def _recognised(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if is_of_the_disk(error):
            raise
        # Without a code it is about text that cannot be decoded, and quotes that text.
        cause = str(error) if hasattr(error, "sqlite_errorcode") else "it holds garbled text"
        raise DamagedError(path, cause) from error
    except (ValueError, TypeError) as error:
        raise DamagedError(path, "some of it makes no sense") from error


def _in_memory() -> sqlite3.Connection:
    sql = sqlite3.connect(":memory:", check_same_thread=False, uri=True)
    sql.execute("PRAGMA temp_store = MEMORY")
    return sql


def _unfinished(path: Path) -> Path:
    return path.with_name(f"{path.name}.new")


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _discard(path: Path) -> None:
    for each in (path, path.with_name(f"{path.name}-journal")):
        each.unlink(missing_ok=True)
