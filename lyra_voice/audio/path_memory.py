"""An echo path as bytes, to be kept from one run to the next."""

import zlib

import numpy as np

from lyra_voice.core.sound import FRAME, Samples

TAPS = 64 * FRAME
_HEADER = b"lyra echo path 1\n"  # then a CRC-32, then the taps as little-endian float32


def encode(response: Samples) -> bytes:
    taps = response.astype("<f4").tobytes()
    return _HEADER + zlib.crc32(taps).to_bytes(4, "little") + taps


def decode(memory: bytes) -> Samples | None:
    """None for anything that this version didn't write, or that was damaged since."""
    taps = memory[len(_HEADER) + 4 :]
    if len(taps) != 4 * TAPS:
        return None
    response = np.frombuffer(taps, "<f4").astype(np.float32)
    return response if encode(response) == memory and (np.abs(response) < 1e3).all() else None
