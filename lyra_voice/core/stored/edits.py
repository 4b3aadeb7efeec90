"""Changes to timers and records, as values that can be applied, joined and inverted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.timers import Timer

ByKind = Mapping[str, tuple[Record, ...]]


def is_a_list(record: Record) -> bool:
    return isinstance(record.fields.get("items"), list)


@dataclass(frozen=True)
class Edits:
    """What is deleted or dropped goes first. All the records are one user's."""

    save: tuple[Timer, ...] = ()
    delete: tuple[int, ...] = ()
    keep: tuple[Record, ...] = ()
    drop: tuple[Record, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.save or self.delete or self.keep or self.drop)

    @property
    def timer_ids(self) -> set[int]:
        return {*self.delete, *(timer.id for timer in self.save)}

    @property
    def record_keys(self) -> set[tuple[str, str]]:
        return {(record.kind, record.key) for record in (*self.keep, *self.drop)}

    def overlaps(self, other: "Edits") -> bool:
        return bool(self.timer_ids & other.timer_ids or self.record_keys & other.record_keys)

    def beside(self, others: "Edits", records: ByKind) -> "Edits | None":
        """What does the same once the others have been made to these records, and spoils none.

        Only changes to a list's items can both be made.
        """
        both, rest = self.record_keys & others.record_keys, self
        for kind, key in sorted(both):
            named = (*self.keep, *self.drop, *others.keep, *others.drop)
            versions = [record for record in named if (record.kind, record.key) == (kind, key)]
            if not all(map(is_a_list, versions)):
                return None
            old, ours, theirs = (
                [item for r in some if (r.kind, r.key) == (kind, key) for item in r.fields["items"]]
                for some in (records.get(kind, ()), self.keep, others.keep)
            )
            items = [item for item in ours if item in theirs or item not in old]
            items += [item for item in theirs if item not in old and item not in ours]
            merged = replace(versions[0], fields={**versions[0].fields, "items": items})
            rest = rest.then(Edits(keep=(merged,)))
        return None if self.timer_ids & others.timer_ids else rest

    def then(self, later: "Edits") -> "Edits":
        ids, keys = later.timer_ids, later.record_keys
        return Edits(
            (*(timer for timer in self.save if timer.id not in ids), *later.save),
            (*(key for key in self.delete if key not in ids), *later.delete),
            (*(kept for kept in self.keep if (kept.kind, kept.key) not in keys), *later.keep),
            (*(gone for gone in self.drop if (gone.kind, gone.key) not in keys), *later.drop),
        )

    def on_timers(self, timers: tuple[Timer, ...]) -> tuple[Timer, ...]:
        ids = self.timer_ids
        return (*(timer for timer in timers if timer.id not in ids), *self.save)

    def on_records(self, records: ByKind) -> ByKind:
        changed = dict(records)
        for kind in {kind for kind, _key in self.record_keys}:
            by_key = {record.key: record for record in records.get(kind, ())}
            for record in self.drop:
                if record.kind == kind:
                    by_key.pop(record.key, None)
            by_key |= {record.key: record for record in self.keep if record.kind == kind}
            changed[kind] = tuple(by_key.values())
        return changed

    def inverse(self, timers: tuple[Timer, ...], records: ByKind) -> "Edits":
        """What would bring these back, once this has been applied to them."""
        ids, keys = self.timer_ids, self.record_keys
        save = tuple(timer for timer in timers if timer.id in ids)
        keep = tuple(
            record
            for kind in sorted({kind for kind, _key in keys})
            for record in records.get(kind, ())
            if (kind, record.key) in keys
        )
        new = Edits(delete=tuple(timer.id for timer in self.save), drop=self.keep)
        return new.then(Edits(save=save, keep=keep))
