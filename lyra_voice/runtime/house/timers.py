"""Other rooms' timers. Each stays with the room that set it, which alone changes and rings it."""

import math
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from lyra_voice.adapters.mqtt.house_line import TO, HouseLine
from lyra_voice.core.commands import Store
from lyra_voice.core.events import Stored
from lyra_voice.core.messaging.house import Followed, TimersElsewhere
from lyra_voice.core.priority import Priority
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.mind.state import State
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.house.messages import MOST_IDS, Order, Receipt, is_sound
from lyra_voice.runtime.house.roster import Roster
from lyra_voice.skill import Plan

RECEIPT_SECONDS = 2.0
_RINGS_FOR = 3600.0  # seconds since it fell due
_OFFER_SECONDS = 2.0
_MOST_SHOWN = 200


@dataclass
class _Errand:
    awaited: set[str]
    end: Callable[[bool], None]
    until: float = field(default_factory=lambda: time.monotonic() + RECEIPT_SECONDS)
    done: bool = True


def shown(state: State) -> list[Timer]:
    """What the other rooms may know of this one's."""
    ring = state.timekeeping.ring
    ringing = ring.timers if ring and ring.rounds else ()  # until then it cannot be stopped
    timers = (*(replace(timer, rung=True) for timer in ringing), *state.pending)
    return [timer for timer in timers if timer.kind is not Kind.ROUTINE][:_MOST_SHOWN]


def sent(timers: Iterable[Timer], state: State) -> tuple[Timer, ...]:
    now = state.now.elapsed
    relative = (replace(t, due=t.due - now if t.due < math.inf else 0.0) for t in timers)
    return tuple(filter(is_sound, relative))


def _received(timer: Timer, now: float) -> Timer:
    return replace(timer, due=now + timer.due if timer.paused_with is None else math.inf)


