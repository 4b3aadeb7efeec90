"""The daemon's hold on a model worker: one request at a time, and a new process when it fails."""

from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, Generic, Self, TypeVar

from lyra_voice.core.errors import LyraError
from lyra_voice.runtime.daemon.health import Health, Part
from lyra_voice.runtime.processes import model_workers
from lyra_voice.runtime.processes.child import Child
from lyra_voice.runtime.processes.model_workers import RecognitionOptions, SynthesisOptions, Trouble
from lyra_voice.speaking.clip import Clip

Options = TypeVar("Options", RecognitionOptions, SynthesisOptions)

_GLANCE_SECONDS = 0.5
_STILL_SECONDS = 2.0
_SERVER_SECONDS = 60.0  # a worker that waits for a server is still for longer
_LONGEST_REQUEST = 40  # times the processor time that loading took, so it suits model and machine
_LONGEST_DELAY = 16.0
_STALE_SECONDS = 30.0  # for so long a request waits for a process that can take it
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
        self._delay = self._retry_at = self._glanced_at = self._able_at = 0.0
        self._moved_at = self._spent = self._loading_cost = self._budget = 0.0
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
        while not self._child.connection.poll(_GLANCE_SECONDS):
            if self._hangs(self._child, self._health.now):
                raise LyraError(f"The {self._name} process hung as it loaded. Try again.")
        self.greeting, self.warm = self._child.receive(), True
        self._loading_cost = self._child.processor_seconds()

    def start(self, request: object) -> None:
        self._request, self._tries = request, 0
        self._hand_over()

    def restart(self, options: Options) -> None:
        self.__exit__()
        self.options = options
        self._try_to_spawn()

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
        now = self._health.now
        if self.warm or not self.busy:
            self._able_at = now
        elif now - self._able_at > _STALE_SECONDS:
            self._able_at = now
            self._deliver(None)
        if self._child is None:
            if now >= self._retry_at:
                self._try_to_spawn()
        elif now >= self._glanced_at + _GLANCE_SECONDS:
            self._glanced_at = now
            if self._hangs(self._child, now):
                self._replace(f"The {self._name} process hung.")

    def _hangs(self, child: Child, now: float) -> bool:
        """It has work, and either makes no effort or makes no end of it."""
        spent, frozen = child.processor_seconds(), child.is_frozen()
        if spent != self._spent or not (self.busy or frozen or not self.warm):
            self._spent, self._moved_at = spent, now
        if self.warm and self.busy and spent > self._budget:
            return True
        may_wait = self.options.server and not frozen
        still = now - self._moved_at >= (_SERVER_SECONDS if may_wait else _STILL_SECONDS)
        return still and not child.is_starved()

    def _spawn(self) -> None:
        self._moved_at = self._health.now
        self._child = Child(self._name, model_workers.serve, self.options)

    def _try_to_spawn(self) -> None:
        try:
            self._spawn()
        except LyraError as error:
            self._replace(str(error))

    def _greet(self, greeting: object) -> None:
        assert self._child
        self.warm, self.greeting, self._delay = True, greeting, 0.0
        self._loading_cost = self._child.processor_seconds()
        self._health.mend(self.part, f"The {self._name} process is back.")
        self._hand_over()

    def _hand_over(self) -> None:
        if self._child and self.warm and self.busy:
            self._tries += 1
            self._moved_at = self._health.now
            self._budget = self._child.processor_seconds() + _LONGEST_REQUEST * self._loading_cost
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
