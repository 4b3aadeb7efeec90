"""Loads `kernel.c`, if it was compiled when Lyra was installed."""

import ctypes
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

LIBRARY = Path(__file__).with_name("libkernel.so")
_INTERFACE = 2  # as in kernel.c; a library left over from other source is not used


def bind(name: str, *arrays: NDArray[Any]) -> Callable[..., object]:
    """The C function of that name, given these arrays, which must outlive it and stay in place.
    Raises OSError if there is no usable library."""
    library = ctypes.PyDLL(str(LIBRARY))  # keeps the GIL: getting it back may take long
    if not hasattr(library, "interface") or library.interface() != _INTERFACE:
        raise OSError(f"{LIBRARY} was built from another version of kernel.c")
    pointers = (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))
    return partial(library[name], pointers)
