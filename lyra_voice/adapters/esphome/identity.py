"""What Home Assistant knows this satellite by."""

import contextlib
import hashlib
import socket
from dataclasses import dataclass
from pathlib import Path

# A Pi's own serial number comes first, since a copied card brings its machine id along.
_MACHINE = (Path("/sys/firmware/devicetree/base/serial-number"), Path("/etc/machine-id"))


@dataclass(frozen=True)
class Identity:
    mac: bytes
    """Made up, so that it outlasts a new key, a new name and a move from Wi-Fi to a cable."""

    @classmethod
    def on_port(cls, port: int) -> "Identity":
        digest = hashlib.sha256(b"lyra satellite %d %b" % (port, _machine())).digest()
        return cls(b"\x02" + digest[:5])  # the range that no manufacturer is given

    @property
    def name(self) -> str:
        return f"lyra-{self.mac[3:].hex()}"


def _machine() -> bytes:
    for file in _MACHINE:
        with contextlib.suppress(OSError):
            if known := file.read_bytes().strip():
                return known
    return socket.gethostname().encode()
