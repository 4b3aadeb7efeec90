"""Judgement's silent work: levels decay, and what was decided and learned is stored."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from lyra_voice.core import events
from lyra_voice.core.commands import Command, Store
from lyra_voice.core.meaning import Request
from lyra_voice.core.reports import Action, Decided
from lyra_voice.core.stored.records import Record
from lyra_voice.mind.judgement.addressee import REACTION_SECONDS
from lyra_voice.mind.judgement.affect import STARTLED, Affect
from lyra_voice.mind.judgement.calibration import Calibration
from lyra_voice.mind.judgement.explaining import EXPLAINED_SECONDS
from lyra_voice.mind.judgement.state import HORMONES, Judgement
from lyra_voice.mind.notices.ledger import KIND as NOTICES
from lyra_voice.mind.notices.ledger import recent_reasons
from lyra_voice.mind.state import State

RECORD = Record("judgement", "", {})
DECISIONS_KEPT = 20
# Overheard talk may cause a few writes at once, and then one in this long: it can go on all day.
_FREE_STORES, _STORE_SECONDS = 3, 900.0


def observe(state: State, event: events.Event) -> Iterator[Command]:
    match event:
        case events.Tick(now) if now.elapsed - state.judgement.decayed_at >= 1:
            _pass_time(state)
        case events.Startled():
            alarmed(state)
        case events.Restored(records=records):
            _restore(state, stored_in(records))
        case events.Forgotten():
            acted = state.judgement.acted
            wordless = acted and replace(acted, request=Request())
            state.judgement = replace(state.judgement, acted=wordless, ignored=None)
        case events.JudgementReset():
            state.judgement, state.affect = Judgement(decayed_at=state.now.elapsed), Affect()
            yield Store(None, drop=(RECORD,))
        case events.Closing() if state.judgement.store_at < math.inf:
            yield _store(state)
    if state.now.elapsed >= state.judgement.store_at and _has_a_moment(state, event):
        yield _store(state)


def next_deadline(state: State) -> float:
    return state.judgement.store_at


def alarmed(state: State) -> None:
    """By a sudden noise or a critical notice."""
    state.affect = state.affect.after(STARTLED)
    state.judgement = state.judgement.raised("adrenaline", 0.45)


def mood(state: State) -> dict[str, float]:
    levels = vars(state.affect) | {name: getattr(state.judgement, name) for name in HORMONES}
    return {name: round(level, 3) for name, level in levels.items()}


def note(state: State, decision: Decided) -> None:
    judgement, now = state.judgement, state.now.elapsed
    entry = vars(decision) | {
        "at": round(state.now.wall.timestamp(), 1),
        "candidates": [vars(score) for score in decision.candidates],
    }
    due = now
    if decision.action is Action.WAIT:
        due = max(now, judgement.stores_spent_until - (_FREE_STORES - 1) * _STORE_SECONDS)
        if judgement.store_at == math.inf:
            spent = max(judgement.stores_spent_until, now) + _STORE_SECONDS
            judgement = replace(judgement, stores_spent_until=spent)
    decisions = (*judgement.decisions, entry)[-DECISIONS_KEPT:]
    state.judgement = replace(judgement, decisions=decisions, store_at=min(judgement.store_at, due))


def kept(state: State) -> dict[str, Any]:
    judgement = state.judgement
    return {
        "at": state.now.wall.timestamp(),
        "mood": mood(state),
        "utilities": dict(judgement.utilities),
        "calibration": dict(vars(judgement.calibration)),
        "decisions": list(judgement.decisions),
    }


def account(state: State) -> dict[str, Any]:
    """For `lyra why`."""
    return kept(state) | {"notices": recent_reasons(state.records.get(NOTICES, ()), DECISIONS_KEPT)}


def stored_in(records: Iterable[Record]) -> Mapping[str, Any]:
    return next((record.fields for record in records if record.kind == RECORD.kind), {})


def _pass_time(state: State) -> None:
    judgement, now = state.judgement, state.now.elapsed
    ignored = judgement.ignored
    if ignored and now - ignored.at > EXPLAINED_SECONDS:
        ignored = None
    elif ignored and now - ignored.at > REACTION_SECONDS:
        ignored = replace(ignored, request=Request())  # too late for a repeat, so the words can go
    decayed = judgement.decayed(now - judgement.decayed_at)
    state.judgement = replace(decayed, decayed_at=now, ignored=ignored)


def _has_a_moment(state: State, event: events.Event) -> bool:
    """A write waits for the disk, which no reply and no sentence should have to."""
    hearing = state.attention.utterances and not (isinstance(event, events.Heard) and event.final)
    return not (hearing or state.floor.reply or state.floor.cancelled or state.turn.busy)


def _store(state: State) -> Store:
    state.judgement = replace(state.judgement, store_at=math.inf)
    return Store(None, keep=(replace(RECORD, fields=kept(state)),))


def _restore(state: State, fields: Mapping[str, Any]) -> None:
    if not fields:
        return
    levels, calibration = dict(fields["mood"]), fields["calibration"]
    away = state.now.wall.timestamp() - fields["at"]
    state.judgement = Judgement(
        **{name: levels.pop(name) for name in HORMONES},
        decayed_at=state.now.elapsed,
        utilities=fields["utilities"],
        calibration=Calibration(
            calibration["brier"], tuple(calibration["right"]), tuple(calibration["seen"])
        ),
        decisions=tuple(fields["decisions"]),
    ).decayed(away)
    state.affect = Affect(**levels).decayed(away)
