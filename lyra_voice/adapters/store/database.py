"""What the store holds: timers, records and small memories, and erasing from them."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence

from lyra_voice.adapters.store import damage, schema
from lyra_voice.adapters.store.folder_lock import FolderInUseError
from lyra_voice.adapters.store.store_file import FILE, StoreFile, exists_in
from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Store
from lyra_voice.core.errors import LyraError
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import HOUSEHOLD, LINK, SHARING, Record
from lyra_voice.core.stored.timers import Timer
from lyra_voice.text.eraser import Eraser
from lyra_voice.text.locale import Locale
from lyra_voice.text.losses import Loss, losses

__all__ = ["FILE", "Database", "FolderInUseError", "exists_in"]

_ERASED = "erased"


class Database(StoreFile):
    def users(self) -> list[str]:
        tables = ("records", "timers", "conversations", "turns")
        query = " UNION ".join(f"SELECT user FROM {table}" for table in tables)
        with self._explained("read"):
            return [user for (user,) in self._sql.execute(query)]

    def timers(self, now: Moment, user: str = HOUSEHOLD) -> tuple[Timer, ...]:
        with self._explained("read"):
            rows = self._sql.execute("SELECT * FROM timers WHERE user = ? ORDER BY id", (user,))
            return tuple(schema.timer_from(row, now) for row in rows)

    def records(self, user: str = HOUSEHOLD, kinds: Sequence[str] = ()) -> tuple[Record, ...]:
        """Of every kind, unless some are named."""
        among = f"AND kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
        query = f"SELECT * FROM records WHERE user = ? {among} ORDER BY rowid"
        with self._explained("read"):
            return tuple(map(schema.record_from, self._sql.execute(query, (user, *kinds))))

    def last_used(self) -> float | None:
        """The latest UTC timestamp in the log, or on a record."""
        query = (
            "SELECT max(at) FROM (SELECT max(at_utc) AS at FROM turns UNION SELECT "
            "json_extract(fields, '$.at') FROM records WHERE kind IN ('judgement', 'notice'))"
        )
        with self._explained("read"):
            last: float | None = self._sql.execute(query).fetchone()[0]
        return last

    def change(
        self, changes: Store, now: Moment, user: str = HOUSEHOLD, locale: Locale | None = None
    ) -> None:
        """All of it or none. Whoever a record names, it is kept for `user`.

        If it erases anything, it needs the `locale`, and `scrub` must follow.
        """
        if any(timer.rung or self.backup.is_ahead_of(now) for timer in changes.save):
            self.backup.note_ring(now)
        with self._explained("write to"), self._sql:
            self._write(changes, now, user)
            if changes.erase:
                assert locale
                self._erase(Eraser(changes.erase, locale), now, user)
        if changes.erase:
            self._erase_from_copies(now)

    def would_erase(self, eraser: Eraser, now: Moment) -> list[Loss]:
        users = [eraser.erasure.user] if eraser.erasure.user else self.users()
        with self._explained("read"):
            return [loss for user in users for loss in self._covered(eraser, now, user)[2]]

    def erase(self, eraser: Eraser, now: Moment) -> dict[str, int]:
        """Returns how many of each kind of thing were removed or cut down."""
        users = [eraser.erasure.user] if eraser.erasure.user else self.users()
        with self._explained("write to"), self._sql:
            lost = [loss for user in users for loss in self._erase(eraser, now, user)]
        self._erase_from_copies(now)
        self.scrub()
        return dict(Counter(loss.kind for loss in lost))

    @property
    def has_erased(self) -> bool:
        """Since the other rooms were last told what has gone."""
        return bool(self.recall(_ERASED))

    def note_erasure_shared(self) -> None:
        self.remember(_ERASED, b"")

    def recall(self, name: str) -> bytes | None:
        """Lyra can do without any of these, so a failure shows only as `trouble`."""
        row = None
        with contextlib.suppress(LyraError), self._explained("read"):
            row = self._sql.execute("SELECT value FROM memories WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def remember(self, name: str, value: bytes) -> None:
        with self._explained("write to"), self._sql:
            self._sql.execute("INSERT OR REPLACE INTO memories VALUES (?, ?)", (name, value))

    def _covered(
        self, eraser: Eraser, now: Moment, user: str
    ) -> tuple[Edits, Iterable[int], list[Loss]]:
        records = tuple(record for record in self.records(user) if record.kind not in SHARING)
        edits, lost, eraser = losses(eraser, records, self.timers(now, user))
        facts = {str(record.fields["text"]) for record in records if record.kind == "fact"}
        turns = self.history.covered(eraser, user, facts.difference(eraser.erasure.quoted))
        return edits, turns, [*lost, *(Loss("turn", words) for words in turns.values())]

    def _erase(self, eraser: Eraser, now: Moment, user: str) -> list[Loss]:
        edits, turns, lost = self._covered(eraser, now, user)
        self._write(edits, now, user)
        self.history.erase(turns, user)
        noting = (
            "INSERT OR REPLACE INTO memories SELECT ?, x'01' FROM records WHERE kind = ? LIMIT 1"
        )
        self._sql.execute(noting, (_ERASED, LINK))
        return lost

    def _erase_from_copies(self, now: Moment) -> None:
        with self._explained("write to"):
            self.backup.renew_or_remove(now)
        self.remove_set_aside(damage.set_aside_in(self.folder))

    def _write(self, changes: Store | Edits, now: Moment, user: str) -> None:
        self._sql.executemany(
            "DELETE FROM timers WHERE user = ? AND id = ?", [(user, key) for key in changes.delete]
        )
        self._sql.executemany(
            schema.SAVE_TIMER, [schema.timer_row(user, timer, now) for timer in changes.save]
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
