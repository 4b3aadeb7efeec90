"""Steps the mind and carries out its commands: one path for live, typed and replayed talk."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from lyra_voice.adapters.database import Database
from lyra_voice.core import events, reports
from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import AbandonCall, BeginCall, Command, Errand, Store
from lyra_voice.core.config import Config
from lyra_voice.core.errors import LyraError
from lyra_voice.core.mailbox import Mailbox, Priority
from lyra_voice.core.meaning import Naming
from lyra_voice.language.understanding import Understander
from lyra_voice.mind.state import State
from lyra_voice.mind.step import step
from lyra_voice.runtime.calling import Caller
from lyra_voice.speaking.speaker import Progress, Speaker

Publish = Callable[[dict[str, Any]], None]


class Conductor:
    def __init__(
        self,
        config: Config,
        database: Database,
        speaker: Speaker,
        clock: Callable[[], Moment],
        publish: Publish,
        *,
        waits_for_calls: bool = False,
    ) -> None:
        """`waits_for_calls` is for a clock that stands still meanwhile."""
        self.state = State(config, clock())
        self.speaker = speaker
        self.understander = Understander.of(config)
        self.mailbox = Mailbox()
        self._database = database
        self._clock = clock
        self._caller = Caller(config)
        self._waits_for_calls = waits_for_calls
        self.listeners = [publish]
        self.errands: dict[type[Errand], Callable[[Any], None]] = {}
        restored = events.Restored(database.timers(clock()), database.records())
        self.mailbox.post(restored, Priority.CRITICAL)

    def report(self, report: reports.Report) -> None:
        event = report.as_json(self._clock().elapsed)
        for listener in self.listeners:
            listener(event)

    def hear(self, text: str, confidence: float, *, final: bool, called: bool = False) -> None:
        """`called` is for words that can only have been meant for Lyra, such as typed ones."""
        if not text.strip():
            self.mailbox.post(events.NothingHeard())
            return
        self.report(reports.Transcribed(text, final))
        request = self.understander.understand(text, confidence)
        if called:
            request = replace(request, naming=Naming.CALLED)
        self.mailbox.post(events.Heard(request, final))

    def follow(self, progress: Iterable[Progress]) -> None:
        """Passes on what the speaker has to tell."""
        for news in progress:
            if isinstance(news, reports.Report):
                self.report(news)
            else:
                self.mailbox.post(news, Priority.HIGH)

    def think(self) -> None:
        """Tells the mind the time, and then everything that waits for it."""
        self.follow(self.speaker.advance())
        self.mailbox.post(events.Tick(self._clock()), Priority.CRITICAL)
        self._collect_calls(wait=False)
        for event in self.mailbox.drain():
            self.state, commands = step(self.state, event)
            for command in commands:
                self._carry_out(command)
            if commands:
                self.follow(self.speaker.advance())

    def fall_silent(self) -> None:
        """Closes the reply in progress, before a shutdown."""
        self.follow(self.speaker.end())
        self.think()

    def attempt(self, write: Callable[[], None]) -> bool:
        """A full disk is reported, and Lyra goes on."""
        try:
            write()
        except LyraError as error:
            self.report(reports.Failed(str(error)))
            return False
        return True

    def _collect_calls(self, *, wait: bool) -> None:
        for news in self._caller.news(wait=wait):
            if isinstance(news, reports.Report):
                self.report(news)
            else:
                self.mailbox.post(news)

    def _carry_out(self, command: Command) -> None:
        now, database = self.state.now, self._database
        if isinstance(command, Store):
            ok = self.attempt(lambda: database.change(command, now))
            if command.turn is not None:
                self.mailbox.post(events.Stored(command.turn, ok), Priority.HIGH)
        elif isinstance(command, reports.Report):
            self.report(command)
            if isinstance(command, reports.Closed) and command.played:
                self.attempt(lambda: database.record(command, now))
        elif isinstance(command, BeginCall):
            self._caller.begin(command.turn, command.call)
            self._collect_calls(wait=self._waits_for_calls)
        elif isinstance(command, AbandonCall):
            self._caller.abandon(command.turn)
        elif isinstance(command, Errand):
            self.errands[type(command)](command)
        else:
            self.follow(self.speaker.obey(command))
