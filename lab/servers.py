"""Servers on the loopback interface: real ones, and a stand-in for any JSON API."""

import contextlib
import itertools
import json
import os
import socket
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from lab.processes import PATIENCE, wait_for

# Below those that the kernel hands out, so that nobody is given one while its server is down.
_PORTS_EACH = 200
_FIRST_PORT = 12_000 + os.getpid() % 100 * _PORTS_EACH
_own_ports = itertools.cycle(range(_FIRST_PORT, _FIRST_PORT + _PORTS_EACH))


def installed(variable):
    """The environment that holds a real server. Its tests are skipped unless one is named."""
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to run this against the real server")
    return Path(os.environ[variable])


def free_port():
    for port in itertools.islice(_own_ports, _PORTS_EACH):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("all of this process's ports are taken")


@contextlib.contextmanager
def running(command, port):
    def listening():
        assert process.poll() is None, f"{command[0]} ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    offline = {"HF_HUB_OFFLINE": "1", "ORT_DISABLE_TELEMETRY": "1"}
    with subprocess.Popen(list(map(str, command)), env=os.environ | offline) as process:
        try:
            wait_for(listening)
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def dead_address():
    """Nothing listens there, and nothing else can start to."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


HANG = object()
"""As a piece of a body: send no more, and wait until the client hangs up."""


@dataclass
class Reply:
    pieces: list
    status: int | None = 200
    """None sends no headers either."""
    headers: dict = field(default_factory=dict)


class StandIn(ThreadingHTTPServer):
    """`answer` takes a request, and returns a `Reply` or a value to send as JSON."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.requests = []
        self.hung_up = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(
            method=self.command,
            path=address.path,
            query=dict(parse_qsl(address.query)),
            headers=self.headers,
            json=json.loads(body) if body else None,
        )
        self.server.requests.append(request)
        reply = self.server.answer(request)
        with contextlib.suppress(ConnectionError):
            self._send(reply if isinstance(reply, Reply) else Reply([json.dumps(reply).encode()]))
        self.server.hung_up.set()

    do_POST = do_GET

    def _send(self, reply):
        if reply.status:
            self.send_response(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
        for piece in reply.pieces:
            if piece is HANG:
                self.connection.settimeout(PATIENCE)
                self.rfile.read(1)
            else:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass
