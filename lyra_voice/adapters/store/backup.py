"""The one backup of the database. It is only ever replaced whole, by a copy that was checked."""

import contextlib
import itertools
import json
import math
import os
import sqlite3
import threading
from dataclasses import replace
from pathlib import Path

from lyra_voice.adapters.store import damage, schema
from lyra_voice.adapters.store.damage import DamagedError
from lyra_voice.core.clock import Moment, local_time
from lyra_voice.core.errors import LyraError

RESTORED = "restored"
"""The memory that a restored database has until someone is told: when its backup was taken, as a
UTC timestamp in JSON, or null if there was none."""
WHOLE = "restored whole"
"""Not empty if the damaged file still gave up all its timers and records."""

_FAILURES = (OSError, sqlite3.Error, LyraError)


class Backup:
    def __init__(self, original: Path) -> None:
        self._original = original
        self.path = original.with_name(f"{original.name}.backup")
        self._last_ring = original.with_name("last-ring")
        self._thread: threading.Thread | None = None
        self._damage_found = False
        self.failure: str | None = None
        """Why the last one that was begun could not be written."""

    @property
    def taken_at(self) -> float:
        return _modified(self.path)

    def begin(self, now: Moment) -> None:
        """In a thread, so that nobody who speaks meanwhile has to wait for the disk."""
        if not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._attempt, args=(now,), name="backup")
            self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def found_damage(self) -> bool:
        """In the original, since this was last asked."""
        if found := self._damage_found:
            self._damage_found = False
        return found

    def renew_or_remove(self, now: Moment) -> None:
        """Once this returns, it holds nothing that the original has lost.

        If the original cannot be read, this raises, and leaves what may be the only sound copy.
        """
        self.wait()
        if not (self.path.exists() and self._renew(now)):
            damage.remove(self.path)

    def note_ring(self, now: Moment) -> None:
        """Apart from the database, to outlive damage, and as a date, which takes no room."""
        with contextlib.suppress(OSError):
            self._last_ring.touch(mode=0o600)
            os.utime(self._last_ring, (now.wall.timestamp(),) * 2)

    def is_ahead_of(self, now: Moment) -> bool:
        """The last ring was dated by a wrong clock, and would pass what is to come for rung."""
        return _modified(self._last_ring) > now.wall.timestamp()

    def restored(self, now: Moment) -> sqlite3.Connection:
        """What it holds, if it is of use, and what is sound in the original, in memory."""
        taken_at: float | None = self.taken_at
        try:
            copy = damage.read_at_rest(self.path)
        except DamagedError:
            with contextlib.suppress(OSError):
                damage.set_aside(self.path, now)
            copy, taken_at = damage.new(), None
        whole = damage.salvage(self._original, copy)
        with copy:
            if not whole:
                _mark_as_rung(copy, _modified(self._last_ring), now)
            copy.execute("INSERT OR REPLACE INTO memories VALUES (?, ?)", (WHOLE, b"1" * whole))
            news = (RESTORED, json.dumps(taken_at).encode())
            copy.execute("INSERT OR REPLACE INTO memories VALUES (?, ?)", news)
        return copy

    def _attempt(self, now: Moment) -> None:
        try:
            self._renew(now)
        except DamagedError:
            self._damage_found = True
        except _FAILURES as error:
            self._fail(error)

    def _renew(self, now: Moment) -> bool:
        """False if it cannot be written."""
        with contextlib.closing(damage.read_in_use(self._original)) as copy:
            try:
                if not self._equals(copy):
                    damage.write_whole(copy, self.path, now.wall.timestamp())
            except _FAILURES as error:
                self._fail(error)
                return False
        return True

    def _fail(self, error: Exception) -> None:
        self.failure = f"Cannot write {self.path}: {error}. Check that its disk has room."

    def _equals(self, copy: sqlite3.Connection) -> bool:
        try:
            with contextlib.closing(damage.read_at_rest(self.path)) as kept:
                pairs = itertools.zip_longest(kept.iterdump(), copy.iterdump())
                return all(old == new for old, new in pairs)
        except DamagedError:
            return False


def _mark_as_rung(copy: sqlite3.Connection, until: float, now: Moment) -> None:
    """Whatever was due by the last ring has rung, though the backup is too old to know it."""
    due = copy.execute("SELECT * FROM timers WHERE NOT rung AND due_utc <= ?", (until + 0.001,))
    for row in due.fetchall():
        timer = schema.timer_from(row, now)
        later = timer.rule and timer.next_after(local_time(until), now)
        timer = later or replace(timer, rung=True, rule=None)
        copy.execute(schema.SAVE_TIMER, schema.timer_row(row[0], timer, now))


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return -math.inf
