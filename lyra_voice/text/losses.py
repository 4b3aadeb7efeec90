"""What an erasure takes from a user's records and timers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.erasure import text_of
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.timers import Timer
from lyra_voice.text.eraser import Eraser
from lyra_voice.text.phrasings import heard_in


@dataclass(frozen=True)
class Loss:
    kind: str
    text: str
    """For showing to whoever is about to erase it."""


def losses(
    eraser: Eraser, records: tuple[Record, ...], timers: Iterable[Timer]
) -> tuple[Edits, list[Loss], Eraser]:
    """The changes, what they take, and an eraser with the facts among those to trace too."""
    erasure = eraser.erasure
    keep, drop, save, delete, lost = [], [], [], [], list[Loss]()
    for record in records if erasure.reaches_records else ():
        if (rest := eraser.rest_of_record(record)) is None:
            drop.append(record)
        elif rest is not record:
            keep.append(rest)
            left = set(_entries(rest))
            lost += [Loss(f"{record.kind} item", e) for e in _entries(record) if e not in left]
    facts = () if erasure.everything else (r.fields["text"] for r in drop if r.kind == "fact")
    eraser = replace(eraser, erasure=replace(erasure, quoted=(*erasure.quoted, *facts)))
    drop += [phrase for phrase in heard_in(records, eraser) if phrase not in drop]
    lost = [*(Loss(record.kind, _described(record)) for record in drop), *lost]
    for timer in timers:
        if (remains := eraser.rest_of_timer(timer)) is None:
            delete.append(timer.id)
            lost.append(Loss(timer.kind, timer.label or ""))
        elif remains is not timer:
            save.append(remains)
            lost.append(Loss("label", timer.label or ""))
    keep = [rest for rest in keep if all((r.kind, r.key) != (rest.kind, rest.key) for r in drop)]
    return Edits(tuple(save), tuple(delete), tuple(keep), tuple(drop)), lost, eraser


def _entries(record: Record) -> Iterator[str]:
    lists = (value for value in record.fields.values() if isinstance(value, list))
    return (text_of(entry) for entries in lists for entry in entries)


def _described(record: Record) -> str:
    fields = record.fields
    if "items" in fields:
        return f"{fields.get('name', record.key)}: {', '.join(_entries(record))}"
    named = (
        fields[name] for name in ("text", "phrase", "label", "name", "title") if fields.get(name)
    )
    return str(next(named, None) or text_of(dict(fields)))
