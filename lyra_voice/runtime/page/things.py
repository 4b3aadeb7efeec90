"""What Lyra keeps for the household, as the page lists it: the first so many of each kind."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from lyra_voice.core.clock import local_time
from lyra_voice.core.messaging import dyads
from lyra_voice.core.messaging.notices import NOTICE_KIND
from lyra_voice.core.stored.calendar import EVENT
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.rules import Rule
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.language.wording import timer_name, word
from lyra_voice.mind.state import State
from lyra_voice.skills.forms import lists
from lyra_voice.skills.forms.records import TITLES
from lyra_voice.text import phrasings
from lyra_voice.text.rules import described

Shown = dict[str, Any]
KINDS = ("list", NOTICE_KIND, *TITLES)
_ALSO_SHOWN = {
    "list": ("items",),
    EVENT: ("repeats",),
    phrasings.KIND: ("meaning",),
    dyads.KIND: ("interactions", "dissolved"),
    NOTICE_KIND: ("sender", "priority", "arrived", "outcome", "reason", "settled", "missed"),
}


def timers(state: State) -> Shown:
    """A ring is shown once it has sounded, since only then can it be stopped."""
    ring = state.timekeeping.ring
    ringing = ring.timers if ring and ring.rounds else ()
    rooms = {"": state.pending, **state.house.timers}
    pending = ((room, t) for room, timers in rooms.items() for t in timers if not t.rung)
    return {
        "pending": [_timer(timer, state) | {"room": room} for room, timer in pending],
        "ringing": [_timer(timer, state) for timer in ringing],
    }


def records(kind: str, state: State, most: int) -> Shown:
    kept: Sequence[Record] = state.records.get(kind, ())
    if kind == "list":  # in an order that no change upsets
        usual = next((each.fields["name"] for each in lists.usual(state.world())), None)
        kept = sorted(kept, key=lambda each: (each.fields["name"] != usual, each.key))
        return {"things": list(map(_record, kept)), "unshown": 0, "usual": usual}
    if kind == EVENT:
        today = state.now.local.date().isoformat()
        coming = (each for each in kept if each.fields["start"] >= today)
        kept = sorted(coming, key=lambda each: str(each.fields["start"]))
    elif kind == NOTICE_KIND:
        kept = sorted(kept, key=lambda each: (each.fields["settled"], -each.fields["arrived"]))
    else:
        kept = kept[::-1]
    return {"things": list(map(_record, kept[:most])), "unshown": len(kept[most:])}


def last_change(state: State) -> str | None:
    """The turn that a spoken "undo" would take back."""
    turn = next((t for t in reversed(state.dialogue.exchanges) if t.undo or t.final), None)
    return str(turn.id) if turn and turn.undo else None


def _record(record: Record) -> Shown:
    kind, fields = record.kind, record.fields
    title = {"list": "name", NOTICE_KIND: "text", **TITLES}[kind]
    shown = {"kind": kind, "key": record.key, "text": fields[title]}
    if kind == EVENT:
        at = datetime.fromisoformat(fields["start"]).replace(tzinfo=None).isoformat()
        shown |= {"at": at, "all_day": "T" not in fields["start"]}
    return shown | {name: fields.get(name) for name in _ALSO_SHOWN.get(kind, ())}


def _timer(timer: Timer, state: State) -> Shown:
    shown: Shown = {
        "kind": str(timer.kind),
        "key": str(timer.id),
        "text": timer.label or "",
        "name": timer_name(timer, state.locale),
        "paused": timer.paused_with,
    }
    if timer.kind is Kind.TIMER:
        due = timer.due if timer.due < math.inf else None
        return shown | {"due": due, "seconds": timer.seconds}
    at = timer.at or local_time(state.now.origin + timer.due).replace(tzinfo=None)
    rule = timer.rule if timer.rule and timer.rule != Rule(timer.weekdays) else None
    return shown | {
        "at": at.isoformat(timespec="minutes"),
        "weekdays": sorted(timer.weekdays),
        "rule": rule and word([described(rule)], state.locale, state.skills),
        "skips": bool(timer.skips),
    }
