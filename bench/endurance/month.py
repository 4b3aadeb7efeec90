"""A busy household on the virtual clock. Do memory, threads, files and the store level off?

    python -m bench.endurance.month [DAYS] [SETTING...]

It has the real language layer, mind, skills and store, in one process that is never restarted,
and no sound. The history grows until it is `history.days` old, so the default is to go on for
half as long again as that month.
"""

import contextlib
import gc
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from bench.endurance.kills import made_up_names
from lyra_voice import load_config
from lyra_voice.adapters.store.database import Database
from lyra_voice.config import Config
from lyra_voice.core.clock import VirtualClock
from lyra_voice.runtime.headless.silent import SilentLyra
from lyra_voice.runtime.messaging.intake import Intake

DAY = 86_400
STEP = 0.5
NOTICES_A_DAY = 40
# Each is had twice a day. A sentence after "!" cuts into the reply before it.
TALKS = (
    ("Lyra, what time is it?", "and in Tokyo?"),
    ("Lyra, set a {name} timer for {number} minutes", "no, I said three"),
    ("Lyra, set a timer for {number} hours", "how long is left?", "cancel it"),
    ("Lyra, remind me in {number} minutes to feed the {name}",),
    ("Lyra, add {name} to the list", "what's on the list?", "take {name} off the list"),
    ("Lyra, remember that the {name} is in the shed", "where is the {name}?", "forget that"),
    ("Lyra, make a note that the {name} came", "undo"),
    ("Lyra, what is {number} times 17?", "thanks"),
    ("Lyra, help", "!stop"),
    ("Lyra, what can you do?", "!Lyra, what's the date?"),
    ("Lyra, what did we talk about yesterday?",),
    ("Lyra, what did I miss?",),
    ("Lyra, {name} the {name}",),
    ("did you see {name} last night?", "she said it was {number} pounds", "well I never"),
)


class Day(NamedTuple):
    memory_mb: float
    objects: int
    threads: int
    files: int
    database_kb: int
    folder_kb: int
    turns_logged: int
    median_ms: float
    p95_ms: float


class Home:
    def __init__(self, config: Config, database: Database) -> None:
        self.counts: Counter[str] = Counter()
        self._database = database
        self._clock = VirtualClock(datetime.fromisoformat("2027-03-01T00:00:00"))
        self._lyra = SilentLyra(config, database, self._clock, self._count)
        self._intake = Intake(
            self._lyra.conductor, lambda work: work(), lambda: self._clock().wall.timestamp()
        )
        self._chance, self._names = random.Random(0), made_up_names()
        self._costs: list[float] = []
        self._hear("Lyra, wake me at seven every day")

    def live(self, day: int) -> Day:
        self._costs.clear()
        doings: list[tuple[str, ...]] = [*TALKS * 2, *[()] * NOTICES_A_DAY]
        self._chance.shuffle(doings)
        for place, sentences in enumerate(doings):
            self._pass_until(day * DAY + (7.5 + 15 * place / len(doings)) * 3600)
            self._talk(sentences) if sentences else self._notify()
        self._pass_until((day + 1) * DAY)
        self._database.backup.wait()
        return self._measure()

    def _count(self, event: dict[str, Any]) -> None:
        kind = event["event"]
        if kind in ("ring", "error", "closure", "notice"):
            self.counts[f"{kind} {event.get('status') or event.get('outcome') or ''}".strip()] += 1

    def _talk(self, sentences: tuple[str, ...]) -> None:
        blanks = {"name": next(self._names), "number": self._chance.randrange(4, 20)}
        for sentence in sentences:
            self._pass_until(self._clock.elapsed + 1)
            while self._lyra.speaking and not sentence.startswith("!"):
                self._pass_until(self._clock.elapsed + STEP)
            self._hear(sentence.lstrip("!").format(**blanks))

    def _hear(self, text: str) -> None:
        began = time.thread_time()
        self._lyra.hear(text)
        self._costs.append(1000 * (time.thread_time() - began))
        self.counts["sentences"] += 1

    def _notify(self) -> None:
        priority = self._chance.choice(("low", "medium", "high"))
        sender = f"script {self._chance.randrange(300)}"
        self._intake.take(
            {"text": f"{next(self._names)} came", "priority": priority, "from": sender}
        )

    def _pass_until(self, moment: float) -> None:
        def rings_again() -> bool:
            ring = self._lyra.conductor.state.timekeeping.ring
            return ring is not None and ring.rounds > 1

        while self._clock.elapsed < moment:
            # The store's upkeep has no deadline, since a live loop never stands still.
            self._lyra.pass_until(min(self._clock.elapsed + 300, moment), STEP, rings_again)
            if rings_again():
                self._hear("stop")

    def _measure(self) -> Day:
        gc.collect()
        folder = self._database.folder
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return Day(
            round(pages * os.sysconf("SC_PAGESIZE") / 1e6, 1),
            sys.getallocatedblocks(),
            _entries("/proc/self/task"),
            _entries("/proc/self/fd"),
            (folder / "lyra.db").stat().st_size // 1000,
            sum(path.stat().st_size for path in folder.iterdir()) // 1000,
            len(self._database.history.turns()),
            round(statistics.median(self._costs), 1),
            round(statistics.quantiles(self._costs, n=20)[-1], 1),
        )


def _entries(folder: str) -> int:
    return sum(1 for _ in Path(folder).iterdir())


def simulate(days: int, settings: list[str], counts: Counter[str]) -> Iterator[Day]:
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Database(Path(folder))) as db:
        home = Home(load_config(None, settings), db)
        yield from map(home.live, range(days))
        counts.update(home.counts)


def main(days: int, settings: list[str]) -> None:
    counts: Counter[str] = Counter()
    print("day", *(f"{name:>12}" for name in Day._fields))
    for number, day in enumerate(simulate(days, settings, counts), 1):
        print(f"{number:3}", *(f"{value:12}" for value in day), flush=True)
    print(", ".join(f"{count:,} {what}" for what, count in sorted(counts.items())))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 45, sys.argv[2:])
