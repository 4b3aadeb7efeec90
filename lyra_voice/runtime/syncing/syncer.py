"""When to sync. The server is waited for in a thread, and the store is changed in the loop's."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import TYPE_CHECKING

from lyra_voice.config import Config
from lyra_voice.core.calls import ServiceError
from lyra_voice.core.errors import named
from lyra_voice.core.reports import Failed
from lyra_voice.core.stored.edits import Edits
from lyra_voice.mind.state import State
from lyra_voice.runtime.background import Background
from lyra_voice.runtime.syncing.shelves import KINDS, Shelf, edits_for, shelves_of

if TYPE_CHECKING:
    from lyra_voice.runtime.syncing.exchange import Exchange, Round

_AFTER_A_REFUSAL = 3600.0  # seconds; servers ban whoever keeps trying a wrong password


class Syncer:
    def __init__(
        self,
        state: Callable[[], State],
        store: Callable[[Edits], bool],
        report: Callable[[Failed], None],
        *,
        waits: bool,
    ) -> None:
        """`waits` is for a clock that stands still meanwhile."""
        self._state, self._store, self._report, self._waits = state, store, report, waits
        self._config: Config | None = None
        self._exchange: Exchange | None = None
        self._round: Background[Round] = Background()
        self._seen: list[object] = []
        self._due = self._barred_until = 0.0
        self._trouble = ""

    def advance(self) -> None:
        state = self._state()
        if state.config is not self._config and not self._round.busy:
            self._config, self._exchange, self._due, self._barred_until = state.config, None, 0, 0
        # A plan that is under way holds records as they were, and would undo a merge.
        if not state.config.caldav.url or state.turn.work or state.turn.intention:
            return
        if self._records() != self._seen:
            self._due = 0
            self._keep(edits_for(state.records, shelves_of(state.records)))
        if not self._round.busy and state.now.elapsed >= max(self._due, self._barred_until):
            self._begin(shelves_of(self._state().records))
        if ended := self._round.take():
            self._finish(ended)

    def catch_up(self) -> None:
        """What was ticked off since the last round must not be passed on as if it were new."""
        self._due = 0
        self.advance()

    def hold(self, seconds: float) -> None:
        """Another room may be sending the same change, and is to be seen to have done so."""
        self._barred_until = max(self._barred_until, self._state().now.elapsed + seconds)

    def forget(self) -> None:
        self._exchange = None

    def _records(self) -> list[object]:
        return [self._state().records.get(kind) for kind in KINDS]

    def _keep(self, edits: Edits) -> bool:
        is_kept = not edits or self._store(edits)
        self._seen = self._records()
        return is_kept

    def _begin(self, shelves: Mapping[str, Shelf]) -> None:
        state = self._state()
        self._due = state.now.elapsed + state.config.caldav.seconds
        if not self._keep(edits_for(state.records, shelves)):
            return  # nothing is sent whose link is not stored

        def run() -> "Round":
            from lyra_voice.runtime.syncing.exchange import Exchange

            self._exchange = exchange = self._exchange or Exchange(state.config)
            return exchange.run(shelves, state.now.wall.date())

        self._round.begin(run, wait=self._waits)

    def _finish(self, ended: "Future[Round]") -> None:
        state, error = self._state(), ended.exception()
        if error is None:
            done = ended.result()
            shelves = done.merged_with(shelves_of(state.records))
            self._keep(edits_for(state.records, shelves, done.occurrences))
            error = done.trouble
        elif isinstance(error, ServiceError) and error.kind == "refused":
            self._barred_until = state.now.elapsed + _AFTER_A_REFUSAL
        trouble = (
            "" if not error else str(error) if isinstance(error, ServiceError) else named(error)
        )
        if trouble and trouble != self._trouble:
            advice = "Changes are kept for later. Run `lyra doctor`."
            self._report(Failed(f"Cannot sync: {trouble.rstrip('.')}. {advice}"))
        self._trouble = trouble
