"""What a conversation needs to go on in another process."""

from dataclasses import dataclass, replace
from functools import cache

from pydantic import ConfigDict, TypeAdapter, ValidationError

from lyra_voice.core.events import Resumed
from lyra_voice.core.stored.conversation import Exchange, Standing
from lyra_voice.mind.dialogue import conversation
from lyra_voice.mind.state import Medium, State
from lyra_voice.skills.plan import Question


@dataclass(frozen=True)
class _Context:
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


def resume(state: State, event: Resumed) -> None:
    if talk := event.conversation:
        state.dialogue.conversation, state.dialogue.last_turn_at = talk, state.now.elapsed
    if talk and talk.standing is Standing.ACTIVE:
        state.dialogue.last_turn_at = talk.ended - state.now.origin
        _take_up(state, event.context)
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


def _take_up(state: State, stored: str | None) -> None:
    try:
        context = _codec().validate_json(stored or "")
    except ValidationError:  # there is none, or another release wrote it
        return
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
