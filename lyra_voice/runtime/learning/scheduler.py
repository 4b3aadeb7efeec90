"""REFLECT's work in the daemon: starts the studying process when there is both work and quiet."""

import math
import threading

from lyra_voice.config.learning import Learning
from lyra_voice.core import reports
from lyra_voice.core.errors import LyraError
from lyra_voice.core.stored.records import HOUSEHOLD
from lyra_voice.learning import checkpoint
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.learning import process
from lyra_voice.runtime.processes.child import Child


class LearningScheduler:
    def __init__(self, conductor: Conductor) -> None:
        self._conductor, self._folder = conductor, conductor.database.folder
        self._worker: Child | None = None
        self._last_turn_at = conductor.state.dialogue.last_turn_at
        self._due = self._settings.idle_seconds  # an earlier run may have left work
        conductor.before_erasing.append(self.stop)

    @property
    def _settings(self) -> Learning:
        return self._conductor.state.config.learning

    @property
    def studying(self) -> bool:
        return self._worker is not None

    def advance(self, *, hearing: bool) -> None:
        state = self._conductor.state
        busy = hearing or bool(state.floor.reply or state.turn.work or state.timekeeping.ring)
        if state.dialogue.last_turn_at != self._last_turn_at or (busy and self.studying):
            self._last_turn_at = state.dialogue.last_turn_at
            self.stop()
        elif self._worker and self._worker.connection.poll():
            self._finish(self._worker)
        # Turns that a wrong clock dated ahead would hide all later ones from it.
        elif state.now.elapsed >= self._due and not (
            busy or (state.timekeeping.trust and state.timekeeping.trust.ahead)
        ):
            self._due = math.inf
            self._conductor.attempt(self._start)

    def stop(self) -> None:
        """It will go on later from its last checkpoint."""
        if self._worker:
            # At idle priority it may be long in dying, and a turn must not wait for that.
            threading.Thread(target=self._worker.__exit__, daemon=True).start()
        self._worker = None
        self._due = self._conductor.state.now.elapsed + self._settings.idle_seconds

    def _start(self) -> None:
        progress = checkpoint.load_progress(self._folder)
        turns = self._conductor.database.history.turns(HOUSEHOLD, 50)
        new = any(turn["heard"] and turn["at_utc"] > progress.turns_until for turn in turns)
        if progress.unstudied or (new and self._settings.from_turns):
            options = self._folder, self._conductor.state.locale.code, self._settings.from_turns
            try:
                self._worker = Child("learning", process.study, options)
            except OSError as error:
                raise LyraError(f"Cannot start learning: {error.strerror}.") from error

    def _finish(self, worker: Child) -> None:
        try:
            worker.receive()
        except LyraError as error:
            self._conductor.report(reports.Failed(str(error)))
        self.stop()
        self._due = math.inf
