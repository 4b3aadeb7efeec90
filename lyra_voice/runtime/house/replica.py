"""One room's copy of what the house shares. It reads and writes nothing.

It is an observed-remove set (Shapiro et al., 2011). Each addition has an id of its own, and a
removal names the ids that the room had seen. Two copies merge to all the ids that either holds
and neither has removed. That needs no clock, and comes out the same in any order, however often.

A removal is one bit in a block of ids, so all are kept for good, and a room may be away for any
time. A link ties an id to the mark of a thing in the records. Changes here are found by comparing
the two, so none is missed, whatever made it and whether or not the daemon was running.
"""

import uuid
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from lyra_voice.core.stored.edits import ByKind, Edits
from lyra_voice.core.stored.records import LINK, REMOVALS, Record
from lyra_voice.runtime.house.shelves import MOST_THINGS, Entry, edits_for, shelves_of
from lyra_voice.text.locale import Locale

BLOCK = 256


class Link(NamedTuple):
    mark: str
    order: float


class Bits(NamedTuple):
    gone: int = 0
    forgotten: int = 0
    """Of those that are gone, the ones that the history is to lose too."""

    def joined(self, other: "Bits") -> "Bits":
        return Bits(self.gone | other.gone, self.forgotten | other.forgotten)


def new_ids() -> Iterator[str]:
    """Each run draws its own blocks, so a backup or a copied card never gives an id twice."""
    while True:
        block = uuid.uuid4().hex[:12]
        yield from (f"{block}-{place:02x}" for place in range(BLOCK))


def placed(key: str) -> tuple[str, int]:
    """An id's block, and its bit."""
    block, _, place = key.partition("-")
    return block, 1 << int(place, 16)


class Replica:
    def __init__(self, records: ByKind, locale: Locale) -> None:
        self._records, self._locale = records, locale
        self.links = {
            r.key: Link(r.fields["mark"], r.fields["order"]) for r in records.get(LINK, ())
        }
        self.removals = {r.key: Bits(**r.fields) for r in records.get(REMOVALS, ())}
        self._stored = dict(self.links), dict(self.removals)
        self.entries: dict[str, Entry] = {}
        """By mark."""

    def note(self, ids: Iterator[str], told: Collection[str], *, erased: bool) -> None:
        """Takes in what has changed here. With `erased`, what has gone was forgotten.

        What has been `told` again gets a second id, since a room that is apart may have removed it.
        """
        orders = {mark: order for mark, (order, _) in self._lasts().items() if mark not in told}
        for shelf in shelves_of(self._records):
            row = {entry.mark(self._locale): entry for entry in shelf}
            self.entries |= row
            for mark, order in _between(row, orders):
                if row[mark].text or len(row) == 1:  # only an empty list needs an id of its own
                    self.links[next(ids)] = Link(mark, order)
        for key in [key for key, link in self.links.items() if link.mark not in self.entries]:
            block, bit = placed(key)
            self.removals[block] = self._bits(block).joined(Bits(bit, bit * erased))
            del self.links[key]

    def merge(
        self, added: Mapping[str, tuple[Entry, float]], removals: Mapping[str, Bits]
    ) -> list[Entry]:
        """After `note`. Returns what another room has forgotten."""
        for block, bits in removals.items():
            if block in self.removals or len(self.removals) < MOST_THINGS:
                self.removals[block] = self._bits(block).joined(bits)
        forgotten = []
        for key in [key for key in self.links if self.is_gone(key)]:
            (block, bit), link = placed(key), self.links.pop(key)
            if self._bits(block).forgotten & bit:
                forgotten.append(self.entries[link.mark])
        lasts = self._lasts()
        for key, (entry, order) in added.items():
            if key not in self.links and not self.is_gone(key) and len(self.links) < MOST_THINGS:
                self.links[key] = Link(mark := entry.mark(self._locale), order)
                if mark not in lasts or (order, key) > lasts[mark]:  # twins differ in case
                    lasts[mark], self.entries[mark] = (order, key), entry
        return forgotten

    def is_gone(self, key: str) -> bool:
        block, bit = placed(key)
        return bool(self._bits(block).gone & bit)

    def edits(self) -> Edits:
        """What makes the records hold all this. They are to be stored whole or not at all."""
        in_order = sorted((order, mark) for mark, (order, _) in self._lasts().items())
        links, removals = self._stored
        keep = [
            Record(kind, key, value._asdict())
            for kind, new, old in ((LINK, self.links, links), (REMOVALS, self.removals, removals))
            for key, value in new.items()
            if value != old.get(key)
        ]
        drop = tuple(Record(LINK, key, {}) for key in links.keys() - self.links.keys())
        things = edits_for(self._records, [self.entries[mark] for _, mark in in_order])
        return things.then(Edits(keep=tuple(keep), drop=drop))

    def _bits(self, block: str) -> Bits:
        return self.removals.get(block, Bits())

    def _lasts(self) -> dict[str, tuple[float, str]]:
        """For each mark, the order and the id of the last of its twins."""
        in_order = sorted((order, key, mark) for key, (mark, order) in self.links.items())
        return {mark: (order, key) for order, key, mark in in_order}


def _between(row: Mapping[str, Entry], orders: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    """An order for each that has none, which keeps it between its neighbours.

    At the end of the row it is the time, where that is known, so rooms' facts merge by their age.
    """
    order, new = 0.0, list[str]()
    for mark in row:
        if mark not in orders:
            new.append(mark)
            continue
        step = (orders[mark] - order) / (len(new) + 1)
        yield from ((each, order + step * n) for n, each in enumerate(new, 1))
        order, new = orders[mark], []
    for mark in new:
        order = max(order + 1, row[mark].at or 0.0)
        yield mark, order
