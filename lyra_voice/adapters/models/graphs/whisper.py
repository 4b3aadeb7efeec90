"""Makes two int8 networks of a faster-whisper model, whose own decoder cannot be taken in steps.

As with Moonshine, one step serves all beams, which share the keys and values of the sound.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import numpy_helper, parser

from lyra_voice.adapters.models.graphs.ctranslate2_file import read_weights
from lyra_voice.adapters.models.graphs.templates import HEADER, HEARD, NEXT, PAST, Weights, each

_LARGEST = 127

# Two operators of our own, which name a layer of the model's file.
_MACROS = {
    r"(\w+) = Norm\((\w+), (\w+)\)": r"\1 = LayerNormalization(\2, \3_gamma, \3_beta)",
    # The runtime has one scale for a whole input, and a few of Whisper's rows dwarf the others.
    r"(\w+) = Linear\((\w+), (\w+)\)": r"""
        \1_sizes = Abs(\2)
        \1_peaks = ReduceMax<axes = [-1]>(\1_sizes)
        \1_rows = Div(\2, \1_peaks)
        \1_product = com.microsoft.DynamicQuantizeMatMul(\1_rows, \3_columns, \3_steps)
        \1_restored = Mul(\1_product, \1_peaks)
        \1 = Add(\1_restored, \3_bias)""",
}
_ATTENTION = """
    a@ = Norm({x}, layer_@_self_attention_layer_norm)
    qkv@ = Linear(a@, layer_@_self_attention_linear_0)
    q@, k@, v@ = Split<axis = -1>(qkv@)
"""
_FEED_FORWARD = """
    dn@ = Norm(d@, layer_@_ffn_layer_norm)
    u@ = Linear(dn@, layer_@_ffn_linear_0)
    g@ = com.microsoft.Gelu(u@)
    m@ = Linear(g@, layer_@_ffn_linear_1)
    x@ = Add(d@, m@)
"""
_ENCODER_LAYER = f"""{_ATTENTION}
    s@ = {{attend}}>(q@, k@, v@)
    so@ = Linear(s@, layer_@_self_attention_linear_1)
    d@ = Add({{x}}, so@)
{_FEED_FORWARD}"""
_SOUND_LAYER = """
    kv@ = Linear(continued, layer_@_attention_linear_1)
    sk@, sv@ = Split<axis = -1>(kv@)
    ks@ = Reshape(sk@, by_head)
    vs@ = Reshape(sv@, by_head)
    sound_keys@ = Transpose<perm = [0, 2, 1, 3]>(ks@)
    sound_values@ = Transpose<perm = [0, 2, 1, 3]>(vs@)
