"""The daemon's hold on a model worker: one request at a time, and a watch for a hang."""

import time
from collections.abc import Callable
from typing import Any

from lyra_voice.core.errors import LyraError
from lyra_voice.core.reports import Failed, Report
from lyra_voice.runtime.child import Child
from lyra_voice.runtime.workers import Trouble
from lyra_voice.speaking.clip import Clip

_HUNG_SECONDS = 300.0  # far beyond the largest model's longest pass on a slow machine


class Worker:
    def __init__(
        self, child: Child, on_result: Callable[[Any], None], report: Callable[[Report], None]
    ) -> None:
        """`on_result` is given None for a request that failed."""
        self.connection = child.connection
        self._child = child
        self._on_result = on_result
        self._report = report
        self._busy_since: float | None = None

    @property
    def busy(self) -> bool:
        return self._busy_since is not None

    def start(self, request: object) -> None:
        self._busy_since = time.monotonic()
        self._child.send(request)

    def take_message(self) -> None:
        message = self._child.receive()
        if isinstance(message, Trouble):
            failure = f"The {self._child.name} failed: " if message.request_failed else ""
            self._report(Failed(failure + message.message))
            if not message.request_failed:
                return
            message = None
        if not (isinstance(message, Clip) and message.growing):
            self._busy_since = None
        self._on_result(message)

    def check_health(self) -> None:
        if self._busy_since and time.monotonic() - self._busy_since > _HUNG_SECONDS:
            raise LyraError(f"The {self._child.name} process hangs. Start again.")
