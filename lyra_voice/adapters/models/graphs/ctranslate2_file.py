"""Reads the weights in a CTranslate2 `model.bin`, which its own package can only write."""

import struct
from pathlib import Path
from typing import BinaryIO

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from lyra_voice.adapters.models.graphs.templates import Weights

_TYPES = (np.float32, np.int8, np.int16, np.int32, np.float16, ml_dtypes.bfloat16)
_VERSIONS = (5, 6)


def read_weights(path: Path, spec: str) -> Weights:
    """They are mapped, not loaded. `spec` is the kind of model that the file must hold."""
    with path.open("rb") as file:
        try:
            if _number(file, "I") not in _VERSIONS:
                raise ValueError(f"{path.name} is not a CTranslate2 file of a known version")
            if (held := _text(file)) != spec:
                raise ValueError(f"{path.name} holds {held}, not {spec}")
            _number(file, "I")  # the spec's revision
            return _variables(file, np.memmap(path, mode="r"))
        except (struct.error, LookupError, TypeError, UnicodeError) as error:
            raise ValueError(f"{path.name} is cut short or damaged") from error


def _variables(file: BinaryIO, whole: NDArray[np.uint8]) -> Weights:
    weights = Weights()
    for _ in range(_number(file, "I")):
        name, shape = _text(file), [_number(file, "I") for _ in range(_number(file, "B"))]
        kind, size = _TYPES[_number(file, "B")], _number(file, "I")
        weights[name] = np.ndarray(shape, kind, whole, file.tell())
        file.seek(size, 1)
    for _ in range(_number(file, "I")):
        alias, name = _text(file), _text(file)
        weights[alias] = weights[name]
        if f"{name}_scale" in weights:  # the file leaves this alias unsaid
            weights[f"{alias}_scale"] = weights[f"{name}_scale"]
    return weights


def _number(file: BinaryIO, kind: str) -> int:
    return int(struct.unpack(kind, file.read(struct.calcsize(kind)))[0])


def _text(file: BinaryIO) -> str:
    return file.read(_number(file, "H"))[:-1].decode()
