"""What a state folder holds, for people to read. A daemon may be running on it meanwhile."""

import contextlib
import json
import math
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lyra_voice.adapters.store.database import Database, exists_in
from lyra_voice.config import Config
from lyra_voice.core.clock import Moment, RealClock, local_time
from lyra_voice.core.errors import LyraError
from lyra_voice.core.stored.records import HOUSEHOLD, SHARING
from lyra_voice.core.stored.timers import Timer
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.learning import learned

_FORMAT = 1


def turns(folder: Path, user: str | None, limit: int) -> list[dict[str, Any]]:
    if not exists_in(folder):
        return []
    with contextlib.closing(Database(folder, only_reading=True)) as database:
        return _turns(database, user, limit)


def everything(
    config: Config, folder: Path, user: str | None, warn: Callable[[str], None]
) -> dict[str, Any]:
    users = {}
    if exists_in(folder):
        with contextlib.closing(Database(folder, only_reading=True)) as database:
            now, timeout = RealClock()(), config.conversation.timeout_seconds
            names = [name for name in database.users() if user in (None, name)]
            users = {name: _of_user(database, name, now, timeout) for name in names}
    try:
        words = (
            learned.words(folder, load_locale(config.locale.language))
            if user in (None, HOUSEHOLD)
            else []
        )
    except LyraError as error:
        warn(f"The learned words are left out. {error}")
        words = []
    return {"format": _FORMAT, "users": users, "words": words}


def _of_user(database: Database, user: str, now: Moment, timeout: float) -> dict[str, Any]:
    records: dict[str, list[dict[str, Any]]] = {}
    for record in database.records(user):
        if record.kind not in SHARING:
            records.setdefault(record.kind, []).append({"key": record.key, **record.fields})
    return {
        "conversations": [
            {
                "id": talk.id,
                "began": _written(talk.began),
                "ended": _written(talk.ended),
                "status": str(talk.standing),
                "topics": [asdict(topic) for topic in talk.topics],
            }
            for talk in database.history.conversations(user, now.wall.timestamp(), timeout)
        ],
        "turns": _turns(database, user, -1),
        "timers": [_timer(timer, now) for timer in database.timers(now, user)],
        "records": records,
    }


def _turns(database: Database, user: str | None, limit: int) -> list[dict[str, Any]]:
    return [
        {"at": _written(turn.pop("at_utc")), **turn} for turn in database.history.turns(user, limit)
    ]


def _timer(timer: Timer, now: Moment) -> dict[str, Any]:
    return {
        "kind": str(timer.kind),
        "label": timer.label,
        "due": _written(now.origin + timer.due) if timer.due < math.inf else None,
        "weekdays": sorted(timer.weekdays),
        "rule": timer.rule and json.loads(timer.rule.as_json()),
        "skips": [day.isoformat() for day in sorted(timer.skips)],
        "paused_with": timer.paused_with,
        "rung": timer.rung,
    }


def _written(timestamp: float) -> str:
    return local_time(round(timestamp)).isoformat()
