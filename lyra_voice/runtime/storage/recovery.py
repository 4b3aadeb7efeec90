"""Looks after the store for the conductor: its troubles, what it missed meanwhile, and backups."""

import contextlib
import json
import math
from collections.abc import Callable

from lyra_voice.adapters.store.backup import RESTORED, WHOLE
from lyra_voice.adapters.store.database import Database
from lyra_voice.core import events, reports
from lyra_voice.core.clock import local_time
from lyra_voice.core.commands import Store
from lyra_voice.core.errors import LyraError
from lyra_voice.core.meaning import Act
from lyra_voice.language.wording import word
from lyra_voice.mind.judgement import reflection
from lyra_voice.mind.state import Medium, State
from lyra_voice.runtime.storage.journal import Journal

_JUDGEMENT = reflection.RECORD.kind
_CHECK_SECONDS = 2.0
_CALM_SECONDS = 10.0  # with no change and no talk, before a backup
_BACKUP_SECONDS = 300.0  # at least, between two


class Recovery:
    def __init__(
        self,
        database: Database,
        journal: Journal,
        report: Callable[[reports.Report], None],
        post: Callable[[events.Event], None],
    ) -> None:
        self._database, self._report, self._post = database, report, post
        self._journal = journal
        self._check_at = -math.inf
        self._told_trouble: str | None = None
        self._behind = False
        """The mind knows of changes that the store lacks."""
        self._restored: bytes | None = None
        self._gap = bool(database.recall(RESTORED)) and not database.recall(WHOLE)
        """It was restored before the mind had read it."""
        self._untold = ""
        self._seen = database.revision
        self._backed_up: object = None  # an earlier run may have ended before its backup
        self._calm_since = 0.0
        self._backup_at = -math.inf

    def change(self, store: Store, state: State) -> None:
        database = self._database
        if database.trouble:
            self._behind |= database.check_up(state.now)
        was_backed_up = database.revision == self._backed_up
        try:
            self._write(store, state)
            # Or an evening's television would keep the backups coming.
            if was_backed_up and [record.kind for record in store.keep] == [_JUDGEMENT]:
                self._backed_up = database.revision
        except LyraError:
            if not database.restore_if_damaged(state.now):
                # The mind does not wait for those without a turn, so it has gone on.
                self._behind |= store.turn is None and database.trouble is not None
                raise
            self._behind = True
            self._write(store, state)

    def prepare_to_erase(self, state: State) -> None:
        """Erasing replaces the backup, so the store must first be sound and lack nothing."""
        self._behind |= self._database.restore_if_damaged(state.now, look=True)
        self._catch_up(state)

    def write_log(self, state: State) -> None:
        try:
            self._journal.write(state)
        except LyraError:
            self._behind |= self._database.trouble is not None
            raise

    def tell_of(self, error: LyraError) -> None:
        self._told_trouble = self._database.trouble
        self._report(reports.Failed(str(error)))

    def advance(self, state: State) -> None:
        """Only once the mind has taken in all that waits for it."""
        database, now = self._database, state.now.elapsed
        if now >= self._check_at or (self._behind and not database.trouble):
            self._check_at = now + _CHECK_SECONDS
            self._check(state)
        busy = (
            state.floor.reply or state.timekeeping.ring or state.turn.work or state.turn.intention
        )
        if (
            self._untold
            and not (busy or state.attention.utterances or state.dialogue.question)
            and _may_speak(state)
        ):
            self._post(events.SayRequested(self._untold))
            self._untold = ""
        if busy or database.revision != self._seen:
            self._seen, self._calm_since = database.revision, now
        elif (
            now >= max(self._calm_since + _CALM_SECONDS, self._backup_at)
            and not state.attention.utterances
        ):
            self._back_up(state)

    def finish(self, state: State) -> None:
        """Another program's turns each end so, and have no quiet moment between them."""
        self._check(state)
        age = state.now.wall.timestamp() - self._database.backup.taken_at
        if state.medium is not Medium.CALLS:
            self._database.backup.wait()
        elif 0 <= age < _BACKUP_SECONDS:
            return
        self._back_up(state)

    def _write(self, store: Store, state: State) -> None:
        if store.erase:
            self.prepare_to_erase(state)
        self._database.change(store, state.now, state.user, state.locale)

    def _catch_up(self, state: State) -> None:
        """The mind holds all of its user's timers and records, and the journal the log's end."""
        if not self._behind:
            return
        database, user = self._database, state.user
        # Judgement is not read back from its record, and stores itself again soon.
        kinds = state.records.keys() - {_JUDGEMENT}
        keep = tuple(record for kind in sorted(kinds) for record in state.records[kind])
        drop = tuple(old for old in database.records(user) if old.kind != _JUDGEMENT)
        delete = tuple(timer.id for timer in database.timers(state.now, user))
        database.change(Store(None, state.timers, delete, keep, drop), state.now, user)
        self._journal.catch_up(state)
        self._behind = False

    def _check(self, state: State) -> None:
        database = self._database
        try:
            self._behind |= database.check_up(state.now)
            self._notice_restoring(state)
            if not database.trouble:
                self._catch_up(state)
        except LyraError as error:
            database.trouble = str(error)
        if database.trouble and not self._told_trouble:
            self._report(reports.Failed(database.trouble))
        self._told_trouble = database.trouble
        if failure := database.backup.failure:
            database.backup.failure = None
            self._report(reports.Failed(failure))

    def _notice_restoring(self, state: State) -> None:
        database = self._database
        restored = database.recall(RESTORED)
        if restored and restored != self._restored:
            self._untold = _news(state, json.loads(restored), whole=not self._gap)
            where = f"The damaged file is in {database.folder}. Check its disk."
            self._report(reports.Failed(f"{self._untold} {where}"))
        elif restored and not (self._untold or state.floor.reply or database.trouble):
            with contextlib.suppress(LyraError):
                database.remember(RESTORED, b"")
                restored, self._gap = None, False
        self._restored = restored

    def _back_up(self, state: State) -> None:
        database = self._database
        if database.revision != self._backed_up and not database.trouble:
            self._backed_up = database.revision
            self._backup_at = state.now.elapsed + _BACKUP_SECONDS
            database.backup.begin(state.now)


def _may_speak(state: State) -> bool:
    spoken_to = state.now.elapsed < state.attention.attentive_until
    return spoken_to or not state.config.quiet.covers(state.now.wall.time())


def _news(state: State, taken_at: float | None, *, whole: bool) -> str:
    if taken_at is None:
        source = Act("store.no_backup")
    else:
        source = Act("store.backup", {"at": local_time(taken_at)})
    loss = "store.whole" if whole else "store.empty" if taken_at is None else "store.gap"
    return word([Act("store.damaged"), source, Act(loss)], state.locale, state.skills)
