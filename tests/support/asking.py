"""Puts requests that are already understood to the real mind, skills and services."""

import contextlib
from dataclasses import replace
from datetime import datetime

from lyra_voice import load_config
from lyra_voice.adapters.store.database import Database
from lyra_voice.core.clock import VirtualClock
from lyra_voice.core.events import Heard, SpeechBegan
from lyra_voice.core.meaning import Form, Naming, Request
from lyra_voice.runtime.headless.silent import SilentLyra

MONDAY_MORNING = datetime.fromisoformat("2027-03-01T09:20:00+00:00")


class Asker:
    def __init__(self, config, database, start):
        self.events = []
        self._clock = VirtualClock(start)
        self._lyra = SilentLyra(config, database, self._clock, self.events.append)

    def __call__(self, intent, text="", *, listen=60, final=True, **fields):
        """What was said in reply, within `listen` seconds."""
        before = len(self.events)
        request = Request(intent, text=text or None, sentence=text, **fields)
        request = replace(request, naming=Naming.CALLED, form=Form.REQUEST)
        self._lyra.conductor.mailbox.post(SpeechBegan())
        self._lyra.conductor.mailbox.post(Heard(replace(request, words=(*text.split(),)), final))
        self._lyra.play(0)
        for _ in range(listen * 4):
            self._clock.elapsed += 0.25
            self._lyra.play(0.25)
            if not self._lyra.speaking:
                break
        return " ".join(event["text"] for event in self.events[before:] if event["event"] == "say")

    def of(self, kind):
        return [event for event in self.events if event["event"] == kind]


@contextlib.contextmanager
def asking(folder, *settings, start=MONDAY_MORNING):
    with contextlib.closing(Database(folder)) as database:
        yield Asker(load_config(None, settings), database, start)
