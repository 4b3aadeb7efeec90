"""Listens for ESPHome clients, and answers what every device answers alike."""

import contextlib
import socketserver
from collections.abc import Callable
from typing import Any

from aioesphomeapi import api_pb2

from lyra_voice.adapters.bounded_threads import PortServer
from lyra_voice.adapters.esphome.connection import Connection, Message
from lyra_voice.adapters.esphome.identity import Identity
from lyra_voice.config.satellite import Satellite
from lyra_voice.core.errors import LyraError

api: Any = api_pb2
_VERSION = {"api_version_major": 1, "api_version_minor": 12}


class Server(PortServer):
    def __init__(
        self, settings: Satellite, identity: Identity, take: Callable[[Connection, Message], None]
    ) -> None:
        """`take` gets the other messages, in their client's own thread."""
        self.clients: set[Connection] = set()
        self._key, self._identity, self._take = settings.shared_key(), identity, take
        self._closed = False
        try:
            super().__init__(settings.address, settings.port, socketserver.BaseRequestHandler)
        except OSError as error:
            raise LyraError(
                f"Cannot listen on {settings.address}, port {settings.port}: {error.strerror}. "
                "Correct satellite.address or satellite.port."
            ) from None

    def server_close(self) -> None:
        self._closed = True
        for client in self.clients.copy():
            client.close()
        super().server_close()

    def finish_request(self, request: Any, client_address: Any) -> None:
        with contextlib.suppress(OSError):
            self.clients.add(client := Connection(request, self._key, self._identity))
            try:
                while not self._closed:
                    self._answer(client, client.receive())
            finally:
                self.clients.remove(client)

    def _answer(self, client: Connection, message: Message) -> None:
        match message:
            case api.HelloRequest():
                name = self._identity.name
                client.send(api.HelloResponse(**_VERSION, server_info="Lyra", name=name))
            case api.AuthenticationRequest():  # older clients wait for this; the key was the proof
                client.send(api.AuthenticationResponse())
            case api.PingRequest():
                client.send(api.PingResponse())
            case api.DisconnectRequest():
                client.send(api.DisconnectResponse())
                client.close()
            case _:
                self._take(client, message)
