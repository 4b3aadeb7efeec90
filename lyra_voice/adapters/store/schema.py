"""The format of `lyra.db`, and how earlier ones are brought up to it."""

import json
import math
import sqlite3
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

from lyra_voice.core.clock import Moment
from lyra_voice.core.errors import LyraError
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.rules import Rule
from lyra_voice.core.stored.timers import Kind, Timer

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
    """
    ALTER TABLE timers RENAME COLUMN weekdays TO rule;
    ALTER TABLE timers ADD COLUMN skips TEXT NOT NULL DEFAULT '';
    UPDATE timers SET rule = weekly_rule(rule) WHERE rule != '';
    UPDATE conversations SET context = with_rules(context) WHERE context IS NOT NULL;
    """,
]
VERSION = len(_MIGRATIONS)
SAVE_TIMER = "INSERT OR REPLACE INTO timers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
ADD_TURN = "INSERT INTO turns SELECT NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9"
ADD_TURN_ONCE = (
    f"{ADD_TURN} WHERE NOT EXISTS "
    "(SELECT 1 FROM turns WHERE (at_utc, user, heard, said) = (?4, ?1, ?5, ?6))"
)


def version_of(sql: sqlite3.Connection, path: Path) -> int:
    """Refuses a format that is still to come."""
    version: int = sql.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise LyraError(f"{path} was written by a newer Lyra. Upgrade Lyra to open it.")
    return version


def migrate(sql: sqlite3.Connection, version: int) -> None:
    sql.create_function("weekly_rule", 1, lambda days: json.dumps({"weekdays": [*map(int, days)]}))
    sql.create_function("with_rules", 1, _with_rules)
    for number, script in enumerate(_MIGRATIONS[version:], version + 1):
        sql.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")


def _with_rules(context: str) -> str:
    """An open conversation holds the timers that "undo" would bring back."""

    def converted(part: dict[str, Any]) -> dict[str, Any]:
        if {"repeats", "paused_with"} <= part.keys() and (days := part.pop("repeats")):
            part["rule"] = {"weekdays": days}
        return part

    try:
        return json.dumps(json.loads(context, object_hook=converted))
    except ValueError:  # it is reported when the conversation is taken up
        return context


def record_from(row: Sequence[Any]) -> Record:
    kind, key, user, fields, vector = row
    return Record(kind, key, json.loads(fields), user, vector)


def timer_from(row: Sequence[Any], now: Moment) -> Timer:
    _, key, label, seconds, due, rung, kind, at, rule, paused_with, skips = row
    return Timer(
        key,
        label,
        seconds,
        math.inf if due is None else due - now.origin,
        bool(rung),
        Kind(kind),
        datetime.fromisoformat(at) if at else None,
        Rule.from_json(rule) if rule else None,
        paused_with,
        frozenset(map(date.fromisoformat, skips.split())),
    )


def timer_row(user: str, timer: Timer, now: Moment) -> tuple[object, ...]:
    due = now.origin + timer.due if timer.paused_with is None else None
    at, rule = timer.at and timer.at.isoformat(), timer.rule.as_json() if timer.rule else ""
    skips = " ".join(map(date.isoformat, sorted(timer.skips)))
    what = (user, timer.id, timer.label, timer.seconds)
    return (*what, due, timer.rung, timer.kind, at, rule, timer.paused_with, skips)
