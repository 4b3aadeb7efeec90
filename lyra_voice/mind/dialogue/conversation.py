"""A conversation from its first turn to its end: what stays in mind, and what goes in the log."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from lyra_voice.core.clock import NEVER
from lyra_voice.core.commands import Command, Discard, Log
from lyra_voice.core.events import ReplyEnded
from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.conversation import Exchange, Standing, Summary, Topic, Turn
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.mind.state import Medium, Purpose, Reply, State
from lyra_voice.skill import Plan, Trait, World
from lyra_voice.skill.records import READ_UP_TO

_EXCHANGES_IN_MIND = 12
_LONGEST_SUBJECT = 80
_WAIT_SECONDS = _COMPLAINT_SECONDS = 60.0
_REACTIONS = ("feedback.", "control.stop", "control.wait", "control.undo", "control.never_mind")
_KEEP_THE_QUESTION = (None, "control.repeat", "control.wait", "control.continue", "control.return")
_WITHDRAW_IT = (
    "answer.",
    "feedback.",
    "control.stop",
    "control.never_mind",
    "control.cancel",
    "control.decline",
)


def begin_turn(state: State) -> None:
    """The sentence that is being decided on was meant for Lyra."""
    if (heard := state.turn.heard) is None:
        return
    now = state.now.wall.timestamp()
    talk = state.dialogue.conversation or Summary(
        state.dialogue.conversation_name or _new_name(state), now, now
    )
    state.dialogue.conversation, state.dialogue.ending = (
        replace(talk, ended=now, standing=Standing.ACTIVE),
        None,
    )
    turn = Exchange(state.new_id(), state.now.elapsed, heard.sentence, now, heard.intent)
    state.dialogue.exchanges, state.turn.heard = (
        (*state.dialogue.exchanges, turn)[-_EXCHANGES_IN_MIND:],
        None,
    )
    state.dialogue.last_turn_at = state.now.elapsed


def note(state: State, turn: int | None = None, **changes: Any) -> None:
    """About the latest exchange, unless another is named."""
    if state.dialogue.exchanges:
        turn = turn or state.dialogue.exchanges[-1].id
        state.dialogue.exchanges = tuple(
            replace(e, **changes) if e.id == turn else e for e in state.dialogue.exchanges
        )


def last_request(state: State) -> Exchange | None:
    """What a complaint is about: the latest sentence that was no mere reaction to another."""
    turns = reversed(state.dialogue.exchanges)
    spoken = (turn for turn in turns if turn.heard or state.skills.has(turn.intent, Trait.FORGETS))
    lately = [turn for turn in spoken if state.now.elapsed - turn.at < _COMPLAINT_SECONDS]
    requests = (turn for turn in lately if not str(turn.intent).startswith(_REACTIONS))
    return next(requests, lately[0] if lately else None)


def disowned(state: State) -> Erasure | None:
    """Words that were not meant for Lyra are not kept, even if they ended the conversation."""
    if talk := state.dialogue.conversation:
        turn = last_request(state)
        return Erasure(conversation=talk.id, since=turn.utc) if turn else None
    for talk in state.dialogue.earlier[-1:]:
        if 0 <= state.now.wall.timestamp() - talk.ended < _COMPLAINT_SECONDS:
            return Erasure(conversation=talk.id, since=talk.ended)
    return None


def drop_turn(state: State) -> None:
    """The turn that waited for a call was not for Lyra after all. It has not been logged yet."""
    dialogue = state.dialogue
    dialogue.exchanges, state.turn.last_done = dialogue.exchanges[:-1], None
    dialogue.struggle = replace(dialogue.struggle, heard=None)


def turn_to(state: State, request: Request, plan: Plan) -> None:
    """A change of topic sets the open question aside, to be come back to."""
    intent, question = request.intent, state.dialogue.question
    if state.dialogue.set_aside and intent in (
        state.dialogue.set_aside.about.intent,
        "control.never_mind",
    ):
        state.dialogue.set_aside = None
    if question is None:
        return
    if intent == "control.wait":
        state.dialogue.question_held_until = state.now.elapsed + _WAIT_SECONDS
    elif (
        intent == question.about.intent
        or str(intent).startswith(_WITHDRAW_IT)
        or state.skills.has(intent, Trait.FAREWELL)
    ):
        state.dialogue.question = None
    elif intent not in _KEEP_THE_QUESTION or (plan.asks and plan.asks != question):
        _set_aside(state)


def pass_time(state: State) -> Iterator[Command]:
    now = state.now.elapsed
    if state.floor.reply or state.turn.work:
        return
    waited = now >= max(state.attention.attentive_until, state.dialogue.question_held_until)
    if state.dialogue.question and waited and state.medium is Medium.VOICE:
        _set_aside(state)
    if now >= next_deadline(state):
        yield from end(state, Standing.TIMED_OUT)


def next_deadline(state: State) -> float:
    if state.dialogue.conversation is None:
        return math.inf
    return state.dialogue.last_turn_at + state.config.conversation.timeout_seconds


def reply_ended(state: State, reply: Reply | None, ended: ReplyEnded) -> Iterator[Command]:
    if ended.reply <= state.dialogue.forgotten_through:
        state.floor.unsaid = ""
        yield Discard()
    elif turn := next(
        (turn for turn in state.dialogue.exchanges if turn.reply == ended.reply), None
    ):
        note(state, turn.id, played=ended.played, status=str(ended.status), reply=None)
    elif reply and ended.played and _is_news(state, reply):
        yield Log(turn=Turn(state.now.wall.timestamp(), None, "", ended.played, str(ended.status)))


def consolidate(state: State) -> Iterator[Command]:
    """Logs each exchange once its reply has ended, and takes it into the summary."""
    busy = state.turn.intention or state.turn.work
    for turn in state.dialogue.exchanges:
        if turn.reply is not None or (busy and turn is state.dialogue.exchanges[-1]):
            break
        if turn.logged or not (talk := state.dialogue.conversation):
            continue
        note(state, turn.id, logged=True)
        if turn.heard or turn.played:
            topics = _topics(turn, state.world())
            state.dialogue.conversation = replace(
                talk, topics=tuple(dict.fromkeys((*talk.topics, *topics)))
            )
            entry = Turn(
                turn.utc, talk.id, turn.heard, turn.played, turn.status, turn.intent, topics
            )
            yield Log(state.dialogue.conversation, entry)
    if state.dialogue.ending and not (busy or state.floor.reply or state.floor.cancelled):
        state.attention.attentive_until = NEVER
        yield from end(state, state.dialogue.ending)


def _topics(turn: Exchange, world: World) -> tuple[Topic, ...]:
    """What was asked for and carried out, each thing once."""
    topics, request = [], turn.done
    while request:
        if request.intent and not world.skills.has(request.intent, Trait.NO_TOPIC):
            topics.append(_topic(request, turn, world))
        request = request.then
    return tuple(dict.fromkeys(topics))


def end(state: State, standing: Standing) -> Iterator[Command]:
    if talk := state.dialogue.conversation:
        talk = replace(talk, standing=standing)
        oldest = talk.ended - 86_400 * state.config.history.days
        earlier = (
            other
            for other in state.dialogue.earlier
            if other.id != talk.id and other.ended > oldest
        )
        state.dialogue.earlier, state.dialogue.conversation = (*earlier, talk), None
        yield Log(talk)
    state.dialogue.exchanges, state.dialogue.question, state.dialogue.set_aside = (), None, None
    state.dialogue.failures, state.dialogue.ending = 0, None


def recall(state: State, conversations: Iterable[Summary]) -> None:
    """Takes the summaries that the store holds. The open conversation may be among them."""
    by_id = {talk.id: talk for talk in conversations}
    if talk := state.dialogue.conversation:
        stored = by_id.pop(talk.id, None)
        state.dialogue.conversation = replace(talk, topics=stored.topics if stored else ())
    state.dialogue.earlier = tuple(by_id.values())


def forget(state: State) -> None:
    """Any turn that is still in mind may hold the forgotten words, so they all go."""
    state.dialogue.exchanges, state.dialogue.question, state.dialogue.set_aside = (), None, None
    state.floor.last_reply = state.floor.unsaid = ""
    state.turn.last_done = state.attention.mute_obeyed = None
    state.timekeeping.just_stopped, state.dialogue.forgotten_through = (), state.last_id


def _set_aside(state: State) -> None:
    assert state.dialogue.question
    if (
        READ_UP_TO not in state.dialogue.question.about.slots
    ):  # an offer to read on was only an offer
        state.dialogue.set_aside, state.dialogue.set_aside_at = (
            state.dialogue.question,
            state.now.elapsed,
        )
    state.dialogue.question = None


def _is_news(state: State, reply: Reply) -> bool:
    if reply.purpose is Purpose.RING:
        return state.timekeeping.ring is not None and state.timekeeping.ring.rounds == 1
    return reply.purpose in (Purpose.ANNOUNCEMENT, Purpose.NOTICE)


def _new_name(state: State) -> str:
    taken, name = {talk.id for talk in state.dialogue.earlier}, f"{state.now.wall:%Y%m%d-%H%M%S}"
    while name in taken:
        name += "+"
    return name


def _topic(request: Request, turn: Exchange, world: World) -> Topic:
    name = str(request.intent).partition(".")[0]
    about = next((skill.subject for skill in world.skills if request.intent in skill.intents), None)
    subject = about(request, turn) if about and f"topic.{name}.about" in world.phrases else None
    return Topic(name, subject if subject and len(subject) <= _LONGEST_SUBJECT else "")
