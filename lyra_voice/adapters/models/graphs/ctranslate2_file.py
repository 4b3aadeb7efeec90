"""Reads the weights in a CTranslate2 `model.bin`, which its own package can only write."""

import struct
from pathlib import Path
from typing import BinaryIO

import ml_dtypes
import numpy as np

from lyra_voice.adapters.models.graphs.templates import Weights

_TYPES = (np.float32, np.int8, np.int16, np.int32, np.float16, ml_dtypes.bfloat16)
_VERSIONS = (5, 6)


def read_weights(path: Path) -> Weights:
    """They are mapped, not loaded."""
    weights, whole = Weights(), np.memmap(path, mode="r")
    with path.open("rb") as file:
        if (version := _number(file, "I")) not in _VERSIONS:
            raise ValueError(f"{path.name} is of the unknown format {version}")
        _text(file), _number(file, "I")  # the kind of model, and its revision
        for _ in range(_number(file, "I")):
            name, shape = _text(file), [_number(file, "I") for _ in range(_number(file, "B"))]
            kind, size = _TYPES[_number(file, "B")], _number(file, "I")
            weights[name] = np.ndarray(shape, kind, whole, file.tell())
            file.seek(size, 1)
        for _ in range(_number(file, "I")):
            alias = _text(file)
            weights[alias] = weights[_text(file)]
    return weights


def _number(file: BinaryIO, kind: str) -> int:
    return int(struct.unpack(kind, file.read(struct.calcsize(kind)))[0])


def _text(file: BinaryIO) -> str:
    return file.read(_number(file, "H"))[:-1].decode()
