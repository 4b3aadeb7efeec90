"""The daemon's hold on a model worker: one request at a time, and a new process when it fails."""

import math
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Generic, Self, TypeVar

from lyra_voice.core.errors import LyraError
from lyra_voice.runtime import workers
from lyra_voice.runtime.child import Child, Effort
from lyra_voice.runtime.health import Health, Part
from lyra_voice.runtime.workers import RecognitionOptions, SynthesisOptions, Trouble
from lyra_voice.speaking.clip import Clip

Options = TypeVar("Options", RecognitionOptions, SynthesisOptions)

_GLANCE_SECONDS = 0.5
_STILL_SECONDS = 2.0
_SERVER_SECONDS = 60.0  # a worker that waits for a server is still for longer
_LONGEST_REQUEST = 40  # times the processor time that loading took, so it suits model and machine
_LONGEST_DELAY = 16.0
_TRIES = 2  # a request that ends two workers is given up


class Worker(Generic[Options]):
    def __init__(self, part: Part, options: Options, health: Health) -> None:
        self.part = part
        self.options: Options = options
        self.greeting: Any = None
        self.on_result: Callable[[Any], None] = lambda _: None
        """Is given None for a request that failed."""
        self.on_trouble: Callable[[str], None] = lambda _: None
        self._name, self._health = part.name.lower(), health
        self._request: object = None
        self._tries = 0
        self._delay = self._retry_at = self._glanced_at = 0.0
        self._loading_cost = math.inf
        self._effort, self._moved_at, self._spent = Effort(), 0.0, 0.0
        self.warm = False
        self._child: Child | None = None
        self._spawn()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._child:
            self._child.__exit__()
        self._child, self.warm = None, False

    @property
    def busy(self) -> bool:
        return self._request is not None

    @property
    def connection(self) -> "Connection[Any, Any] | None":
        return self._child.connection if self._child else None

    def wait_until_warm(self) -> None:
        """Raises `LyraError` if the model cannot be loaded."""
        assert self._child
        self.greeting, self.warm = self._child.receive(), True
        self._loading_cost = self._child.effort().seconds

    def start(self, request: object) -> None:
        self._request, self._tries = request, 0
        self._hand_over()

    def restart(self, options: Options) -> None:
        self.__exit__()
        self.options = options
        self._spawn()

    def take_over(self, successor: "Worker[Options]") -> None:
        """Goes on with the process of one that is warm, which is left empty."""
        self.__exit__()
        self.options, self._child, successor._child = successor.options, successor._child, None
        self._greet(successor.greeting)

    def take_message(self) -> None:
        assert self._child
        try:
            message = self._child.receive()
        except LyraError as error:
            self._replace(str(error))
            return
        if not self.warm:
            self._greet(message)
        elif not isinstance(message, Trouble):
            self._deliver(message)
        elif message.request_failed:
            self.on_trouble(f"The {self._name} failed: {message.message}")
            self._deliver(None)
        else:
            self.on_trouble(message.message)

    def watch(self) -> None:
        """A worker hangs if it has work and makes no effort, or makes no end of it."""
        now = self._health.now
        if self._child is None:
            if now >= self._retry_at:
                self._spawn()
            return
        if now < self._glanced_at + _GLANCE_SECONDS:
            return
        self._glanced_at, effort = now, self._child.effort()
        has_work = self.busy or not self.warm
        if effort != self._effort or not (has_work or effort.frozen):
            self._effort, self._moved_at = effort, now
        if not self.busy:
            self._spent = effort.seconds
        waits = self.warm and self.options.settings.server and not effort.frozen
        still = now - self._moved_at >= (_SERVER_SECONDS if waits else _STILL_SECONDS)
        spins = effort.seconds - self._spent > _LONGEST_REQUEST * self._loading_cost
        if still or (self.warm and spins):
            self._replace(f"The {self._name} process hung.")

    def _spawn(self) -> None:
        self._effort, self._moved_at = Effort(), self._health.now
        self._child = Child(self._name, workers.serve, self.options)

    def _greet(self, greeting: object) -> None:
        assert self._child
        self.warm, self.greeting, self._delay = True, greeting, 0.0
        self._loading_cost = self._child.effort().seconds
        self._health.mend(self.part, f"The {self._name} process is back.")
        self._hand_over()

    def _hand_over(self) -> None:
        if self._child and self.warm and self.busy:
            self._tries += 1
            self._spent, self._moved_at = self._child.effort().seconds, self._health.now
            self._child.send(self._request)

    def _deliver(self, result: object) -> None:
        if not (isinstance(result, Clip) and result.growing):
            self._request = None
        self.on_result(result)

    def _replace(self, cause: str) -> None:
        self._health.fail(self.part, f"{cause} Lyra is starting another.")
        self._retry_at = self._health.now + self._delay
        self._delay = min(2 * self._delay or 1, _LONGEST_DELAY)
        self.__exit__()
        if self.busy and self._tries >= _TRIES:
            self._deliver(None)
