"""Keeps this room's replica and the broker's retained messages the same.

There is a message for each thing, and one for each block of removals. A room takes in what it
lacks, and publishes what the broker lacks. So a broker that has lost its messages is filled again,
and one that brings back old ones is cleared of them, by whichever room sees it first.
"""

import math
import random
import re
import time
from collections import deque
from collections.abc import Callable

from pydantic import ValidationError

from lyra_voice.adapters.embedder import embedder
from lyra_voice.adapters.mqtt.house_line import HouseLine
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.records import LINK
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.house import messages, shelves
from lyra_voice.runtime.house.messages import Removals, Thing, parsed
from lyra_voice.runtime.house.replica import Bits, Replica, new_ids
from lyra_voice.runtime.house.shelves import FACT, KINDS, LIST, MOST_THINGS, Entry

THINGS, GONE = "things", "gone"
REPAIR_SECONDS = 0.25  # for each room; they draw lots, so that not all of them mend one fault
_RETRY_SECONDS = 5.0
_CALDAV_SECONDS = 3.0
_LEAVES = {THINGS: re.compile("[0-9a-f]{12}-[0-9a-f]{2}"), GONE: re.compile("[0-9a-f]{12}")}

_Held = tuple[Entry, float] | Bits | None


class Sharing:
    def __init__(
        self, line: HouseLine, conductor: Conductor, others: Callable[[], list[str]]
    ) -> None:
        self._line, self._conductor, self._others = line, conductor, others
        self._ids = new_ids()
        self._arrived: deque[tuple[str, _Held] | bool] = deque()
        self._known: frozenset[str] = frozenset()
        self._added: dict[str, tuple[Entry, float]] = {}
        """Those that have come and are not stored yet."""
        self._on_broker: set[str] = set()
        self._removals: dict[str, Bits] = {}
        """As the broker has them."""
        self.caught_up = False
        self._seen: list[object] = []
        self._repair_at, self._retry_at = math.inf, 0.0

    def receive(self, branch: str, leaf: str, payload: bytes) -> None:
        """In a thread that may take its time: each room works out a fact's vector for itself."""
        if not _LEAVES[branch].fullmatch(leaf):
            return
        held: _Held = None
        if branch == GONE:
            bits = parsed(messages.REMOVALS, payload)
            held = Bits(int(bits.gone, 16), int(bits.forgotten, 16)) if bits else Bits()
        elif (thing := parsed(messages.THING, payload)) and _is_whole(thing):
            vector = b""
            if thing.kind == FACT and leaf not in self._known:
                vector = embedder(self._conductor.state.locale).embed([thing.text]).tobytes()
            held = (
                Entry(thing.kind, thing.text, thing.key, thing.name, thing.at, vector),
                thing.order,
            )
        self._arrived.append((leaf, held))

    def changed(self, is_up: bool) -> None:
        """In the same thread."""
        self._arrived.append(is_up)

    def soon(self) -> None:
        self._seen = []

    def advance(self) -> None:
        conductor, now = self._conductor, time.monotonic()
        # A plan that is under way holds records as they were, and would undo a merge.
        if conductor.state.turn.busy or now < self._retry_at:
            return
        has_news = self._take_in() and self.caught_up
        is_due = has_news or now >= self._repair_at or self._records() != self._seen
        if is_due and (conductor.database.trouble or not conductor.attempt(self._settle)):
            self._retry_at, self._seen = now + _RETRY_SECONDS, []

    def _records(self) -> list[object]:
        return [self._conductor.state.records.get(kind) for kind in (*KINDS, LINK)]

    def _take_in(self) -> bool:
        """Returns whether any of it was news, and not the return of what this room sent."""
        has_news = False
        for _ in range(len(self._arrived)):
            match self._arrived.popleft():
                case bool(is_up):
                    self.caught_up = has_news = is_up
                    if not is_up:
                        self._on_broker, self._removals = set(), {}
                case block, Bits() as bits:
                    if block in self._removals or len(self._removals) < MOST_THINGS:
                        has_news |= self._removals.get(block) != bits
                        self._removals[block] = bits
                case key, None:
                    has_news |= key in self._known
                    self._on_broker.discard(key)
                case key, (Entry() as entry, order) if len(self._on_broker) < 2 * MOST_THINGS:
                    has_news |= key not in self._on_broker
                    self._on_broker.add(key)
                    if key not in self._known:
                        self._added[key] = entry, order
        return has_news

    def _settle(self) -> None:
        conductor, database = self._conductor, self._conductor.database
        replica = Replica(conductor.state.records, conductor.state.locale)
        before, erased = set(replica.links), database.has_erased
        replica.note(self._ids, erased=erased)
        own = before ^ replica.links.keys()
        # Until all has come, a thing may be here without the news of its removal.
        forgotten = replica.merge(self._added, self._removals) if self.caught_up else []
        if quoted := tuple(entry.text for entry in forgotten if entry.text):
            asked_by = conductor.state.skills.of_memory
            conductor.forget(Erasure(quoted=quoted, user=conductor.state.user, asked_by=asked_by))
        if edits := replica.edits():
            conductor.edit(edits)
        if erased or quoted:
            shelves.digest.cache_clear()
            database.note_erasure_shared()
            database.purge(conductor.state.now)
        if any(kind == LIST for kind, _ in edits.record_keys):
            place = sum(room < self._line.room for room in self._others())
            conductor.syncer.hold(_CALDAV_SECONDS * (1 + place))
        self._known = frozenset(replica.links)
        # A merge may leave more to note: the mark of an empty list that has items now.
        self._seen = [] if edits else self._records()
        if self.caught_up:
            self._added = {}
            self._publish(replica, own)

    def _publish(self, replica: Replica, own: set[str]) -> None:
        """This room's own changes go at once, and whatever else is amiss after a pause."""
        now, is_amiss = time.monotonic(), False
        repairs = now >= self._repair_at or not self._others()
        own_blocks = {key.partition("-")[0] for key in own}
        for block, bits in replica.removals.items():
            if self._removals.get(block) != bits:
                if repairs or block in own_blocks:
                    message = Removals(gone=f"{bits.gone:064x}", forgotten=f"{bits.forgotten:064x}")
                    self._line.publish(GONE, block, message.payload, retain=True)
                    self._removals[block] = bits
                else:
                    is_amiss = True
        for key in sorted(self._on_broker ^ replica.links.keys()):
            if key in self._on_broker and not replica.is_gone(key):
                continue  # there was no room for it here
            if not (repairs or key in own):
                is_amiss = True
            elif link := replica.links.get(key):
                if payload := _payload(replica.entries[link.mark], link.order):
                    self._line.publish(THINGS, key, payload, retain=True)
                self._on_broker.add(key)
            else:
                self._line.publish(THINGS, key, "", retain=True)
                self._on_broker.discard(key)
        pause = REPAIR_SECONDS * random.uniform(1, 2 + len(self._others()))
        self._repair_at = min(self._repair_at, now + pause) if is_amiss else math.inf


def _is_whole(thing: Thing) -> bool:
    if thing.kind == LIST:
        return bool(thing.key and thing.name) and thing.at is None
    return bool(thing.text.strip()) and thing.key is None


def _payload(entry: Entry, order: float) -> str | None:
    """None for what is too long to be said, as a calendar server may have: it stays here."""
    fields = {name: getattr(entry, name) for name in ("kind", "text", "key", "name", "at")}
    try:
        return Thing(**fields, order=order).payload
    except ValidationError:
        return None
