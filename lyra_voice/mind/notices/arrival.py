"""Takes a notice in: finds out whether it is a repeat, and stores it before it counts."""

import math
from collections.abc import Iterator
from dataclasses import replace

from lyra_voice.core.commands import Command, Store
from lyra_voice.core.events import Stored
from lyra_voice.core.meaning import Request
from lyra_voice.core.messaging import dyads
from lyra_voice.core.messaging.messages import (
    DEFAULT_TTL,
    Message,
    MessageRefusedError,
    Refusal,
    plain_text,
)
from lyra_voice.core.messaging.notices import Fate
from lyra_voice.core.priority import Priority
from lyra_voice.core.stored.records import Record
from lyra_voice.mind.judgement import reflection
from lyra_voice.mind.notices import ledger, missed, quiet
from lyra_voice.mind.notices.state import Notice
from lyra_voice.mind.state import State

RECENT_SECONDS = 600.0
_INSTANT = 1e-5
_ROOM, _CRITICAL_ROOM_EACH = 250, 20


def check_room(state: State, message: Message) -> None:
    alike = [notice for notice in state.notices.waiting if notice.priority is message.priority]
    own = sum(notice.sender == message.sender for notice in alike)
    if message.priority is Priority.CRITICAL and own >= _CRITICAL_ROOM_EACH:
        raise MessageRefusedError(
            Refusal.BUSY,
            f"{own} critical notices from this sender are waiting. Send it again later.",
        )
    if len(alike) >= _ROOM:
        priority = message.priority.word
        raise MessageRefusedError(
            Refusal.BUSY,
            f"{_ROOM} notices of {priority} priority are waiting. Send it again later.",
        )


def take(state: State, message: Message) -> Iterator[Command]:
    notice = _as_notice(state, message)
    # A person who sends the same words again means them to be heard again.
    personal = message.content.get("personal") is True
    if not personal and (twin := _twin(state, notice)):
        if twin in state.notices.waiting and twin.expires < notice.expires:
            yield from ledger.hold(state, [replace(twin, expires=notice.expires)])
        reason = state.locale["verdicts"]["duplicate"].format(id=twin.id)
        yield from ledger.settle(state, [notice], Fate.DUPLICATE, reason)
        return
    turn = state.new_id()
    state.notices.storing += ((turn, notice),)
    yield Store(turn, keep=_records(state, notice))


def stored(state: State, result: Stored) -> Iterator[Command]:
    notices = state.notices
    notice = dict(notices.storing).get(result.turn)
    if notice is None:
        return
    notices.storing = tuple(item for item in notices.storing if item[0] != result.turn)
    # A full disk is no reason to sit on a smoke alarm.
    if not result.ok and not notice.critical:
        return
    if dropped := ledger.note(state, _records(state, notice)):
        yield Store(None, drop=dropped)
    replaced = (old for old in notices.missed if old.id == notice.id)
    yield from missed.clear(state, [*replaced, *_repeated_by(state, notice)])
    if notice.critical and ledger.dyad_with(state, notice.sender).hears(critical=True):
        reflection.alarmed(state)
    notices.waiting += (notice,)


def _as_notice(state: State, message: Message) -> Notice:
    text, now = plain_text(message.content["text"]), state.now.elapsed
    lifetime = message.ttl
    if lifetime is None:
        critical = message.priority is Priority.CRITICAL
        lifetime = DEFAULT_TTL if critical else quiet.default_lifetime(state)
    # Whole seconds, so that the moment that it took to get here does not count.
    arrived = now - max(int(state.now.wall.timestamp() - message.timestamp), 0)
    expires = arrived + lifetime
    if arrived == now:  # the order of two in one instant must not be lost
        latest = max((other.arrived for other in state.notices.waiting), default=-math.inf)
        arrived = max(now, latest + _INSTANT)
    notice = Notice(
        message.id, message.sender, text, state.locale, message.priority, arrived, expires
    )
    asks = message.content.get("asks")  # only the satellite can give one: no JSON is a `Request`
    return replace(notice, asks=asks) if isinstance(asks, Request) else notice


def _records(state: State, notice: Notice) -> tuple[Record, ...]:
    dyad = ledger.dyad_with(state, notice.sender).contacted(notice.text, state.now.wall.timestamp())
    return ledger.as_record(state, notice, settled=False), dyads.as_record(dyad)


def _twin(state: State, notice: Notice) -> Notice | None:
    """One that makes it needless. A critical notice is news again as soon as it has been spoken."""
    waiting = (n for n in state.notices.waiting if n.sender == notice.sender and not n.shelved)
    told = {other.id for other in (*waiting, *(() if notice.critical else _spoken(state)))}
    twins = (other for other in _repeated_by(state, notice) if other.priority <= notice.priority)
    return next((other for other in twins if other.id in told), None)


def _repeated_by(state: State, notice: Notice) -> Iterator[Notice]:
    """Those with the same words, back to the last that may have reported another state.

    That is any other from the same sender, or with a word in common: one told twice costs less
    than a door that is thought to be shut.
    """
    notices = state.notices
    known = (*notices.missed, *(old for _, old in notices.lately_spoken), *notices.waiting)
    for other in sorted(known, key=lambda other: other.arrived)[::-1]:
        if other.wording == notice.wording:
            yield other
        elif not other.is_remark and (
            other.sender == notice.sender or other.subject & notice.subject
        ):
            return


def _spoken(state: State) -> Iterator[Notice]:
    now = state.now.elapsed
    yield from (old for at, old in state.notices.lately_spoken if now - at < RECENT_SECONDS)
    yield from (old for reading in state.notices.readings for old in reading.unplayed)
