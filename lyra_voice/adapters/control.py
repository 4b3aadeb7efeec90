"""The socket in the state folder by which commands reach the daemon: a line of JSON each way.

If the folder's disk cannot take it, it is an abstract socket that is named after the folder.
"""

import contextlib
import hashlib
import json
import os
import socket
import socketserver
import struct
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from lyra_voice.adapters.bounded_threads import FewThreads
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


class _AbstractServer(_Server):
    def verify_request(self, request: Any, client_address: Any) -> bool:
        return _is_same_user(request) and super().verify_request(request, client_address)


def _abstract_address(folder: Path) -> str:
    return "\0lyra-" + hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()


def _is_same_user(connection: socket.socket) -> bool:
    """An abstract socket has no permissions, so each end checks the other."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return bool(struct.unpack("iII", credentials)[1] == os.getuid())


def _connect(connection: socket.socket, folder: Path) -> None:
    try:
        with _address(folder) as address:
            connection.connect(address)
    except (FileNotFoundError, ConnectionRefusedError):
        connection.connect(_abstract_address(folder))
        if not _is_same_user(connection):
            raise PermissionError from None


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
    try:
        path.unlink(missing_ok=True)
        with _address(folder) as address:
            server = _bound(_Server(address, Handler, False))
        path.chmod(0o600)
    except OSError as error:
        try:
            server = _bound(_AbstractServer(_abstract_address(folder), Handler, False))
        except OSError:
            raise LyraError(f"Cannot create {path}: {error}. Choose another --state-dir.") from None
    with server:
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(0.2,), daemon=True).start()
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                path.unlink()
            server.shutdown()


def _bound(server: _Server) -> _Server:
    try:
        server.server_bind()
    except OSError:
        server.server_close()
        raise
    return server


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
            _connect(connection, folder)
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