"""
_STEP_LAYER = f"""{_ATTENTION}
    pk@ = Gather(keys@, parents)
    pv@ = Gather(values@, parents)
    s@, next_keys@, next_values@ = {{attend}}, unidirectional = 1>(q@, k@, v@, , , , pk@, pv@)
    so@ = Linear(s@, layer_@_self_attention_linear_1)
    b@ = Add({{x}}, so@)

    bn@ = Norm(b@, layer_@_attention_layer_norm)
    cq@ = Linear(bn@, layer_@_attention_linear_0)
    row@ = Reshape(cq@, beams_in_a_row)
    c@ = {{attend}}>(row@, sound_keys@, sound_values@)
    apart@ = Reshape(c@, beams_apart)
    co@ = Linear(apart@, layer_@_attention_linear_2)
    d@ = Add(b@, co@)
{_FEED_FORWARD}"""
_CONVOLUTION = "Conv<kernel_shape = [3], pads = [1, 1], strides = [{}]>"


def whisper_graphs(folder: Path) -> Iterator[bytes]:
    """The encoder, and then the decoder's step."""
    stored = read_weights(folder / "model.bin", "WhisperSpec")
    encoder, decoder = _half(stored, "encoder/"), _half(stored, "decoder/")
    width, bands, _ = encoder["conv1_weight"].shape
    heads, layers = int(encoder["num_heads"]), _layers(decoder)
    constants = {
        "by_head": np.array([1, -1, heads, width // heads]),
        "beams_in_a_row": np.array([1, -1, width]),
        "first": np.array([0]),
        "projection_bias": np.zeros(1, np.float32),
    }
    yield _graph(
        f"""encoder (float[1, {bands}, F] features, float[1, S, {width}] borrowed)
        => (float[1, R, W] states, {each(HEARD, layers)}) {{
            fine = {_CONVOLUTION.format(1)}(features, conv1_weight, conv1_bias)
            fine_on = com.microsoft.Gelu(fine)
            coarse = {_CONVOLUTION.format(2)}(fine_on, conv2_weight, conv2_bias)
            coarse_on = com.microsoft.Gelu(coarse)
            frames = Transpose<perm = [0, 2, 1]>(coarse_on)
            count = Shape<start = 2>(coarse)
            placed = Slice(position_encodings_encodings, first, count)
            embedded = Add(frames, placed)
            {_stack(_ENCODER_LAYER, _layers(encoder), heads)}
            continued = Concat<axis = 1>(states, borrowed)
            {each(_SOUND_LAYER, layers, "")}
        }}""",
        decoder | encoder | constants,
    )
    yield _graph(
        f"""step (
            int64[B, S] tokens, int64[S] places, int64[B] parents,
            {each(HEARD, layers)}, {each(PAST, layers)}
        ) => (float[B, S, V] logits, {each(NEXT, layers)}) {{
            whole = Gather(embeddings_rows, tokens)
            rough = Cast<to = 1>(whole)
            steps = Gather(embeddings_steps, tokens)
            last_axis = Constant<value_ints = [-1]>()
            column = Unsqueeze(steps, last_axis)
            meant = Mul(rough, column)
            placed = Gather(position_encodings_encodings, places)
            embedded = Add(meant, placed)
            beams_apart = Shape(embedded)
            {_stack(_STEP_LAYER, layers, heads)}
            logits = Linear(states, projection)
        }}""",
        decoder | constants,
    )


def _half(stored: Weights, prefix: str) -> Weights:
    own = (name for name in stored if name.startswith(prefix))
    return {name.removeprefix(prefix).replace("/", "_"): stored[name] for name in own}


def _layers(half: Weights) -> int:
    return sum(name.endswith("ffn_layer_norm_gamma") for name in half)


def _stack(layer: str, layers: int, heads: int) -> str:
    """From `embedded` to `states`."""
    attend = f"com.microsoft.MultiHeadAttention<num_heads = {heads}"
    body = "".join(
        layer.replace("@", str(n)).format(x=f"x{n - 1}" if n else "embedded", attend=attend)
        for n in range(layers)
    )
    return f"{body} states = Norm(x{layers - 1}, layer_norm)"


def _graph(text: str, stored: Weights) -> bytes:
    for macro, expansion in _MACROS.items():
        text = re.sub(macro, expansion, text)
    model = parser.parse_model(HEADER + text)
    named = {name for node in model.graph.node for name in node.input}
    for name, values in _weights(named, stored):
        if name in named:
            model.graph.initializer.append(numpy_helper.from_array(values, name))
    return bytes(model.SerializeToString())


def _weights(named: set[str], stored: Weights) -> Iterator[tuple[str, NDArray[Any]]]:
    """A matrix as whole numbers with a step for each row, and all else in float32."""
    for name, values in stored.items():
        layer, scales = name.removesuffix("_weight"), stored.get(f"{name}_scale", np.ones(1))
        if f"{layer}_steps" in named:
            if values.dtype != np.int8:
                gains = _LARGEST / np.abs(values).max(axis=1).astype(np.float32).clip(1e-8)
                values, scales = np.rint(values * gains[:, None]).astype(np.int8), scales * gains
            yield f"{layer}_rows", values
            yield f"{layer}_columns", values.T
            yield f"{layer}_steps", 1 / scales.astype(np.float32)
        elif name in named:
            is_a_shape = values.dtype == np.int64
            yield name, values if is_a_shape else np.divide(values.T, scales, dtype=np.float32).T
