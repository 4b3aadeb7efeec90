"""A silent Lyra whose two clocks can be moved apart, and whose calls run in real threads."""

import contextlib
from datetime import datetime

from lyra_voice import load_config
from lyra_voice.adapters.store.database import Database
from lyra_voice.core.clock import Moment, local_time
from lyra_voice.runtime.headless.silent import SilentLyra


class Household:
    def __init__(self, config, database, start, synchronised=None, **options):
        self.elapsed, self.origin = 0.0, datetime.fromisoformat(start).timestamp()
        self.events, self.database, self.synchronised = [], database, synchronised
        self.lyra = SilentLyra(config, database, self._now, self.events.append, **options)
        self.conductor = self.lyra.conductor

    def _now(self):
        return Moment(self.elapsed, local_time(self.origin + self.elapsed), self.synchronised)

    def of(self, kind, field):
        return [event[field] for event in self.events if event["event"] == kind]

    def ask(self, text):
        """All that was played in reply."""
        before = len(self.of("closure", "played"))
        self.elapsed += 1
        self.lyra.hear(text, called=True)
        self.lyra.finish()
        return " ".join(self.of("closure", "played")[before:])

    def jump(self, seconds):
        """As in a suspend: both clocks have moved when Lyra next looks."""
        self.elapsed += seconds
        self.lyra.finish()

    def step_the_clock(self, seconds):
        self.origin += seconds
        self.lyra.finish()


@contextlib.contextmanager
def household(folder, *settings, start="2027-03-01T09:00:00", **options):
    """It ends as a crash would, with no shutdown."""
    with contextlib.closing(Database(folder)) as database:
        yield Household(load_config(None, settings), database, start, **options)


def holds(folder, text, among="*"):
    """Whether any file in the folder but the test's own scenario has these bytes, in any case."""
    files = (path for path in folder.rglob(among) if path.is_file() and path.suffix != ".jsonl")
    return any(text.lower().encode() in path.read_bytes().lower() for path in files)
