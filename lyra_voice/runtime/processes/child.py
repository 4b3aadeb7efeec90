"""Child processes that end with their parent, however it ends."""

import contextlib
import ctypes
import importlib
import os
import pickle
import signal
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

from lyra_voice.adapters.machine import QUIET_THREADS, process_stat
from lyra_voice.core.errors import LyraError
from lyra_voice.files import anonymous

_PR_SET_PDEATHSIG = 1
_DYING_SECONDS = 2.0
_MID_MESSAGE = struct.pack("ll", 3, 0)  # seconds for which a child may stop in one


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
        for direction in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
            ours.setsockopt(socket.SOL_SOCKET, direction, _MID_MESSAGE)
        self._began = time.monotonic()
        # Options may outgrow the socket's buffer, and a child can take seconds to begin reading.
        handed = os.fdopen(anonymous.descriptor("lyra-options"), "w+b")
        ends = (theirs.fileno(), handed.fileno())
        target = [serve.__module__, serve.__name__, *map(str, ends)]
        # These reach the whole process group. The child inherits this mask and leaves them to us.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
        try:
            pickle.dump(options, handed)
            handed.seek(0)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *target],
                stdin=None if takes_stdio else subprocess.DEVNULL,
                stdout=None if takes_stdio else subprocess.DEVNULL,
                pass_fds=(*ends, *descriptors),
                env=QUIET_THREADS | dict(os.environ),
            )
        except OSError as error:
            ours.close()
            raise LyraError(
                f"Cannot start the {name} process: {error.strerror}. "
                "Check that memory is not short, and that Lyra is still installed."
            ) from None
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            theirs.close()
            handed.close()
        self._folder = Path(f"/proc/{self._process.pid}")
        self.connection = Connection(ours.detach())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # No child holds anything worth saving, and a running model cannot be interrupted.
        self._end()
        self.connection.close()

    def _end(self) -> int | None:
        """One that is stuck in a driver cannot die yet. `subprocess` reaps it later."""
        self._process.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_DYING_SECONDS)
        return self._process.returncode

    def send(self, message: object) -> None:
        try:
            self.connection.send(message)
        except BlockingIOError:
            self._process.kill()
        except OSError:
            pass  # `receive` will say what became of it

    def receive(self) -> Any:
        """The child's next message. Raises its `LyraError`, or one of its own if it died."""
        try:
            self.connection.poll(None)
            message = self.connection.recv()
        except BlockingIOError:
            raise LyraError(f"The {self.name} process hung.") from None
        except (EOFError, OSError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_DYING_SECONDS)  # for its own status
            raise LyraError(
                f"The {self.name} process ended unexpectedly (status {self._end()}). "
                "Check that memory is not short."
            ) from None
        if isinstance(message, LyraError):
            raise message
        return message

    def processor_seconds(self) -> float:
        """Where there is no telling, it counts as working all the time."""
        if stat := process_stat(self._folder):
            return (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
        return time.monotonic() - self._began

    def is_frozen(self) -> bool:
        return process_stat(self._folder)[:1] == ["T"]

    def is_starved(self) -> bool:
        """A thread of it wants a processor or waits for the disk, so the fault is the machine's."""
        return any(
            process_stat(thread)[:1] in (["R"], ["D"]) for thread in self._folder.glob("task/*")
        )


def _main(module: str, function: str, descriptor: str, handed: str) -> None:
    if sys.platform == "linux":  # elsewhere, the child ends when it finds its connection closed
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with Connection(int(descriptor)) as parent, contextlib.suppress(EOFError, ConnectionError):
        try:
            with os.fdopen(int(handed), "rb") as file:
                options = pickle.load(file)
            getattr(importlib.import_module(module), function)(parent, options)
        except LyraError as error:
            parent.send(error)


if __name__ == "__main__":
    _main(*sys.argv[1:])
