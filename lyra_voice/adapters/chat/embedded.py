"""SmolLM2 on this machine, in a process that starts with the first question."""

import contextlib
import socket
import subprocess
import sys
import weakref
from collections.abc import Generator
from multiprocessing.connection import Connection
from os import environ
from threading import Lock

from lyra_voice.adapters.chat import Message, OutOfTokens
from lyra_voice.adapters.http.client import Deadline
from lyra_voice.adapters.machine import QUIET_THREADS
from lyra_voice.core.calls import ServiceError

_GLANCE_SECONDS = 0.05


class EmbeddedModel:
    is_small = True

    def __init__(self, size: str) -> None:
        self._size = size
        self._worker: _Worker | None = None
        self._turn = Lock()
        self._questions = 0

    def answer(self, messages: list[Message], deadline: Deadline) -> Generator[str, None, None]:
        """Closing it stops the model at its next token."""
        with self._turn:
            if self._worker is None or self._worker.process.poll() is not None:
                self._worker = _Worker(self._size)
            self._questions += 1
            try:
                yield from self._worker.answer(self._questions, messages, deadline)
            except ServiceError as error:
                if error.kind != "cancelled":  # it is hung or broken, so the next gets a new one
                    self._worker.end()
                raise


class _Worker:
    def __init__(self, size: str) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", size, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=QUIET_THREADS | dict(environ),
                process_group=0,  # out of the reach of Ctrl-C
            )
        self._connection = Connection(ours.detach())
        self.end = weakref.finalize(self, _end, self.process)

    def answer(
        self, number: int, messages: list[Message], deadline: Deadline
    ) -> Generator[str, None, None]:
        self._send((number, messages))
        try:
            while True:
                deadline.check()
                if not self._connection.poll(_GLANCE_SECONDS):
                    continue
                answers, kind, text = self._connection.recv()
                if kind == "missing":
                    raise ServiceError(kind, text)
                if answers != number:  # the tail of one that was cancelled
                    continue
                if kind == "length":
                    raise OutOfTokens
                if kind == "end":
                    return
                yield text
        except (EOFError, OSError):
            raise ServiceError("failed", "the model's process ended; is memory short?") from None
        finally:
            self._send((number, None))

    def _send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # reading will say what became of it
            self._connection.send(message)


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
