"""The log of what was said, and the conversations that it belongs to.

A summary is put together from the topics of its turns, so it loses whatever they lose.
"""

import contextlib
import json
import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple
from typing import Any

from lyra_voice.adapters.store import schema
from lyra_voice.core.commands import Log
from lyra_voice.core.errors import LyraError
from lyra_voice.core.stored.conversation import Standing, Summary, Topic
from lyra_voice.core.stored.erasure import Erasure, text_of
from lyra_voice.text.eraser import Eraser

_ARCHIVED_AFTER = 86_400.0


class History:
    def __init__(
        self,
        connection: Callable[[], sqlite3.Connection],
        explained: Callable[[str], contextlib.AbstractContextManager[None]],
    ) -> None:
        self._connection = connection
        self._explained = explained

    @property
    def _sql(self) -> sqlite3.Connection:
        return self._connection()

    def write(
        self,
        entries: Iterable[tuple[Log, str | None]],
        user: str,
        context: str | None,
        *,
        again: bool = False,
    ) -> None:
        """Each has the id that a calling program gave its turn. `context` is that of the
        conversation that is still open. With `again`, some may be there already."""
        with self._writing():
            for entry, turn_id in entries:
                if talk := entry.conversation:
                    kept = context if talk.standing is Standing.ACTIVE else None
                    self._sql.execute(
                        "INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, ?)",
                        (user, talk.id, talk.began, talk.ended, talk.standing, kept),
                    )
                if turn := entry.turn:
                    topics = json.dumps([astuple(topic) for topic in turn.topics])
                    names = (user, turn.conversation, turn_id if turn.conversation else None)
                    self._sql.execute(
                        schema.ADD_TURN_ONCE if again else schema.ADD_TURN,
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

    def covered(self, eraser: Eraser, user: str, facts: Iterable[str]) -> dict[int, str]:
        """The words of the turns that it erases, by their ids. `facts` are those that stay."""
        rows = self._sql.execute(
            "SELECT id, conversation, at_utc, heard, said, intent, topics FROM turns "
            "WHERE user = ? ORDER BY id",
            (user,),
        )
        erasure, found = eraser.erasure, {}
        staying = Eraser(Erasure(quoted=tuple(facts)), eraser.locale)
        for key, talk, at, heard, said, intent, topics in rows.fetchall():
            text = f"{heard} {text_of([topic[1] for topic in json.loads(topics)])} {said}"
            to_the_memory = intent in erasure.asked_by
            if (
                (talk and talk == erasure.conversation and at >= erasure.since)
                or eraser.covers(text)
                or eraser.tells(text)
                or (
                    eraser.touches_on(text, to_the_memory=to_the_memory) and not staying.tells(text)
                )
            ):
                found[key] = heard or said
        return found

    def erase(self, turns: Iterable[int], user: str) -> None:
        """Within the caller's transaction."""
        gone = [(key,) for key in turns]
        self._sql.executemany("DELETE FROM turns WHERE id = ?", gone)
        self._sql.execute("UPDATE conversations SET context = NULL WHERE user = ?", (user,))
        self._sql.execute(
            "DELETE FROM conversations WHERE user = ?1 AND id NOT IN "
            "(SELECT conversation FROM turns WHERE user = ?1 AND conversation IS NOT NULL)",
            (user,),
        )

    def expire(self, before: float, idle_since: float, *, purged: bool) -> bool:
        """Deletes what is older than a UTC timestamp, and returns whether any words went.

        A context repeats its turns, so it counts only if those are `purged` already.
        """
        with self._writing():
            turns = self._sql.execute("DELETE FROM turns WHERE at_utc < ?", (before,))
            talks = self._sql.execute(
                "DELETE FROM conversations WHERE ended_utc < ?", (min(before, idle_since),)
            )
            contexts = self._sql.execute(
                "UPDATE conversations SET context = NULL "
                "WHERE context IS NOT NULL AND ended_utc < ?",
                (idle_since,),
            )
        return bool(turns.rowcount or talks.rowcount or (purged and contexts.rowcount))

    def next_expiry(self, kept: float, timeout: float) -> float:
        with self._explained("read"):
            ends = self._sql.execute(
                "SELECT min(at_utc) + ? FROM turns "
                "UNION SELECT min(ended_utc) + ? FROM conversations",
                (kept, max(kept, timeout)),
            )
            return min((float(end) for (end,) in ends if end is not None), default=math.inf)

    def next_id(self) -> int:
        with self._explained("read"):
            return int(self._sql.execute("SELECT ifnull(max(id), 0) + 1 FROM turns").fetchone()[0])

    def redate(self, first: int, wrong: float, leap: float, now: float) -> None:
        """Of the turns from an id on, moves those that a clock dated which showed about `wrong`."""
        misdated = "id >= :first AND abs(at_utc - :wrong) < abs(at_utc - :now)"
        values = {"first": first, "wrong": wrong, "leap": leap, "now": now}
        with self._writing():
            query = f"SELECT min(:leap, :now - max(at_utc)) FROM turns WHERE {misdated}"
            (shift,) = self._sql.execute(query, values).fetchone()
            self._sql.execute(
                f"UPDATE turns SET at_utc = at_utc + :shift WHERE {misdated}",
                {**values, "shift": shift},
            )
            self._sql.execute(
                "UPDATE conversations SET (began_utc, ended_utc) = "
                "(SELECT min(at_utc), max(at_utc) FROM turns "
                "WHERE user = conversations.user AND conversation = conversations.id) "
                "WHERE (user, id) IN (SELECT user, conversation FROM turns WHERE id >= ?)",
                (first,),
            )

    def bring_back(self, after: float, now: float) -> None:
        """What is dated far ahead would otherwise never expire."""
        with self._writing():
            self._sql.execute("UPDATE turns SET at_utc = ? WHERE at_utc > ?", (now, after))
            self._sql.execute(
                "UPDATE conversations SET began_utc = min(began_utc, ?1), ended_utc = ?1 "
                "WHERE ended_utc > ?2",
                (now, after),
            )

    def empty_the_journal(self) -> None:
        with self._explained("write to"):
            busy, *_ = self._sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise LyraError(
                "Another program is reading Lyra's database, so deleted text is still in its "
                "journal. Close that program, and forget it again."
            )

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with self._explained("write to"), self._sql:
            yield


def _standing(stored: str, idle: float, timeout: float) -> Standing:
    if idle > max(_ARCHIVED_AFTER, timeout):
        return Standing.ARCHIVED
    # A clock that has gone back cannot say how long ago it was.
    lapsed = stored == Standing.ACTIVE and not 0 <= idle < timeout
    return Standing.TIMED_OUT if lapsed else Standing(stored)
