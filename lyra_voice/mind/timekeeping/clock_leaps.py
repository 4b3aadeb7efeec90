"""A wall clock that leaps may be wrong, so what it uses up can be put back.

A timer that the leap passes is reported as missed, as it must be after a power cut. A record of it
is kept, and if the clock then returns to before it, it is set again. So is a notice's wait.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta

from lyra_voice.core.commands import Command, Store
from lyra_voice.core.messaging.notices import NOTICE_KIND, Fate
from lyra_voice.core.stored.clock_trust import DAY, Trust
from lyra_voice.core.stored.conversation import Standing
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.rules import Rule
from lyra_voice.core.stored.timers import OVERTAKEN, Kind, Timer
from lyra_voice.mind.dialogue import conversation
from lyra_voice.mind.notices import ledger
from lyra_voice.mind.state import State


def watch(state: State) -> Iterator[Command]:
    """At each tick, before anything can go off."""
    wall = state.now.wall.timestamp()
    before = state.timekeeping.trust or Trust(wall, wall)
    trust = state.timekeeping.trust = before.after(state.now, state.config.history.days * DAY)
    if trust.doubted and (before.elapsed is None or not before.doubted):
        state.timekeeping.doubted_from = state.last_id
    if not trust.leap and before.elapsed is not None:
        if before.doubted and not trust.doubted:  # deadlines were left as they had been stored
            yield Store(None, save=tuple(timer for timer in state.timers if timer.at is None))
        return
    if before.doubted and before.elapsed is not None and abs(trust.leap) > DAY:
        yield from _change(state, Edits(save=tuple(_set_by_the_wrong_clock(state, trust.leap))))
        if not (
            state.floor.reply or state.turn.work or state.turn.intention
        ):  # its turns are to be dated anew
            yield from conversation.end(state, Standing.TIMED_OUT)
    for record in sorted(state.records.get(OVERTAKEN, ()), key=lambda r: -r.fields["due"]):
        # A machine that wakes long before it last ran has not been put right.
        if record.fields["left"] - DAY < wall < record.fields["at"]:
            yield from _change(state, _set_again(state, record))
    yield from _change(state, Edits(keep=tuple(_overtaken(state, before.believed))))
    yield from _wait_again(state)


def _overtaken(state: State, left: float) -> Iterator[Record]:
    wall = state.now.wall.timestamp()
    for timer in state.pending:
        due = timer.at.timestamp() if timer.at else state.timekeeping.deadlines.get(timer.id, wall)
        if wall - due >= state.config.ring.seconds and timer.paused_with is None:
            times = {"left": min(left, due), "due": due, "at": wall}
            what = {"id": timer.id, "kind": str(timer.kind), "label": timer.label}
            when = {"seconds": timer.seconds, "local": timer.at and timer.at.isoformat()}
            goes_on = bool(timer.rule and timer.next_after(state.now.wall, state.now))
            days = {"repeats": goes_on, "skips": [day.toordinal() for day in timer.skips]}
            fields = {**times, **what, **when, **days, "rule": timer.rule and timer.rule.as_json()}
            yield Record(OVERTAKEN, f"{timer.id}{due:.0f}", fields, state.user)


def _set_again(state: State, record: Record) -> Edits:
    kept, now = record.fields, state.now
    at, due = kept["local"] and datetime.fromisoformat(kept["local"]), kept["due"] - now.origin
    timer = Timer(kept["id"], kept["label"], kept["seconds"], due, kind=Kind(kept["kind"]), at=at)
    alike = [other for other in state.timers if _name(other) == _name(timer)]
    skips = frozenset(map(date.fromordinal, kept.get("skips", ())))

    def as_it_was(one: Timer) -> Timer | None:
        one = replace(one, skips=skips)
        if due > now.elapsed:
            return one.set_for(at, now) if at else one
        return one.next_after(now.wall, now) if one.rule else None  # it really has been missed

    if kept["repeats"]:  # only if nobody has cancelled it since
        live = (o for o in state.timers if o.id == timer.id and o.rule and o.paused_with is None)
        save = (as_it_was(other) for other in live if other in alike or not other.clock)
        early = (o.id for o in alike if o.rung and o.at and o.at > now.local)
        return Edits(tuple(filter(None, save)), tuple(early), drop=(record,))
    rule = Rule.from_json(kept["rule"]) if kept.get("rule") else None
    if not (again := as_it_was(replace(timer, rule=rule))):
        return Edits(drop=(record,))
    same = (o.id for o in alike if (o.id == timer.id if rule or not at else o.at == at))
    return Edits((replace(again, id=next(same, None) or state.new_id()),), drop=(record,))


def _name(timer: Timer) -> tuple[object, ...]:
    return timer.kind, timer.label, timer.at and timer.at.time()


def _set_by_the_wrong_clock(state: State, leap: float) -> Iterator[Timer]:
    """Seven o'clock tomorrow is still seven o'clock tomorrow."""
    for timer in state.pending:
        if timer.at and not timer.rule and timer.id > state.timekeeping.doubted_from:
            at = timer.at + timedelta(round(leap / DAY))
            yield timer.set_for(at if at > state.now.local else at + timedelta(1), state.now)


def _wait_again(state: State) -> Iterator[Command]:
    wall = state.now.wall.timestamp()
    too_soon = tuple(
        replace(record, fields={**kept, "settled": False, "outcome": None, "missed": False})
        for record in state.records.get(NOTICE_KIND, ())
        if (kept := record.fields)["outcome"] == Fate.EXPIRED
        and kept["text"]
        and kept["arrived"] - DAY < wall < kept["expires"] < kept["at"] - state.config.ring.seconds
    )
    if too_soon:
        yield from _change(state, Edits(keep=too_soon))
        state.notices = replace(state.notices.copy(), wake_at=state.now.elapsed)
        ledger.restore(state)


def _change(state: State, edits: Edits) -> Iterator[Command]:
    if edits:
        state.apply(edits)
        yield Store(None, edits.save, edits.delete, edits.keep, edits.drop)
