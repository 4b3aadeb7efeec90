"""For servers: a thread for each connection, but never many."""

import socketserver
import threading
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
