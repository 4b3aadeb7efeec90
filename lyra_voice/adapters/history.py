"""The log of what was said, and the conversations that it belongs to.

A summary is put together from the topics of its turns, so it loses whatever they lose.
"""

import contextlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from typing import Any

from lyra_voice.core.commands import Log
from lyra_voice.core.conversation import Standing, Summary, Topic
from lyra_voice.core.erasure import Erasure, text_of
from lyra_voice.core.errors import LyraError

_ARCHIVED_AFTER = 86_400.0


class History:
    def __init__(
        self,
        connection: Callable[[], sqlite3.Connection],
        explained: Callable[[str], contextlib.AbstractContextManager[None]],
    ) -> None:
        self._connection = connection
        self._explained = explained
        self._journal_holds_deleted_text = False

    @property
    def _sql(self) -> sqlite3.Connection:
        return self._connection()

    def write(
        self, entries: Sequence[Log], user: str, context: str | None, turn_id: str | None
    ) -> None:
        """`context` is that of the conversation that is still open."""
        with self._unhurried():
            for talk, turn in ((entry.conversation, entry.turn) for entry in entries):
                if talk:
                    kept = context if talk.standing is Standing.ACTIVE else None
                    self._sql.execute(
                        "INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, ?)",
                        (user, talk.id, talk.began, talk.ended, talk.standing, kept),
                    )
                if turn:
                    topics = json.dumps([astuple(topic) for topic in turn.topics])
                    names = (user, turn.conversation, turn_id if turn.conversation else None)
                    self._sql.execute(
                        "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        (*names, turn.at, turn.heard, turn.said, turn.status, turn.intent, topics),
                    )

    def conversations(self, user: str, now: float, timeout: float) -> tuple[Summary, ...]:
        """Oldest first, as they stand at the UTC timestamp `now`."""
        topics: dict[str, dict[Topic, None]] = {}
        with self._explained("read"):
            for talk, listed in self._sql.execute(
                "SELECT conversation, topics FROM turns WHERE user = ? AND topics != '[]'", (user,)
            ):
                found = (Topic(*topic) for topic in json.loads(listed))
                topics.setdefault(talk, {}).update(dict.fromkeys(found))
            rows = self._sql.execute(
                "SELECT id, began_utc, ended_utc, state FROM conversations WHERE user = ? "
                "ORDER BY ended_utc",
                (user,),
            )
            return tuple(
                Summary(
                    talk,
                    began,
                    ended,
                    _standing(state, now - ended, timeout),
                    (*topics.get(talk, ()),),
                )
                for talk, began, ended, state in rows
            )

    def context(self, user: str, conversation: str) -> str | None:
        with self._explained("read"):
            query = "SELECT context FROM conversations WHERE user = ? AND id = ?"
            row = self._sql.execute(query, (user, conversation)).fetchone()
        return row[0] if row else None

    def latest(self, user: str | None) -> tuple[str, str] | None:
        """The user and the id of the last conversation."""
        with self._explained("read"):
            row: tuple[str, str] | None = self._sql.execute(
                "SELECT user, id FROM conversations WHERE ?1 IS NULL OR user = ?1 "
                "ORDER BY ended_utc DESC",
                (user,),
            ).fetchone()
        return row

    def turns(self, user: str | None = None, limit: int = -1) -> list[dict[str, Any]]:
        """The last so many, oldest first."""
        with self._explained("read"):
            rows = self._sql.execute(
                "SELECT at_utc, user, conversation, turn, heard, intent, said, status FROM turns "
                "WHERE ?1 IS NULL OR user = ?1 ORDER BY at_utc DESC, id DESC LIMIT ?2",
                (user, limit),
            )
            names = [column[0] for column in rows.description]
            return [dict(zip(names, row, strict=True)) for row in reversed(rows.fetchall())]

    def erase(self, erasure: Erasure, user: str) -> int:
        """Within the caller's transaction. Returns how many turns went."""
        rows = self._sql.execute(
            "SELECT id, conversation, at_utc, heard, said, topics FROM turns WHERE user = ?",
            (user,),
        )
        gone = [
            (key,)
            for key, talk, at, heard, said, topics in rows.fetchall()
            if (talk and talk == erasure.conversation and at >= erasure.since)
            or erasure.covers_turn(f"{heard} {said} {text_of([t[1] for t in json.loads(topics)])}")
        ]
        self._sql.executemany("DELETE FROM turns WHERE id = ?", gone)
        self._sql.execute("UPDATE conversations SET context = NULL WHERE user = ?", (user,))
        self._sql.execute(
            "DELETE FROM conversations WHERE user = ?1 AND id NOT IN "
            "(SELECT conversation FROM turns WHERE user = ?1 AND conversation IS NOT NULL)",
            (user,),
        )
        return len(gone)

    def expire(self, before: float, idle_since: float) -> float | None:
        """Deletes what is older than a UTC timestamp. Returns that of the oldest turn left."""
        with self._unhurried():
            deletions = [
                self._sql.execute("DELETE FROM turns WHERE at_utc < ?", (before,)),
                self._sql.execute(
                    "DELETE FROM conversations WHERE ended_utc < ?", (min(before, idle_since),)
                ),
                self._sql.execute(
                    "UPDATE conversations SET context = NULL "
                    "WHERE context IS NOT NULL AND ended_utc < ?",
                    (idle_since,),
                ),
            ]
            oldest: float | None = self._sql.execute("SELECT min(at_utc) FROM turns").fetchone()[0]
        if self._journal_holds_deleted_text or any(deletion.rowcount for deletion in deletions):
            self.empty_the_journal()
        return oldest

    def empty_the_journal(self) -> None:
        self._journal_holds_deleted_text = True
        with self._explained("write to"):
            busy, *_ = self._sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise LyraError(
                "Another program is reading Lyra's database, so deleted text is still in its "
                "journal. Close that program, and forget it again."
            )
        self._journal_holds_deleted_text = False

    @contextlib.contextmanager
    def _unhurried(self) -> Iterator[None]:
        """Does not wait for the disk, so a power cut may cost the log its last lines."""
        with self._explained("write to"):
            self._sql.execute("PRAGMA synchronous = NORMAL")
            try:
                with self._sql:
                    yield
            finally:
                self._sql.execute("PRAGMA synchronous = FULL")


def _standing(stored: str, idle: float, timeout: float) -> Standing:
    if idle > max(_ARCHIVED_AFTER, timeout):
        return Standing.ARCHIVED
    # A clock that has gone back cannot say how long ago it was.
    lapsed = stored == Standing.ACTIVE and not 0 <= idle < timeout
    return Standing.TIMED_OUT if lapsed else Standing(stored)
