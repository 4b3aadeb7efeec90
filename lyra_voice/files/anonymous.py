"""A file in memory with no name, so nothing is left behind however the processes end."""

import ctypes
import tempfile
from pathlib import Path

_MFD_CLOEXEC = 1


def descriptor(label: str) -> int:
    # Not by `os`, where some builds of Python lack it: a real file would put sound on the disk.
    in_memory = getattr(ctypes.CDLL(None), "memfd_create", lambda *_: -1)
    if (number := in_memory(label.encode(), _MFD_CLOEXEC)) < 0:
        number, path = tempfile.mkstemp()
        Path(path).unlink()
    return int(number)
