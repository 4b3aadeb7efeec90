"""Notices that expired unheard. They no longer interrupt, but are kept until someone is told."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lyra_voice.core.commands import Command
from lyra_voice.core.messaging.notices import Fate
from lyra_voice.mind.notices import inhibitions, ledger
from lyra_voice.mind.notices.pressure import InhibitionType
from lyra_voice.mind.notices.state import Notice
from lyra_voice.mind.state import State


def expire(state: State) -> Iterator[Command]:
    notices = state.notices
    expired = [
        replace(notice, missed=not notice.is_remark)
        for notice in notices.unread
        if state.now.elapsed >= notice.expires
    ]
    notices.missed += tuple(notice for notice in expired if notice.missed)
    yield from ledger.settle(state, expired, Fate.EXPIRED, state.locale["verdicts"]["expired"])
    # No longer than the history, though a household that keeps none still gets a day.
    oldest = state.now.elapsed - max(state.config.history.days, 1) * 86_400
    notices.missed = tuple(n for n in notices.missed[-ledger.HISTORY :] if n.expires > oldest)


def wanted(state: State) -> list[Notice]:
    """Without those from senders that have been silenced since."""
    missed = state.notices.missed
    senders = {name: ledger.dyad_with(state, name) for name in {n.sender for n in missed}}
    return [notice for notice in missed if senders[notice.sender].hears(critical=notice.critical)]


def worth_mentioning(state: State) -> list[Notice]:
    """Those that the household has not waved away, to be told without being asked for."""
    return [
        notice
        for notice in wanted(state)
        if (not notice.shelved or notice.shelved.kind is InhibitionType.TOO_OFTEN)
        and not inhibitions.against_sender(state, notice)
    ]


def clear(state: State, notices: Sequence[Notice]) -> Iterator[Command]:
    return _update(state, [replace(notice, missed=False) for notice in notices if notice.missed])


def shelve(state: State, notices: Sequence[Notice], name: str) -> Iterator[Command]:
    why = inhibitions.known(state, name)
    return _update(state, [replace(notice, shelved=why) for notice in notices if notice.missed])


def _update(state: State, notices: Sequence[Notice]) -> Iterator[Command]:
    changed = {notice.id: notice for notice in notices}
    now_missed = (changed.get(notice.id, notice) for notice in state.notices.missed)
    state.notices.missed = tuple(notice for notice in now_missed if notice.missed)
    # Only records that are still there, so that no text that retention took is written again.
    if records := [
        replace(kept, fields={**kept.fields, **ledger.standing_of(changed[kept.key])})
        for kept in (state.records.get(ledger.KIND, ()) if changed else ())
        if kept.key in changed and kept.fields.get("missed")
    ]:
        yield ledger.store(state, records)
