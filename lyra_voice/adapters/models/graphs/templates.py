"""What the graphs share. They are written in ONNX's text form, a layer at a time."""

from typing import Any

from numpy.typing import NDArray

Weights = dict[str, NDArray[Any]]

HEADER = '<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>'
HEARD = "float[1, H, T, D] sound_keys@, float[1, H, T, D] sound_values@"
PAST = "float[A, H, P, D] keys@, float[A, H, P, D] values@"
NEXT = "float[B, H, N, D] next_keys@, float[B, H, N, D] next_values@"


def each(template: str, layers: int, between: str = ", ") -> str:
    """In a template, @ stands for the layer's number."""
    return between.join(template.replace("@", str(layer)) for layer in range(layers))
