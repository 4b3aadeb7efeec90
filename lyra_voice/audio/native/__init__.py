"""The compiled half of the audio process. `library.c` lists its parts."""

import ctypes
import platform
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from lyra_voice.audio.native import build
from lyra_voice.core.errors import LyraError


def library_path() -> Path:
    return build.FOLDER / build.library_name()


@cache
def library() -> ctypes.PyDLL:
    """Installing compiles it. A checkout whose source has changed since then compiles it here."""
    path = library_path()
    try:
        if not path.exists():
            build.compile_to(path, build.system_compiler() or build.zig(platform.machine()))
        return ctypes.PyDLL(str(path))  # keeps the GIL: getting it back may take long
    except OSError as error:
        raise LyraError(f"Cannot load Lyra's sound code: {error}. Install Lyra again.") from None


def size_of(struct: str) -> int:
    return ctypes.c_int64.in_dll(library(), f"size_of_{struct}").value


class Part:
    """The memory of a C struct, on which the functions that begin with its name work."""

    def __init__(self, struct: str) -> None:
        self._struct = struct
        self.memory = np.zeros(size_of(struct), np.uint8)
        self._kept: tuple[object, ...] = ()

    def start(self, *arguments: object) -> None:
        """The struct may point into these for as long as it lives."""
        self._kept = arguments
        self.method("start", *arguments)()

    def method(self, name: str, *arguments: object, returns: Any = None) -> Callable[..., Any]:
        """With its first arguments converted beforehand, since the callback has no time to."""
        function = library()[f"{self._struct}_{name}"]
        function.restype = returns
        return partial(function, *map(_as_c, (self, *arguments)))


def _as_c(value: object) -> object:
    if isinstance(value, Part):
        value = value.memory
    if isinstance(value, np.ndarray):
        return value.ctypes.data_as(ctypes.c_void_p)  # which keeps the array alive
    return ctypes.c_float(value) if isinstance(value, float) else value
