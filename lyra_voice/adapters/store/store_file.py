"""The state folder's one SQLite file: opening it, and keeping it sound.

While the disk takes no writes, a copy in memory stands in for it, and can only be read.
"""

import contextlib
import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from lyra_voice.adapters.store import damage, schema
from lyra_voice.adapters.store.backup import Backup
from lyra_voice.adapters.store.damage import DamagedError
from lyra_voice.adapters.store.folder_lock import FolderInUseError, FolderLock
from lyra_voice.adapters.store.history import History
from lyra_voice.core.clock import Moment, RealClock
from lyra_voice.core.errors import LyraError

FILE = "lyra.db"
_LEAST_ROOM = 100_000  # bytes
_DISK_FIX = "Check that its disk has room and can be written to."

_left_sound: dict[Path, damage.Stamp | None] = {}
"""The files that this process has checked and closed. A program may open one for every turn."""


def exists_in(folder: Path) -> bool:
    """For those who only read. It raises if the file is gone and its backup is not."""
    path = folder / FILE
    if not path.exists() and (backup := Backup(path).path).exists():
        raise LyraError(
            f"{path} is gone, but there is a backup, {backup}. Start or restart Lyra to restore it."
        )
    return path.exists()


class StoreFile:
    """Holds the state folder's lock until it is closed. Failures raise `LyraError`."""

    def __init__(self, folder: Path, *, only_reading: bool = False) -> None:
        """With `only_reading`, another Lyra may be running on the folder, and nothing is mended."""
        self.folder = folder
        self.trouble: str | None = None
        """Why it cannot store things now, as of the last write or `check_up`."""
        self.holds_deleted_text = False
        """Until it is next purged."""
        self._path = folder / FILE
        self._lock = FolderLock(folder)
        self._sql = damage.new()
        self._standing_in = self._suspect = False
        self._checked: damage.Stamp | None = None
        self.backup = Backup(self._path)
        self.history = History(lambda: self._sql, self._explained)
        with contextlib.ExitStack() as failing:
            failing.callback(self.close)
            if only_reading:
                self._open_to_read()
            else:
                if not self._reopen():
                    self._open(RealClock()())
                self._checked = damage.stamp(self._path)
            failing.pop_all()

    def close(self) -> None:
        self.backup.wait()
        doubt = self.trouble or self._suspect or self.backup.found_damage()
        # Until it closes, SQLite writes to its log, so a change to the file may be another's.
        sound = self._checked and not doubt and self._checked == damage.stamp(self._path)
        self._checked = None
        self._sql.close()
        if sound:
            _left_sound[self._path] = damage.seal(self._path)
        self._lock.release()

    @property
    def revision(self) -> object:
        """Differs after each change."""
        return self._sql, self._sql.total_changes

    def purge(self, now: Moment) -> None:
        """Leaves no byte of what has been deleted, in the file or in its backup."""
        with self._explained("write to"):
            self.backup.renew_or_remove(now)
        self.scrub()

    def scrub(self) -> None:
        """Deleted rows are zeroed, but old copies of them lie in the write-ahead log, and in the
        unused part of pages that they were moved from."""
        self.holds_deleted_text = True
        with self._explained("write to"), contextlib.suppress(sqlite3.OperationalError):
            self._sql.execute("VACUUM")  # it takes room, which there may not be
        self.history.empty_the_journal()
        self.holds_deleted_text = False

    def remove_set_aside(self, paths: Iterable[Path]) -> None:
        """A damaged file cannot be edited, so it goes whole."""
        with self._explained("write to"):
            for path in paths:
                path.unlink(missing_ok=True)

    def is_sound(self) -> bool:
        return self._standing_in or damage.is_sound(self._path)

    def restore_if_damaged(self, now: Moment, *, look: bool = False) -> bool:
        """Without `look`, it looks only if something has given cause to."""
        if not (self.backup.found_damage() or self._suspect or look):
            return False
        self.backup.wait()
        self._suspect = False
        if damaged := not self.is_sound():
            self._open(now, damaged=True)
        return damaged

    def check_up(self, now: Moment) -> bool:
        """Brings `trouble` up to date, and mends what it can. It writes only to end a trouble.

        Returns whether the file was opened anew, when it may lack changes that it had taken.
        """
        if self.restore_if_damaged(now):
            return True
        if lack := self._lack():
            self.trouble = self.trouble or self._unwritable(lack)
        elif self._standing_in:
            self._open(now)
            return not self._standing_in
        elif self.trouble:
            with contextlib.suppress(LyraError), self._explained("write to"):
                self._sql.execute(f"PRAGMA user_version = {schema.VERSION}")
                self.trouble = None
        return False

    def _reopen(self) -> bool:
        """Without the check, which reads the whole file, if it is just as this process left it."""
        left = _left_sound.pop(self._path, None)
        if left and self._lock.take() and damage.is_as_left(self._path, left) and not self._lack():
            with contextlib.suppress(OSError, sqlite3.Error):
                self._use(self._connect())
                return True
        return False

    def _open(self, now: Moment, *, damaged: bool = False) -> None:
        """The file is not written to until it is known to be sound, and of a known format."""
        locked = self._lock.take()
        with self._explained("open"):
            try:
                copy = None if damaged else self._read_whole()
            except DamagedError:
                copy = None
            restoring, copy = copy is None, copy or self.backup.restored(now)
            self.trouble, self._standing_in = None, False
            try:
                if not locked:
                    raise OSError(0, self._lack() or "its folder cannot be locked")
                if restoring:
                    damage.set_aside(self._path, now)
                    self._use(copy)  # closing a file that has been moved leaves it as it is
                    damage.write_whole(copy, self._path)
                self._use(self._connect())
                copy.close()
            except (OSError, sqlite3.OperationalError) as error:
                self._stand_in(copy)
                self.trouble = self._unwritable(self._lack() or _cause(error))
        if not self.trouble and (lack := self._lack()):
            self.trouble = self._unwritable(lack)

    def _open_to_read(self) -> None:
        with self._explained("open"):
            try:
                self._lock.take()
            except FolderInUseError:
                with contextlib.suppress(OSError, sqlite3.OperationalError):
                    self._use(self._connect())
                    return
            self._stand_in(self._read_whole())
        self._lock.release()

    def _read_whole(self) -> sqlite3.Connection:
        return damage.read_at_rest(self._path, may_be_new=not self.backup.path.exists())

    def _connect(self) -> sqlite3.Connection:
        if not self._path.exists():
            self._path.touch(mode=0o600)
        if not os.access(self._path, os.W_OK):  # SQLite would open it to read, and keep it so
            raise OSError(0, "it is read-only")
        with contextlib.ExitStack() as failing:
            sql = sqlite3.connect(self._path, check_same_thread=False)
            failing.callback(sql.close)
            version = schema.version_of(sql, self._path)
            sql.execute("PRAGMA journal_mode = WAL")
            sql.execute("PRAGMA synchronous = FULL")  # less can lose a commit at a power cut
            sql.execute("PRAGMA secure_delete = ON")
            sql.execute("PRAGMA temp_store = MEMORY")  # or VACUUM would leave a copy elsewhere
            schema.migrate(sql, version)
            failing.pop_all()
        return sql

    def _use(self, sql: sqlite3.Connection) -> None:
        if sql is not self._sql:
            self._sql.close()
        self._sql = sql

    def _stand_in(self, copy: sqlite3.Connection) -> None:
        copy.execute("PRAGMA query_only = ON")
        self._use(copy)
        self._standing_in = True

    def _lack(self) -> str | None:
        """Found without writing."""
        nearest = next(filter(os.path.lexists, (self._path, *self._path.parents)))
        if not os.access(nearest, os.W_OK):
            return "it is read-only"
        return "the disk is full" if shutil.disk_usage(nearest).free < _LEAST_ROOM else None

    def _unwritable(self, cause: str) -> str:
        return f"Cannot write to {self._path}: {cause}. {_DISK_FIX}"

    @contextlib.contextmanager
    def _explained(self, doing: str) -> Iterator[None]:
        if self._standing_in and self.trouble and doing == "write to":
            raise LyraError(self.trouble)
        try:
            yield
        except DamagedError:
            self._suspect = True
            raise
        except (OSError, sqlite3.OperationalError) as error:
            self.trouble = f"Cannot {doing} {self._path}: {_cause(error)}. {_DISK_FIX}"
            self._suspect |= not damage.is_of_the_disk(error)
            raise LyraError(self.trouble) from error
        except UnicodeEncodeError as error:
            raise LyraError("That is not valid text. Give it in UTF-8.") from error
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError, TypeError, ValueError) as error:
            self._suspect |= doing == "read"
            fix = "A skill may keep only text, numbers, and lists and tables of those."
            raise LyraError(f"Cannot {doing} {self._path}: {error}. {fix}") from error
        except sqlite3.DatabaseError as error:
            damaged = DamagedError(self._path, str(error))
            self.trouble, self._suspect = str(damaged), True
            raise damaged from error


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