class Timers:
    def __init__(self, line: HouseLine, conductor: Conductor, roster: Roster) -> None:
        self._line, self._conductor, self._roster = line, conductor, roster
        self.arrived: deque[Order | Receipt] = deque(maxlen=100)
        self._errands: list[_Errand] = []
        self._told: object = None
        self._offer_at = 0.0

    def forward(self, store: Store, store_here: Callable[[Store], None]) -> bool:
        """Whether it changes other rooms' timers. The rest is stored once they have done so."""
        if min((0, *store.delete, *(timer.id for timer in store.save))) == 0:
            return False
        state = self._conductor.state
        by_number = {peer.number: key for key, peer in self._roster.peers.items()}
        orders: dict[str | None, Edits] = {}
        for edits in (
            *(Edits(save=(timer,)) for timer in store.save if timer.id < 0),
            *(Edits(delete=(key,)) for key in store.delete if key < 0),
        ):
            peer = by_number.get(-min(edits.timer_ids) // MOST_IDS)
            orders[peer] = orders.get(peer, Edits()).then(edits)

        def end(done: bool) -> None:
            intention = self._conductor.state.turn.intention
            if done and intention and intention.turn == store.turn:
                save = tuple(timer for timer in store.save if timer.id > 0)
                delete = tuple(key for key in store.delete if key > 0)
                store_here(replace(store, save=save, delete=delete))
            elif store.turn is not None:
                self._conductor.mailbox.post(Stored(store.turn, False), Priority.HIGH)

        errand = _Errand(set(), end, done=None not in orders)
        for peer, edits in orders.items():
            if peer and errand.done:
                save = sent((replace(t, id=-t.id % MOST_IDS) for t in edits.save), state)
                self._send(peer, errand, save=save, delete=[-n % MOST_IDS for n in edits.delete])
        self._errands.append(errand)
        return True

    def advance(self) -> None:
        while self.arrived:
            if isinstance(message := self.arrived.popleft(), Order):
                receipt = Receipt(order=message.id, done=self._obey(message))
                self._line.publish(TO, message.sender, receipt.payload)
                continue
            for errand in self._errands:
                if message.order in errand.awaited:
                    errand.awaited.remove(message.order)
                    errand.done &= message.done
        for errand in list(self._errands):
            if not errand.awaited or time.monotonic() > errand.until:
                self._errands.remove(errand)
                errand.end(errand.done and not errand.awaited)
        if not self._errands:  # until then the mind must see them as they were, for its undo
            self._tell_the_mind()
            self._pass_on_reminders()

    def _send(self, peer: str, errand: _Errand, **what: object) -> None:
        order = Order.model_validate({"id": uuid.uuid4().hex[:8], "sender": self._line.id, **what})
        errand.awaited.add(order.id)
        self._line.publish(TO, peer, order.payload)

    def _obey(self, order: Order) -> bool:
        conductor, state = self._conductor, self._conductor.state
        if order.follow:
            return self._adopt(order.follow[0])
        ringing = {timer.id for timer in shown(state) if timer.rung}
        routines = {timer.id for timer in state.timers if timer.kind is Kind.ROUTINE}
        save = (_received(timer, state.now.elapsed) for timer in order.save)
        edits = Edits(
            tuple(timer.set_for(timer.at, state.now) if timer.at else timer for timer in save),
            tuple(order.delete),
        )
        if any(not 0 < key <= state.last_id or key in routines for key in edits.timer_ids):
            return False
        if ringing & edits.timer_ids:
            conductor.attempt(lambda: conductor.by_hand(Plan(ends_ring=True)))
        return conductor.attempt(lambda: conductor.edit(edits))

    def _adopt(self, reminder: Timer) -> bool:
        """An old one is told after the next answer. Another is taken only when it can ring."""
        conductor, state = self._conductor, self._conductor.state
        is_talking = state.turn.busy or state.attention.utterances or state.dialogue.question
        is_busy = is_talking or state.floor.reply or state.timekeeping.ring
        is_night = state.config.quiet.covers(state.now.wall.time())
        rings = -reminder.due < _RINGS_FOR
        if (rings and (is_busy or is_night)) or reminder.kind is not Kind.REMINDER:
            return False  # the other room offers it again
        own = replace(_received(reminder, state.now.elapsed), id=state.last_id + 1, rung=True)
        is_stored = conductor.attempt(lambda: conductor.edit(Edits(save=(own,))))
        if is_stored and rings:
            conductor.mailbox.post(Followed(own))
        return is_stored

    def _tell_the_mind(self) -> None:
        if (peers := self._roster.peers) is self._told:
            return
        self._told, by_room = peers, dict[str, tuple[Timer, ...]]()
        for peer in peers.values():
            by_room[peer.room] = by_room.get(peer.room, ()) + tuple(
                replace(_received(timer, peer.heard_at), id=-(peer.number * MOST_IDS + timer.id))
                for timer in peer.presence.timers
            )
        self._conductor.mailbox.post(TimersElsewhere(by_room), Priority.LOW)

    def _pass_on_reminders(self) -> None:
        """It is deleted here only once it is stored there, so a fault doubles it at worst."""
        conductor, state = self._conductor, self._conductor.state
        missed = sent((t for t in state.missed_timers if t.kind is Kind.REMINDER), state)
        reminder = next(iter(missed), None)
        if not reminder or time.monotonic() < self._offer_at:
            return
        peer, spoken_at = self._roster.last_spoken_to()
        # While it is being told here, it is still among the missed.
        if peer and spoken_at > state.dialogue.last_turn_at and not state.floor.reply:

            def end(done: bool) -> None:
                if done:
                    self._offer_at = 0.0
                    conductor.attempt(lambda: conductor.edit(Edits(delete=(reminder.id,))))

            self._offer_at = time.monotonic() + _OFFER_SECONDS
            self._errands.append(errand := _Errand(set(), end))
            self._send(peer, errand, follow=[reminder])
