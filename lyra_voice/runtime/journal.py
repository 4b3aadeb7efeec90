"""Keeps the history for the conductor: the log, the open conversation's context, and retention."""

import math
from dataclasses import dataclass, replace
from functools import cache

from pydantic import ConfigDict, TypeAdapter, ValidationError

from lyra_voice.adapters.history import History
from lyra_voice.core.commands import Log
from lyra_voice.core.conversation import Exchange, Standing, Summary
from lyra_voice.mind import conversation
from lyra_voice.mind.state import Medium, State
from lyra_voice.skills.plan import Question

_DAY, _SOON = 86_400.0, 60.0
_SLACK = 3600.0  # so that old turns go in batches, and an idle disk stays idle


@dataclass(frozen=True)
class _Context:
    """What a conversation needs to go on in another process."""

    __pydantic_config__ = ConfigDict(
        ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants"
    )
    origin: float
    last_id: int
    exchanges: tuple[Exchange, ...]
    question: Question | None
    set_aside: Question | None
    failures: int
    last_reply: str


@cache
def _codec() -> TypeAdapter[_Context]:
    return TypeAdapter(_Context)


class Journal:
    def __init__(self, history: History) -> None:
        self._history = history
        self.waiting: list[Log] = []
        self.turn_id: str | None = None
        """What the calling program calls this turn."""
        self.expires_at = -math.inf
        """The UTC timestamp at which something in the log is next too old."""

    def summaries(self, state: State) -> tuple[Summary, ...]:
        timeout = state.config.conversation.timeout_seconds
        return self._history.conversations(state.user, state.now.wall.timestamp(), timeout)

    def resume(self, state: State) -> None:
        """Takes up the conversation that the state names, else one that a crash left open."""
        talks, name = self.summaries(state), state.conversation_name
        talk = (
            next((t for t in talks if t.id == name), None) if name else next(reversed(talks), None)
        )
        if talk and (name or talk.standing is Standing.ACTIVE):
            state.conversation, state.last_turn_at = talk, state.now.elapsed
        if talk and talk.standing is Standing.ACTIVE:
            state.last_turn_at = talk.ended - state.now.origin
            _take_up(state, self._history.context(state.user, talk.id))
        conversation.recall(state, talks)

    def write(self, state: State) -> None:
        entries, self.waiting = self.waiting, []
        days = state.config.history.days
        if not days:  # only a calling program cannot do without the context
            open_ones = (Log(entry.conversation) for entry in entries if entry.conversation)
            entries = list(open_ones) if state.medium is Medium.CALLS else []
        if entries:
            self._history.write(entries, state.user, _context_of(state), self.turn_id)
            self.expires_at = min(
                self.expires_at, state.now.wall.timestamp() + days * _DAY + _SLACK
            )

    def tidy_soon(self, state: State) -> None:
        self.expires_at = state.now.wall.timestamp() + _SOON

    def expire(self, state: State) -> None:
        now, kept = state.now.wall.timestamp(), state.config.history.days * _DAY
        self.expires_at = now + _SLACK  # when to try again, if it fails
        oldest = self._history.expire(now - kept, now - state.config.conversation.timeout_seconds)
        self.expires_at = math.inf if oldest is None else oldest + kept + _SLACK


def _context_of(state: State) -> str:
    context = _Context(
        state.now.origin,
        state.last_id,
        state.exchanges,
        state.question,
        state.set_aside,
        state.failures,
        state.last_reply,
    )
    return _codec().dump_json(context, warnings=False, fallback=str).decode()


def _take_up(state: State, stored: str | None) -> None:
    try:
        context = _codec().validate_json(stored or "")
    except ValidationError:  # there is none, or another release wrote it
        return
    shift = context.origin - state.now.origin
    state.exchanges = tuple(_shifted(turn, shift) for turn in context.exchanges)
    state.last_id, state.failures = context.last_id, context.failures
    state.last_reply = context.last_reply
    # Aloud, nobody would be answering a question from before a restart.
    if state.medium is Medium.CALLS:
        state.question = context.question
        state.attentive_until = state.last_turn_at + state.config.attention.follow_up_seconds
    state.set_aside, state.set_aside_at = context.set_aside, state.last_turn_at


def _shifted(turn: Exchange, seconds: float) -> Exchange:
    """Onto this run's steady clock."""
    undo = turn.undo and replace(
        turn.undo, save=tuple(replace(timer, due=timer.due + seconds) for timer in turn.undo.save)
    )
    return replace(turn, at=turn.at + seconds, undo=undo, reply=None, logged=True)
