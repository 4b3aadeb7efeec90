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
from lyra_voice.core.meaning import Request
from lyra_voice.core.stored.erasure import Erasure
from lyra_voice.core.stored.records import LINK
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.house import messages, shelves
from lyra_voice.runtime.house.messages import Removals, Thing, parsed
from lyra_voice.runtime.house.replica import Bits, Replica, new_ids, placed
from lyra_voice.runtime.house.shelves import FACT, KINDS, LIST, MOST_THINGS, Entry
from lyra_voice.skill import Plan, Trait

THINGS, GONE = "things", "gone"
REPAIR_SECONDS = (0.25, 2.0)  # the rooms draw lots, so that not all of them mend one fault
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
        self._removed: dict[str, Bits] = {}
        """These two have come, and are not stored yet."""
        self._unsent: set[str] = set()
        """The ids that were added or removed here."""
        self._done: Request | None = None
        self._told: set[str] = set()
        self._on_broker: set[str] = set()
        self._removals: dict[str, Bits] = {}
        """As the broker has them."""
        self.caught_up = False
        self._seen: list[object] = []
        self._repair_at = self._retry_at = 0.0  # a run may be too short to wait for its lot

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
        conductor, state, now = self._conductor, self._conductor.state, time.monotonic()
        if state.turn.busy:  # its plan holds records as they were, and would undo a merge
            return
        if (done := state.turn.last_done) is not self._done:
            self._done, turns = done, state.dialogue.exchanges
            if done and turns and state.skills.has(done.intent, Trait.ASKS_FOR_MORE):
                self._told.update(shelves.told(done, turns[-1].records, state.locale))
        if now < self._retry_at:
            return
        is_due = (self._take_in() or now >= self._repair_at) and self.caught_up
        is_due = is_due or bool(self._told) or self._records() != self._seen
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
                    if is_up:
                        self._conductor.syncer.catch_up()
                    else:
                        self._on_broker, self._removals = set(), {}
                case block, Bits() as bits:
                    if block in self._removals or len(self._removals) < MOST_THINGS:
                        has_news |= self._removals.get(block) != bits
                        self._removals[block] = bits
                        self._removed[block] = bits.joined(self._removed.get(block, bits))
                case key, None:
                    has_news |= key in self._on_broker
                    self._on_broker.discard(key)
                case key, (Entry() as entry, order) if len(self._on_broker) < 2 * MOST_THINGS:
                    has_news |= key not in self._on_broker
                    self._on_broker.add(key)
                    if key not in self._known:
                        self._added[key] = entry, order
        return has_news

    def _settle(self) -> None:
        conductor, state = self._conductor, self._conductor.state
        replica = Replica(state.records, state.locale)
        before, erased = set(replica.links), conductor.database.has_erased
        replica.note(self._ids, self._told, erased=erased)
        own = before ^ replica.links.keys()
        # Until all has come, a thing may be here without the news of its removal.
        forgotten = replica.merge(self._added, self._removed) if self.caught_up else []
        edits = replica.edits()
        if quoted := tuple(entry.text for entry in forgotten if entry.text):
            erasure = Erasure(quoted=quoted, asked_by=state.skills.of_memory)
            conductor.by_hand(Plan(erases=erasure).editing(edits))
        elif edits:
            conductor.edit(edits)
        self._known, self._told = frozenset(replica.links), set()
        self._unsent |= own
        self._seen = [] if quoted else self._records()  # erasing lets the mind go on
        if self.caught_up:
            self._added, self._removed = {}, {}
            self._publish(replica)
        if erased or quoted:
            shelves.digest.cache_clear()
            conductor.database.note_erasure_shared()
        if erased and own:  # a mark would confirm a guess at the words
            conductor.database.purge(state.now)
        if any(kind == LIST for kind, _ in edits.record_keys):
            place = sum(room < self._line.room for room in self._others())
            conductor.syncer.hold(_CALDAV_SECONDS * (1 + place))

    def _publish(self, replica: Replica) -> None:
        """This room's own changes go at once, and whatever else is amiss after a pause.

        Additions are first, so that a room that is cut off halfway has taken nothing away.
        """
        now, own, self._unsent = time.monotonic(), self._unsent, set()
        added = replica.links.keys() - self._on_broker
        blocks = {key for key, bits in replica.removals.items() if self._removals.get(key) != bits}
        cleared = set(filter(replica.is_gone, self._on_broker - replica.links.keys()))
        own_blocks = {placed(key)[0] for key in own}
        if now < self._repair_at and ((added | cleared) - own or blocks - own_blocks):
            self._repair_at = min(self._repair_at, now + random.uniform(*REPAIR_SECONDS))
            added, blocks, cleared = added & own, blocks & own_blocks, cleared & own
        else:
            self._repair_at = math.inf
        for key in sorted(added):
            link = replica.links[key]
            if payload := _payload(replica.entries[link.mark], link.order):
                self._line.publish(THINGS, key, payload, retain=True)
        for block in blocks:
            self._removals[block] = bits = replica.removals[block]
            message = Removals(gone=f"{bits.gone:064x}", forgotten=f"{bits.forgotten:064x}")
            self._line.publish(GONE, block, message.payload, retain=True)
        for key in cleared:
            self._line.publish(THINGS, key, "", retain=True)
        self._on_broker = (self._on_broker | added) - cleared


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
