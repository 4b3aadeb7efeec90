"""The records that the house shares, as rows of things: one for each list, for notes, for facts."""

import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.edits import ByKind, Edits
from lyra_voice.core.stored.records import Record
from lyra_voice.skills.lists.items import items_in, same_entry
from lyra_voice.skills.memory.deeds import is_a_deed
from lyra_voice.text.locale import Locale

LIST, NOTE, FACT = KINDS = ("list", "note", "fact")
MOST_THINGS = 30_000


class Entry(NamedTuple):
    kind: str
    text: str
    key: str | None = None
    name: str | None = None
    at: float | None = None
    vector: bytes = b""
    record: Record | None = None
    """The one that holds it here."""

    def mark(self, locale: Locale) -> str:
        """The same for twins, in any room. It stands for words that may have to be forgotten."""
        return digest(self.kind, self.key, self.text, self.at, locale)


@lru_cache(2 * MOST_THINGS)
def digest(kind: str, key: str | None, text: str, at: float | None, locale: Locale) -> str:
    """That the cat was fed is news each time."""
    when = at if at and is_a_deed(text, locale) else None
    return hashlib.sha256(json.dumps([kind, key, text.casefold(), when]).encode()).hexdigest()[:16]


def shelves_of(records: ByKind) -> Iterator[list[Entry]]:
    """A list begins with an entry with no text, which stands for the list itself."""
    for record in records.get(LIST, ()):
        name, items = record.fields["name"], ("", *record.fields["items"])
        yield [Entry(LIST, item, record.key, name, record=record) for item in items]
    for kind in (NOTE, FACT):
        yield [
            Entry(kind, each.fields["text"], at=each.fields.get("at"), record=each)
            for each in sorted(records.get(kind, ()), key=lambda record: int(record.key))
        ]


def told(request: Request, records: Sequence[Record], locale: Locale) -> Iterator[str]:
    """The marks of what a request asked to have in these records, which they may have had."""
    by_kind = {kind: tuple(record for record in records if record.kind == kind) for kind in KINDS}
    wanted = items_in(request, locale) if by_kind[LIST] else []
    for entry in itertools.chain(*shelves_of(by_kind)):
        if entry.kind != LIST or any(same_entry(entry.text, item, locale) for item in wanted):
            yield entry.mark(locale)


def edits_for(records: ByKind, entries: Sequence[Entry]) -> Edits:
    """What makes the records hold just these, in this order."""
    old = {(record.kind, record.key): record for kind in KINDS for record in records.get(kind, ())}
    new = {(record.kind, record.key): record for record in _records(entries, old)}
    return Edits(
        keep=tuple(record for key, record in new.items() if old.get(key) != record),
        drop=tuple(record for key, record in old.items() if key not in new),
    )


def _records(entries: Sequence[Entry], old: Mapping[tuple[str, str], Record]) -> Iterator[Record]:
    lists: dict[str, list[Entry]] = {}
    last = dict.fromkeys(KINDS, 0)
    for entry in entries:
        if entry.kind == LIST:
            lists.setdefault(entry.key or "", []).append(entry)
            continue
        # Keys tell which is the newest. One changes only to make way for an older thing.
        fields = {"text": entry.text, **({} if entry.at is None else {"at": entry.at})}
        record = entry.record or Record(entry.kind, "0", fields, vector=entry.vector)
        last[entry.kind] = key = max(int(record.key), last[entry.kind] + 1)
        yield record if record.key == str(key) else replace(record, key=str(key))
    for key_of_list, items in lists.items():
        kept = old.get((LIST, key_of_list))
        known = kept.fields if kept else {"name": items[0].name or key_of_list}
        yield Record(LIST, key_of_list, {**known, "items": [e.text for e in items if e.text]})
