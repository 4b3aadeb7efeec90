"""One client's messages, in Noise frames. There is no form without encryption.

A frame is a 1, a 16-bit length and a body. After the handshake, a body decrypts to a 16-bit type,
a 16-bit length and a protocol buffer.
"""

import contextlib
import socket
import struct
import threading
import time
from typing import Any, NoReturn

from aioesphomeapi.core import MESSAGE_TYPE_TO_PROTO
from cryptography.exceptions import InvalidTag
from google.protobuf.message import DecodeError
from noise.connection import NoiseConnection
from noise.exceptions import NoiseInvalidMessage, NoiseValueError

from lyra_voice.adapters.esphome.identity import Identity

Message = Any
"""One of `aioesphomeapi.api_pb2`'s, which are made at run time."""

_PROTOCOL = b"Noise_NNpsk0_25519_ChaChaPoly_SHA256"
_NOISE = 1
_FRAME, _HEADER = struct.Struct(">BH"), struct.Struct(">HH")
_TYPES = {kind: number for number, kind in MESSAGE_TYPE_TO_PROTO.items()}
_HANDSHAKE_SECONDS = 5.0
_SEND_SECONDS = 5
_IDLE_SECONDS, _PROBE_SECONDS = 30, 10


class Connection:
    """Whatever is wrong with a client raises `OSError`, and ends only its own connection."""

    def __init__(self, line: socket.socket, key: bytes, identity: Identity) -> None:
        self._line = line
        self._sending = threading.Lock()
        self._noise = NoiseConnection.from_name(_PROTOCOL)
        self._deadline: float | None = time.monotonic() + _HANDSHAKE_SECONDS
        self._shake_hands(key, identity)
        self._deadline = None
        line.settimeout(None)
        line.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", _SEND_SECONDS, 0))
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # A server that loses its power says no goodbye.
        line.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _IDLE_SECONDS)
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, _PROBE_SECONDS)

    def receive(self) -> Message:
        """Skips the types that a newer client has added."""
        while True:
            try:
                plain = self._noise.decrypt(self._read_frame())
                number, _ = _HEADER.unpack_from(plain)
                if kind := MESSAGE_TYPE_TO_PROTO.get(number):
                    return kind.FromString(plain[_HEADER.size :])
            except (NoiseInvalidMessage, DecodeError, struct.error):
                raise ConnectionError("a malformed frame") from None

    def send(self, *messages: Message) -> None:
        """For any thread. A client that does not take them is dropped."""
        with self._sending:
            try:
                for message in messages:
                    body = message.SerializeToString()
                    header = _HEADER.pack(_TYPES[type(message)], len(body))
                    self._write_frame(self._noise.encrypt(header + body))
            except OSError:
                self.close()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._line.shutdown(socket.SHUT_RDWR)

    def _shake_hands(self, key: bytes, identity: Identity) -> None:
        hello, noise = self._read_frame(), self._noise
        self._write_frame(f"\1{identity.name}\0{identity.mac.hex()}\0".encode())
        noise.set_as_responder()
        noise.set_psks(key)
        noise.set_prologue(b"NoiseAPIInit" + len(hello).to_bytes(2) + hello)
        noise.start_handshake()
        try:
            noise.read_message(self._read_frame()[1:])
            self._write_frame(b"\0" + noise.write_message())
        except (InvalidTag, NoiseValueError, ValueError):
            self._refuse("Handshake MAC failure")  # by these words, the client asks for another key

    def _refuse(self, why: str) -> NoReturn:
        self._write_frame(b"\1" + why.encode())
        # What is left unread would reset the connection before the refusal is seen.
        self._line.shutdown(socket.SHUT_WR)
        while True:
            self._read(1 << 16)

    def _read_frame(self) -> bytes:
        kind, length = _FRAME.unpack(self._read(_FRAME.size))
        if kind == _NOISE:
            return self._read(length)
        if self._deadline:
            self._refuse("Bad indicator byte")  # a client with no key learns that it needs one
        raise ConnectionError("a malformed frame")

    def _write_frame(self, body: bytes) -> None:
        self._line.sendall(_FRAME.pack(_NOISE, len(body)) + body)

    def _read(self, count: int) -> bytes:
        data = bytearray()
        while len(data) < count:
            if self._deadline:
                if (left := self._deadline - time.monotonic()) <= 0:
                    raise TimeoutError
                self._line.settimeout(left)
            if not (more := self._line.recv(count - len(data))):
                raise ConnectionError("the client has hung up")
            data += more
        return bytes(data)
