"""What a conversation needs to go on in another process.

It is stored by its fields' names, so a new field needs a default, and one that is renamed or
removed needs a migration of the store. Whatever still cannot be read is reported, and costs only
itself.
"""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from pydantic import ConfigDict, TypeAdapter, ValidationError

from lyra_voice.core.commands import Command, Fault
from lyra_voice.core.errors import ContextUpdateError
from lyra_voice.core.events import Resumed
from lyra_voice.core.stored.conversation import Exchange, Standing
from lyra_voice.mind.dialogue import conversation
from lyra_voice.mind.state import Medium, State
from lyra_voice.skill import Question

_WORDS_OF_A_TURN = ("id", "at", "heard", "utc", "intent", "played", "status")


@dataclass(frozen=True)
class _Context:
    __pydantic_config__ = ConfigDict(
        ser_json_bytes="base64",
        val_json_bytes="base64",
        ser_json_inf_nan="constants",
        extra="forbid",
    )
    origin: float
    last_id: int
    exchanges: tuple[Exchange, ...] = ()
    question: Question | None = None
    set_aside: Question | None = None
    failures: int = 0
    last_reply: str = ""


@cache
def _codec() -> TypeAdapter[_Context]:
    return TypeAdapter(_Context)


def resume(state: State, event: Resumed) -> Iterator[Command]:
    if talk := event.conversation:
        state.dialogue.conversation, state.dialogue.last_turn_at = talk, state.now.elapsed
    if talk and talk.standing is Standing.ACTIVE:
        state.dialogue.last_turn_at = talk.ended - state.now.origin
        if event.context:
            yield from _restore(state, event.context)
    conversation.recall(state, event.conversations)


def as_json(state: State) -> str:
    context = _Context(
        state.now.origin,
        state.last_id,
        state.dialogue.exchanges,
        state.dialogue.question,
        state.dialogue.set_aside,
        state.dialogue.failures,
        state.floor.last_reply,
    )
    return _codec().dump_json(context, warnings=False, fallback=str).decode()


def _restore(state: State, stored: str) -> Iterator[Command]:
    try:
        _take_up(state, _codec().validate_json(stored))
    except ValidationError as error:
        parts = {problem["loc"][:2] for problem in error.errors()}
        with contextlib.suppress(ValueError, LookupError, TypeError):  # nothing in it is sound
            _take_up(state, _codec().validate_json(_without(parts, stored)))
        yield Fault(
            ContextUpdateError(
                "Part of the open conversation was stored in a form that this release cannot read. "
                "Its history is whole, but a question may need asking again."
            )
        )


def _without(parts: set[tuple[int | str, ...]], stored: str) -> str:
    """A turn keeps its words, and no "undo" reaches past it to an earlier one."""
    context = dict(json.loads(stored))
    turns = context["exchanges"]
    for part in parts:
        match part:
            case "exchanges", int(n):
                turns[n] = {name: turns[n][name] for name in _WORDS_OF_A_TURN} | {"final": True}
            case name, *_:
                context.pop(name, None)
    return json.dumps(context)


def _take_up(state: State, context: _Context) -> None:
    shift = context.origin - state.now.origin
    state.dialogue.exchanges = tuple(_shifted(turn, shift) for turn in context.exchanges)
    state.last_id, state.dialogue.failures = context.last_id, context.failures
    state.floor.last_reply = context.last_reply
    # Aloud, nobody would be answering a question from before a restart.
    if state.medium is Medium.CALLS:
        state.dialogue.question = context.question
        state.attention.attentive_until = (
            state.dialogue.last_turn_at + state.config.attention.follow_up_seconds
        )
    state.dialogue.set_aside, state.dialogue.set_aside_at = (
        context.set_aside,
        state.dialogue.last_turn_at,
    )


def _shifted(turn: Exchange, seconds: float) -> Exchange:
    """Onto this run's steady clock."""
    undo = turn.undo and replace(
        turn.undo, save=tuple(replace(timer, due=timer.due + seconds) for timer in turn.undo.save)
    )
    return replace(turn, at=turn.at + seconds, undo=undo, reply=None, logged=True)
