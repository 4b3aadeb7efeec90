"""Runs the calls that plans make, each in a thread, so that the mind never waits for one."""

import contextlib
import importlib
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from lyra_voice.config import Config
from lyra_voice.core.calls import Call, Outcome, Service, ServiceError
from lyra_voice.core.errors import named
from lyra_voice.core.events import Returned, Streamed
from lyra_voice.core.reports import Failed

News = Streamed | Returned | Failed


@dataclass
class _Running:
    turn: int
    call: Call
    deadline: float
    cancelled: threading.Event = field(default_factory=threading.Event)
    queue: SimpleQueue[str | Mapping[str, object] | Exception] = field(default_factory=SimpleQueue)
    sentences: list[str] = field(default_factory=list)


class Caller:
    """One call at a time is listened to. A thread that was given up on ends by itself, unheard."""

    def __init__(self, config: Config, openers: Mapping[str, Callable[[Config], Service]]) -> None:
        """`openers` are for the services of other packages."""
        self.lent: dict[str, Service] = {}
        """Those that a part of the daemon provides."""
        self._openers = openers
        self._config = config
        self._services: dict[str, Service] = {}
        self._opening: dict[str, threading.Lock] = {}
        self._running: _Running | None = None

    def reconfigure(self, config: Config) -> None:
        """A call that is under way ends on the old settings."""
        if config != self._config:
            self._config, self._services = config, {}

    def begin(self, turn: int, call: Call) -> None:
        if self._running:
            self.abandon(self._running.turn)
        self._running = _Running(turn, call, time.monotonic() + call.patience)
        name = f"service {call.service}"
        threading.Thread(target=self._run, args=(self._running,), name=name, daemon=True).start()

    def abandon(self, turn: int) -> None:
        if self._running and self._running.turn == turn:
            self._running.cancelled.set()
            self._running = None

    def news(self, *, wait: bool = False) -> Iterator[News]:
        """What has come so far or, with `wait`, all up to the call's end."""
        while running := self._running:
            left = running.deadline - time.monotonic()
            try:
                item = running.queue.get(timeout=max(left, 0) if wait else 0)
            except Empty:
                if left > 0 and not wait:
                    return
                item = ServiceError("slow", f"no answer in {running.call.patience:g} seconds")
            if isinstance(item, str):
                running.sentences.append(item)
                running.deadline = time.monotonic() + running.call.patience
                yield Streamed(running.turn, item)
                continue
            self.abandon(running.turn)
            spoken = {"text": " ".join(running.sentences)} if running.sentences else {}
            if isinstance(item, ServiceError):
                yield Failed(f"The {running.call.service} service failed: {item}")
                yield Returned(running.turn, Outcome(spoken, item.kind, bool(spoken)))
            elif isinstance(item, Exception):
                yield Failed(f"The {running.call.service} service failed: {named(item)}")
                yield Returned(running.turn, Outcome(spoken, "failed", bool(spoken)))
            else:
                yield Returned(running.turn, Outcome({**spoken, **item}, spoke=bool(spoken)))

    def _run(self, running: _Running) -> None:
        try:
            result = self._service(running.call.service)(running.call.arguments, running.cancelled)
            if isinstance(result, Mapping):
                running.queue.put(result)
                return
            with contextlib.closing(result):
                for sentence in result:
                    if running.cancelled.is_set():
                        return
                    if sentence.strip():
                        running.queue.put(sentence.strip())
            running.queue.put({})
        except Exception as error:
            running.queue.put(error)

    def _service(self, name: str) -> Service:
        if name in self.lent:
            return self.lent[name]
        with self._opening.setdefault(name, threading.Lock()):
            services = self._services
            if name not in services:
                own = f"lyra_voice.adapters.services.{name}"
                opener = self._openers.get(name) or importlib.import_module(own).open
                services[name] = opener(self._config)
            return services[name]
