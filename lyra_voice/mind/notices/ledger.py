"""Keeps each notice's outcome the same in the state, in the store and in the events."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from lyra_voice.core.commands import Command, Store
from lyra_voice.core.messaging import dyads
from lyra_voice.core.messaging.dyads import Dyad
from lyra_voice.core.messaging.notices import NOTICE_KIND, Fate
from lyra_voice.core.priority import Priority
from lyra_voice.core.stored.records import Record
from lyra_voice.mind.notices.outputs import Noticed
from lyra_voice.mind.notices.pressure import Inhibition, InhibitionType
from lyra_voice.mind.notices.state import Notice
from lyra_voice.mind.state import State

KIND = NOTICE_KIND
HISTORY = 1000
_SENDERS = 200


def as_record(state: State, notice: Notice, *, settled: bool) -> Record:
    origin, trust = state.now.origin, state.timekeeping.trust
    if trust and not settled:  # dated by a clock that is behind, it would expire unheard
        origin = max(origin, trust.believed - state.now.elapsed)
    fields = {
        "sender": notice.sender,
        "text": notice.text,
        "priority": notice.priority.word,
        "arrived": origin + notice.arrived,
        "expires": origin + notice.expires,
        "at": origin + state.now.elapsed,
        "outcome": notice.fate and str(notice.fate),
        "reason": notice.reason,
        "settled": settled,
        **standing_of(notice),
    }
    return Record(KIND, notice.id, fields)


def standing_of(notice: Notice) -> dict[str, Any]:
    return {"shelved": notice.shelved and asdict(notice.shelved), "missed": notice.missed}


def restore(state: State) -> None:
    origin, now = state.now.origin, state.now.elapsed
    waiting, missed, spoken = [], [], []
    for record in state.records.get(KIND, ()):
        kept = record.fields
        # A Pi with no clock may wake in the past; no notice has more left than it came with.
        arrived = min(kept["arrived"] - origin, now)
        shelved = kept["shelved"]
        notice = Notice(
            record.key,
            kept["sender"],
            kept["text"],
            state.locale,
            Priority[kept["priority"].upper()],
            arrived,
            arrived + kept["expires"] - kept["arrived"],
            fate=Fate.SILENCED if shelved else None,
            reason=kept["reason"],
            shelved=shelved and Inhibition(**shelved | {"kind": InhibitionType(shelved["kind"])}),
            missed=kept.get("missed", False),
        )
        if not kept["settled"]:
            waiting.append(notice)
        elif notice.missed and notice.text:
            missed.append(notice)
        elif kept["outcome"] == Fate.SPOKEN and kept["at"] - origin <= now:
            spoken.append((kept["at"] - origin, notice))
    state.notices.waiting = tuple(sorted(waiting, key=lambda notice: notice.arrived))
    state.notices.missed = tuple(sorted(missed, key=lambda notice: notice.arrived))
    state.notices.lately_spoken = tuple(spoken)


def hold(state: State, notices: Sequence[Notice]) -> Iterator[Command]:
    """These go on waiting, as they now are."""
    if not notices:
        return
    changed = {notice.id: notice for notice in notices}
    before = {notice.id: notice.fate for notice in state.notices.waiting}
    state.notices.waiting = tuple(changed.get(n.id, n) for n in state.notices.waiting)
    if sent := [notice for notice in notices if not notice.is_remark]:
        yield store(state, [as_record(state, notice, settled=False) for notice in sent])
        yield from _reports(notice for notice in sent if notice.fate != before[notice.id])


def settle(
    state: State, notices: Sequence[Notice], fate: Fate, reason: str, *senders: Dyad
) -> Iterator[Command]:
    """These wait no longer. `senders` are stored with them."""
    if not notices:
        return
    ids = {notice.id for notice in notices}
    state.notices.waiting = tuple(n for n in state.notices.waiting if n.id not in ids)
    for notice in notices:
        state.notices.loop.withdraw(notice.urge)
    ended = [replace(notice, fate=fate, reason=reason) for notice in notices]
    records = [as_record(state, notice, settled=True) for notice in ended]
    yield store(state, [*records, *map(dyads.as_record, senders)])
    yield from _reports(notice for notice in ended if not notice.is_remark)


def store(state: State, keep: Sequence[Record]) -> Store:
    """For changes that the mind goes on with, whether or not the disk takes them."""
    return Store(None, keep=tuple(keep), drop=note(state, keep))


def note(state: State, keep: Sequence[Record]) -> tuple[Record, ...]:
    """Puts the records in the state, and returns the old ones that made room for them."""
    records, dropped = dict(state.records), []
    for kind in {record.kind for record in keep}:
        new = {record.key: record for record in keep if record.kind == kind}
        kept = [*(old for old in records.get(kind, ()) if old.key not in new), *new.values()]
        if surplus := _surplus(kind, kept):
            keys = {record.key for record in surplus}
            kept = [record for record in kept if record.key not in keys]
            dropped += surplus
        records[kind] = tuple(kept)
    state.records = records
    return tuple(dropped)


def dyad_with(state: State, sender: str) -> Dyad:
    key = dyads.key_of(sender)
    found = dyads.dyads_in(kept for kept in state.records.get(dyads.KIND, ()) if kept.key == key)
    return found[0] if found else Dyad(sender, formed=state.now.wall.timestamp())


def look_up(state: State, notice_id: str) -> dict[str, Any] | None:
    found = (kept for kept in reversed(state.records.get(KIND, ())) if kept.key == notice_id)
    return next(({"id": notice_id, **record.fields} for record in found), None)


def recent_reasons(records: Iterable[Record], count: int = 10) -> list[dict[str, Any]]:
    """The latest decisions about notices and remarks, oldest first."""
    judged = (record for record in records if record.kind == KIND and record.fields["outcome"])
    latest = sorted(judged, key=lambda record: record.fields["at"])[-count:]
    names = ("at", "sender", "text", "outcome", "reason")
    return [{"id": kept.key, **{name: kept.fields[name] for name in names}} for kept in latest]


def _surplus(kind: str, records: Sequence[Record]) -> list[Record]:
    """Never a notice that waits, nor a sender that someone has silenced."""
    if kind == KIND:
        spare, most, when = [r for r in records if r.fields["settled"]], HISTORY, "at"
    else:
        spare, most, when = (
            [r for r in records if not r.fields["dissolved"]],
            _SENDERS,
            "last_contact",
        )
    return heapq.nsmallest(len(spare) - most, spare, key=lambda record: record.fields[when])


def _reports(notices: Iterable[Notice]) -> Iterator[Noticed]:
    return (Noticed(notice.id, notice.fate, notice.reason) for notice in notices if notice.fate)
