"""Work that waits for a server, while the loop goes on and looks in on it at each pass."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Background(Generic[Result]):
    """One piece at a time. Its thread is not an executor's, for which Python waits as it ends."""

    def __init__(self) -> None:
        self._running: Future[Result] | None = None

    @property
    def busy(self) -> bool:
        """Until what was begun has been taken."""
        return self._running is not None

    def begin(self, work: Callable[[], Result], *, wait: bool = False) -> None:
        self._running = running = Future[Result]()

        def run() -> None:
            try:
                running.set_result(work())
            except Exception as error:
                running.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        if wait:
            running.exception()

    def take(self) -> Future[Result] | None:
        """The outcome, once, when the work has ended."""
        if not (self._running and self._running.done()):
            return None
        ended, self._running = self._running, None
        return ended
