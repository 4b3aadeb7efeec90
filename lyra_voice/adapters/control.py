"""The socket in the state folder by which commands reach the daemon: a line of JSON each way."""

import contextlib
import json
import os
import socket
import socketserver
import struct
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from lyra_voice.adapters.few_threads import FewThreads
from lyra_voice.core.errors import LyraError

Message = dict[str, Any]

_NAME = "control.sock"
_LONGEST_ADDRESS = 100  # bytes; the kernel's limit is a little higher
_LONGEST_MESSAGE = 200_000
_TIMEOUT_SECONDS = 10
_ANSWER_SECONDS = 40  # a little longer than the daemon gives its own loop


class NotRunningError(LyraError):
    """No Lyra listens on the state folder."""


class _Server(FewThreads, socketserver.UnixStreamServer):
    pass


@contextlib.contextmanager
def _address(folder: Path) -> Iterator[str]:
    if len(os.fsencode(folder / _NAME)) <= _LONGEST_ADDRESS:
        yield str(folder / _NAME)
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/{_NAME}"
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def serving(folder: Path, answer: Callable[[Message], Message]) -> Iterator[None]:
    """Calls `answer` from other threads. The caller must hold the folder's lock."""

    class Handler(socketserver.StreamRequestHandler):
        timeout = _TIMEOUT_SECONDS

        def handle(self) -> None:
            with contextlib.suppress(OSError):
                reply = _answer_line(self.rfile.readline(_LONGEST_MESSAGE), answer)
                self.wfile.write(json.dumps(reply).encode() + b"\n")

    path = folder / _NAME
    path.unlink(missing_ok=True)
    try:
        with _address(folder) as address:
            server = _Server(address, Handler, False)
            server.server_bind()
    except OSError as error:
        raise LyraError(f"Cannot create {path}: {error}. Choose another --state-dir.") from None
    with server:
        path.chmod(0o600)
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(0.2,), daemon=True).start()
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
            server.shutdown()


def _answer_line(line: bytes, answer: Callable[[Message], Message]) -> Message:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        return {"error": "That is not a message. Send one JSON object on one line."}
    try:
        return answer(message)
    except LyraError as error:
        return {"error": str(error)}


def ask(folder: Path, message: Message) -> Message:
    with socket.socket(socket.AF_UNIX) as connection:
        # Python's own timeout would make `connect` fail at once when many are waiting their turn.
        patience = struct.pack("ll", _ANSWER_SECONDS, 0)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, patience)
        try:
            with _address(folder) as address:
                connection.connect(address)
        except PermissionError:
            raise LyraError(f"The Lyra on {folder} is another user's. Run this as them.") from None
        except BlockingIOError:
            raise LyraError("Lyra did not answer. Restart `lyra run`.") from None
        except OSError:
            raise NotRunningError(
                f"Lyra is not running on {folder}. Start `lyra run`, or give its --state-dir."
            ) from None
        try:
            connection.settimeout(_ANSWER_SECONDS)
            connection.sendall(json.dumps(message).encode() + b"\n")
            with connection.makefile("rb") as lines:
                reply: Message = json.loads(lines.readline())
        except (OSError, ValueError):
            raise LyraError("Lyra did not answer. Restart `lyra run`.") from None
    if "error" in reply:
        raise LyraError(reply["error"])
    return reply
