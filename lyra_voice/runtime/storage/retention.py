"""Deletes what is older than `history.days`, by a clock that is believed."""

import contextlib
import json
import math

from lyra_voice.adapters.store import damage
from lyra_voice.adapters.store.database import Database
from lyra_voice.core.commands import Store
from lyra_voice.core.stored.clock_trust import DAY, LONGEST_ABSENCE, Trust
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import HOUSEHOLD
from lyra_voice.learning import unlearning
from lyra_voice.mind.state import Medium, State
from lyra_voice.runtime.storage import expiry

_MEMORY, _SET_ASIDE = "clock", "set aside"
_SOON = 60.0
_SLACK = 3600.0  # so that old turns go in batches, and an idle disk stays idle


class Retention:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._seen = database.revision
        self._due = -math.inf
        """The UTC timestamp at which something is next too old."""
        self._misdated: tuple[int, float, float] | None = None
        """The first turn that a wrong clock dated, what it showed, and how far it then leapt."""
        self._first_doubted = 0
        """The id of the first turn that was logged while the clock was doubted."""
        self.trust: Trust | None = None
        """As the mind last had it, or an earlier run."""
        try:
            believed, shown, since, first, synced = json.loads(database.recall(_MEMORY) or b"")
            self.trust = Trust(believed, shown, since, synchronised=synced)
            self._first_doubted = first
        except (ValueError, TypeError):  # an earlier release kept none
            if (last := database.last_used()) is not None:
                self.trust = Trust(last, last)
        self._noted = self.trust

    def is_due(self, state: State) -> bool:
        """To be asked after each tick, since it also follows the mind's trust in the clock."""
        before, trust = self.trust, state.timekeeping.trust
        if trust is None:
            return False
        self.trust = trust
        if before and before.doubted_since != trust.doubted_since:
            self._due = -math.inf
            if not before.doubted:
                self._first_doubted = self._database.history.next_id()
            elif trust.leap:
                self._misdated = self._first_doubted, before.shown, trust.leap
        if self._database.revision != self._seen:
            self._seen = self._database.revision
            kept = state.config.history.days * DAY
            self._due = min(self._due, trust.earliest + kept + (_SLACK if kept else _SOON))
            if not self._noted or abs(trust.believed - self._noted.believed) > DAY:
                self._due = -math.inf
        return trust.earliest >= self._due

    def soon(self) -> None:
        if self.trust:
            self._due = min(self._due, self.trust.earliest + _SOON)

    def apply(self, state: State) -> Edits | None:
        """Returns what became of the user's records, if anything has changed. Purge after it."""
        database, trust, before = self._database, self.trust, self._database.revision
        if trust is None:
            return None
        now, kept = trust.earliest, state.config.history.days * DAY
        if kept and state.medium is Medium.CALLS:  # a program may start afresh for each turn
            kept += now % _SLACK
        self._due = now + _SLACK  # when to try again, if it fails
        if self._misdated:
            database.history.redate(*self._misdated, trust.shown)
            self._misdated = None
        if not trust.doubted:
            database.history.bring_back(now + LONGEST_ABSENCE, now)
        timeout = state.config.conversation.timeout_seconds
        turns_went = database.history.expire(now - kept, now - timeout, purged=not kept)
        due, own = database.history.next_expiry(kept, timeout), Edits()
        for user in database.users():
            edits, later = expiry.of_records(database.records(user, expiry.KINDS), trust, kept)
            due, own = min(due, later), edits if user == state.user else own
            if edits:
                database.change(Store(None, keep=edits.keep, drop=edits.drop), state.now, user)
                database.holds_deleted_text = True
        database.holds_deleted_text |= turns_went
        changed = database.revision != before
        due = min(due, self._age_damaged_files(now, max(kept, DAY)))
        self._note(trust)
        self._due, self._seen = due + (_SLACK if kept else _SOON), database.revision
        if turns_went:
            heard = (turn["heard"] for turn in database.history.turns(HOUSEHOLD))
            unlearning.expire(heard, database.folder, state.locale)
        return own if changed else None

    def _age_damaged_files(self, now: float, kept: float) -> float:
        """From when each was first seen here, since any clock may have named it."""
        database, known = self._database, {}
        with contextlib.suppress(ValueError, TypeError):
            known = dict(json.loads(database.recall(_SET_ASIDE) or b"{}"))
        paths = damage.set_aside_in(database.folder)
        seen = {path.name: min(known.get(path.name, now), now) for path in paths}
        database.remove_set_aside(path for path in paths if seen[path.name] + kept <= now)
        left = {name: at for name, at in seen.items() if at + kept > now}
        if left != known:
            database.remember(_SET_ASIDE, json.dumps(left).encode())
        return float(min(left.values(), default=math.inf) + kept)

    def _note(self, trust: Trust) -> None:
        """Seldom, and not in a store that has never been used."""
        noted = self._noted
        if noted and noted.doubted_since == trust.doubted_since:
            newly_set = trust.synchronised and not noted.synchronised
            if abs(trust.believed - noted.believed) <= DAY and not newly_set:
                return
        elif not self._database.users():
            return
        fields = trust.believed, trust.shown, trust.doubted_since, self._first_doubted
        self._database.remember(_MEMORY, json.dumps([*fields, trust.synchronised]).encode())
        self._noted = trust
