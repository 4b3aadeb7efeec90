"""For servers: a thread for each connection, but never many."""

import contextlib
import socket
import socketserver
import threading
from collections.abc import Iterator
from typing import Any

_THREADS = 64


class FewThreads(socketserver.ThreadingMixIn):
    """Further connections wait in the kernel's queue, where they cost no memory of ours."""

    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, *arguments: Any) -> None:
        self._free = threading.BoundedSemaphore(_THREADS)
        super().__init__(*arguments)

    def process_request(self, request: Any, client_address: Any) -> None:
        self._free.acquire()
        super().process_request(request, client_address)

    def process_request_thread(self, request: Any, client_address: Any) -> None:
        try:
            super().process_request_thread(request, client_address)
        finally:
            self._free.release()


class PortServer(FewThreads, socketserver.TCPServer):
    allow_reuse_address = True

    def __init__(self, address: str, port: int, handler: Any) -> None:
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        super().__init__((address, port), handler)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with self:
            threading.Thread(target=self.serve_forever, args=(0.2,), daemon=True).start()
            try:
                yield
            finally:
                self.shutdown()
