"""How a reply ended, and what follows from that."""

from collections.abc import Iterator
from dataclasses import replace

from lyra_voice.core.commands import Command
from lyra_voice.core.events import ReplyEnded, Status
from lyra_voice.core.reports import Closed
from lyra_voice.mind.judgement import feedback
from lyra_voice.mind.state import Purpose, Reply, State
from lyra_voice.mind.timekeeping import ringing

_TIME_TO_ANSWER = 8.0


def close(state: State, ended: ReplyEnded) -> Iterator[Command]:
    reply = next(
        (r for r in (state.floor.reply, *state.floor.cancelled) if r and r.id == ended.reply), None
    )
    if reply is None:
        return
    if reply is state.floor.reply:
        state.floor.reply, state.floor.paused = None, False
    state.floor.cancelled = tuple(other for other in state.floor.cancelled if other is not reply)
    yield Closed(ended.status, ended.played)

    now = state.now.elapsed
    if state.timekeeping.ring and state.timekeeping.ring.rounds:
        state.timekeeping.ring = replace(state.timekeeping.ring, next_at=now + ringing.GAP)
    if reply.purpose is Purpose.RING:
        return
    if reply.invites_follow_up and (
        state.dialogue.question or not _answers_a_stranger(state, reply)
    ):
        window = state.config.attention.follow_up_seconds
        state.attention.attentive_until = now + (
            max(window, _TIME_TO_ANSWER) if state.dialogue.question else window
        )
    if ended.status is Status.COMPLETED:
        yield from ringing.forget(state, reply.tells_of)
    elif ended.rest:
        state.floor.unsaid = ended.rest
    feedback.on_closure(state, reply, ended)


def _answers_a_stranger(state: State, reply: Reply) -> bool:
    """A reply to what may have been a television must not keep the conversation open."""
    acted = state.judgement.acted
    is_response = reply.purpose in (Purpose.ANSWER, Purpose.APOLOGY)
    return is_response and acted is not None and not acted.invites_follow_up
