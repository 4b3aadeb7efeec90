"""Child processes that end with their parent, however it ends."""

import contextlib
import ctypes
import importlib
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any, Self

from lyra_voice.core.errors import LyraError

_PR_SET_PDEATHSIG = 1
# Idle threads would otherwise spin, and BLAS would start one for each core in every process.
_QUIET_THREADS = {"OMP_WAIT_POLICY": "PASSIVE", "KMP_BLOCKTIME": "0", "OPENBLAS_NUM_THREADS": "1"}


class Child:
    """Runs `serve(connection, options)` in a new interpreter."""

    def __init__(
        self,
        name: str,
        serve: Callable[[Any, Any], None],
        options: object,
        *,
        descriptors: Sequence[int] = (),
        takes_stdio: bool = False,
    ) -> None:
        self.name = name
        ours, theirs = socket.socketpair()
        target = [serve.__module__, serve.__name__, str(theirs.fileno())]
        # Ctrl-C reaches the whole process group. The child inherits this mask and leaves it to us.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *target],
                stdin=None if takes_stdio else subprocess.DEVNULL,
                stdout=None if takes_stdio else subprocess.DEVNULL,
                pass_fds=(theirs.fileno(), *descriptors),
                env=_QUIET_THREADS | dict(os.environ),
            )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            theirs.close()
        self.connection = Connection(ours.detach())
        self.send(options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # No child holds anything worth saving, and a running model cannot be interrupted.
        self._process.kill()
        self._process.wait()
        self.connection.close()

    def send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # `receive` will say what became of it
            self.connection.send(message)

    def receive(self) -> Any:
        """The child's next message. Raises its `LyraError`, or one of its own if it died."""
        try:
            message = self.connection.recv()
        except (EOFError, OSError):
            raise LyraError(
                f"The {self.name} process ended unexpectedly (status {self._process.wait()}). "
                "Check that memory is not short, and start again."
            ) from None
        if isinstance(message, LyraError):
            raise message
        return message


def _main(module: str, function: str, descriptor: str) -> None:
    if sys.platform == "linux":  # elsewhere, the child ends when it finds its connection closed
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with Connection(int(descriptor)) as parent, contextlib.suppress(EOFError, ConnectionError):
        try:
            getattr(importlib.import_module(module), function)(parent, parent.recv())
        except LyraError as error:
            parent.send(error)


if __name__ == "__main__":
    _main(*sys.argv[1:])
