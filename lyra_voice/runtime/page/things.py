"""What Lyra keeps for the household, as the page lists it, and removing any one thing."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from lyra_voice.core.errors import LyraError
from lyra_voice.core.messaging import dyads
from lyra_voice.core.stored.calendar import EVENT
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.rules import Rule
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.language.wording import timer_name, word
from lyra_voice.learning import checkpoint
from lyra_voice.mind.state import State
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.text import phrasings
from lyra_voice.text.locale import Locale
from lyra_voice.text.rules import described

RECORD_KINDS = ("list", EVENT, "note", "fact", phrasings.KIND, dyads.KIND)
GONE = "That has changed or gone already, so nothing was removed."
_MOST_SHOWN = 200  # of each kind; a list holds no more


@dataclass(frozen=True)
class Thing:
    kind: str
    key: str
    text: str
    """Keys are used again, so a removal must name this too."""
    removal: Edits
    about: Mapping[str, Any] = field(default_factory=dict)

    @property
    def shown(self) -> dict[str, Any]:
        return {"kind": self.kind, "key": self.key, "text": self.text, **self.about}


def kept(state: State) -> dict[str, Any]:
    counts = {kind: len(state.records.get(kind, ())) for kind in RECORD_KINDS}
    unshown = {kind: max(count - _MOST_SHOWN, 0) for kind, count in counts.items()}
    return {"things": [thing.shown for thing in _things(state)], "unshown": unshown}


def words(folder: Path, locale: Locale) -> dict[str, Any]:
    """Reads a file."""
    try:
        ranked = checkpoint.load(folder, locale).lexicon.ranked()
    except LyraError as error:
        return {"things": [], "unshown": 0, "trouble": str(error)}
    best = [{"kind": "word", "key": "", "text": word.written} for word in ranked[:_MOST_SHOWN]]
    return {"things": best, "unshown": len(ranked) - len(best)}


def remove(conductor: Conductor, kind: str, key: str, text: str) -> None:
    """On the daemon's loop."""
    conductor.think()
    state, wanted = conductor.state, (kind, key, text)
    thing = next((t for t in _things(state) if (t.kind, t.key, t.text) == wanted), None)
    if thing is None:
        raise LyraError(GONE)
    conductor.edit(thing.removal)
    if kind == "fact":  # as when it is asked aloud, the history loses it too
        conductor.forget(Erasure(quoted=(text,), user=state.user, asked_by=state.skills.of_memory))


def _things(state: State) -> Iterator[Thing]:
    for timer in state.pending:
        removal = Edits(delete=(timer.id,))
        yield Thing(
            str(timer.kind),
            str(timer.id),
            timer_name(timer, state.locale),
            removal,
            _when(timer, state),
        )
    for kind in RECORD_KINDS:
        for record in itertools.islice(reversed(state.records.get(kind, ())), _MOST_SHOWN):
            fields, drop = record.fields, Edits(drop=(record,))
            match kind:
                case "list":
                    yield Thing(kind, record.key, fields["name"], drop)
                    for item in fields["items"]:
                        rest = {**fields, "items": [o for o in fields["items"] if o != item]}
                        removal = Edits(keep=(replace(record, fields=rest),))
                        yield Thing("item", record.key, item, removal)
                case "event" if not fields.get("repeats"):  # a series is the server's
                    at = datetime.fromisoformat(fields["start"]).isoformat()
                    about = {"at": at, "repeats": [], "all_day": "T" not in fields["start"]}
                    yield Thing(kind, record.key, fields["title"], drop, about)
                case "event":
                    pass
                case phrasings.KIND:
                    about = {"meaning": fields["meaning"], "evidence": fields["evidence"]}
                    yield Thing(kind, record.key, fields["phrase"], drop, about)
                case dyads.KIND:
                    about = {"notices": fields["interactions"], "silenced": fields["dissolved"]}
                    yield Thing(kind, record.key, fields["name"], drop, about)
                case _:
                    yield Thing(kind, record.key, fields["text"], drop)


def _when(timer: Timer, state: State) -> dict[str, Any]:
    if timer.kind is Kind.TIMER or timer.at is None:
        return {"due": timer.due if timer.due < math.inf else None, "paused": timer.paused_with}
    off = {} if timer.paused_with is None else {"off": True}
    rule = timer.rule if timer.rule and timer.rule != Rule(timer.weekdays) else None
    worded = {"rule": word([described(rule)], state.locale, state.skills)} if rule else {}
    return {"at": timer.at.isoformat(), "repeats": sorted(timer.weekdays)} | off | worded
