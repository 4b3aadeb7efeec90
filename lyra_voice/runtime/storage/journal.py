"""Writes the log for the conductor, and finds the conversation that is to go on."""

from collections import deque

from lyra_voice.adapters.store.history import History
from lyra_voice.core.commands import Log
from lyra_voice.core.events import Resumed
from lyra_voice.core.stored.clock_trust import Trust
from lyra_voice.core.stored.conversation import Standing, Summary
from lyra_voice.mind.dialogue import context
from lyra_voice.mind.state import Medium, State

_IN_RESERVE = 1000  # entries


class Journal:
    def __init__(self, history: History) -> None:
        self._history = history
        self.waiting: list[Log] = []
        self.turn_id: str | None = None
        """What the calling program calls this turn."""
        self.reserve: deque[tuple[Log, str | None]] = deque(maxlen=_IN_RESERVE)
        """The latest entries and their turns' ids, for a store that has lost or refused them."""

    def summaries(self, state: State) -> tuple[Summary, ...]:
        timeout = state.config.conversation.timeout_seconds
        return self._history.conversations(state.user, state.now.wall.timestamp(), timeout)

    def resumed(self, state: State, trust: Trust | None) -> Resumed:
        """With the conversation that the state names, else one that a crash left open."""
        talks = self.summaries(state)
        if name := state.dialogue.conversation_name:
            talk = next((talk for talk in talks if talk.id == name), None)
        else:
            talk = next((talk for talk in talks[::-1] if talk.standing is Standing.ACTIVE), None)
        stored = self._history.context(state.user, talk.id) if talk else None
        return Resumed(talks, talk, stored, trust)

    def write(self, state: State) -> None:
        entries, self.waiting = self.waiting, []
        if not state.config.history.days:  # only a calling program cannot do without the context
            open_ones = (Log(entry.conversation) for entry in entries if entry.conversation)
            entries = list(open_ones) if state.medium is Medium.CALLS else []
        if named := [(entry, self.turn_id) for entry in entries]:
            self.reserve += named
            self._history.write(named, state.user, context.as_json(state))

    def catch_up(self, state: State) -> None:
        if self.reserve:
            self._history.write(self.reserve, state.user, context.as_json(state), again=True)
