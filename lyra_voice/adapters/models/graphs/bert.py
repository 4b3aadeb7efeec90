"""A multilingual BERT checkpoint as a small int8 ONNX network, without PyTorch.

Four fifths of its weights are its 250,000 word pieces. Only those in the Latin alphabet are kept.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper, parser
from safetensors import safe_open

from lyra_voice.adapters.models.graphs.templates import Weights

_LATIN = re.compile("[\N{LOWER ONE EIGHTH BLOCK}!-~\u00c0-\u00ff\u0153]+")
_LARGEST = 63  # seven bits, as for Moonshine
_LONGEST = 128  # tokens
_BLOCK_ROWS = 16_384

_OPENING = """<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>
bert (int64[1, n] input_ids, int64[1, n] attention_mask, int64[1, n] token_type_ids)
    => (float[1, n, width] states, float[1, n, width] syntax) {
    bytes = Gather(pieces, input_ids)
    scales = Gather(piece_scales, input_ids)
    unscaled = Cast<to = 1>(bytes)
    words = Mul(unscaled, scales)
    counted = CumSum<exclusive = 1>(attention_mask, one)
    places = Gather(positions, counted)
    kinds = Gather(types, token_type_ids)
    placed = Sum(words, places, kinds)
    x0 = LayerNormalization<epsilon = 1e-12>(placed, first_gain, first_bias)
"""
# Here @ stands for the layer's number.
_LAYER = """
    qkv@ = {linear}(x@, qkv_w@, qkv_s@, zero, qkv_b@)
    heads@ = Reshape(qkv@, by_head)
    apart@ = Transpose<perm = [1, 2, 0, 3]>(heads@)
    q@, k@, v@ = Split<axis = 0>(apart@)
    s@ = com.microsoft.FusedMatMul<transB = 1, alpha = {alpha}>(q@, k@)
    p@ = Softmax<axis = -1>(s@)
    c@ = MatMul(p@, v@)
    t@ = Transpose<perm = [0, 2, 1, 3]>(c@)
    j@ = Reshape(t@, by_token)
    o@ = {linear}(j@, out_w@, out_s@, zero, out_b@)
    r@ = Add(x@, o@)
    a@ = LayerNormalization<epsilon = 1e-12>(r@, attended_gain@, attended_bias@)
    u@ = {linear}(a@, up_w@, up_s@, zero, up_b@)
    g@ = com.microsoft.Gelu(u@)
    d@ = {linear}(g@, down_w@, down_s@, zero, down_b@)
    e@ = Add(a@, d@)
    {result} = LayerNormalization<epsilon = 1e-12>(e@, fed_gain@, fed_bias@)
"""
_LINEAR = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "out": ("attention.output.dense",),
    "up": ("intermediate.dense",),
    "down": ("output.dense",),
}
_NORMS = {"attended": "attention.output.LayerNorm", "fed": "output.LayerNorm"}


def convert_bert(checkpoint: Path, target: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_text(encoding="utf-8"))
    layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
    width, file = config["hidden_size"], checkpoint / "model.safetensors"
    weights = _pieces(file, _prune(checkpoint / "tokenizer.json", target / "tokenizer.json"))
    weights |= {
        "positions": _read(file, "embeddings.position_embeddings.weight")[:_LONGEST],
        "types": _read(file, "embeddings.token_type_embeddings.weight"),
        "first_gain": _read(file, "embeddings.LayerNorm.weight"),
        "first_bias": _read(file, "embeddings.LayerNorm.bias"),
        "by_head": np.array([-1, 3, heads, width // heads]),
        "by_token": np.array([1, -1, width]),
        "one": np.array(1),
        "zero": np.array(0, np.int8),
    }
    text = _OPENING
    for n in range(layers):
        weights |= _layer(file, n)
        text += _LAYER.replace("@", str(n)).format(
            linear="com.microsoft.DynamicQuantizeMatMul",
            alpha=(width // heads) ** -0.5,
            result="states" if n + 1 == layers else f"x{n + 1}",
        )
    model = parser.parse_model(f"{text} syntax = Identity(x{2 * layers // 3}) }}")
    model.graph.initializer.extend(numpy_helper.from_array(w, name) for name, w in weights.items())
    # Weights in a file of their own are mapped, so a piece that is never used takes no memory.
    onnx.save(model, target / "model_quantized.onnx", save_as_external_data=True, location="data")


def _prune(source: Path, target: Path) -> list[int]:
    """Writes the tokenizer with fewer pieces, and tells which of the old ones they are."""
    tokenizer = json.loads(source.read_text(encoding="utf-8"))
    pieces = tokenizer["model"]["vocab"]
    kept = [n for n, (piece, _) in enumerate(pieces) if _LATIN.fullmatch(piece)]
    tokenizer["model"]["vocab"] = [pieces[n] for n in kept]
    tokenizer["added_tokens"] = [t for t in tokenizer["added_tokens"] if t["id"] < len(kept)]
    target.write_text(json.dumps(tokenizer, ensure_ascii=False), encoding="utf-8")
    return kept


def _pieces(file: Path, kept: list[int]) -> Weights:
    blocks, scales, wanted = [], [], np.array(kept)
    for first in range(0, kept[-1] + 1, _BLOCK_ROWS):
        block = slice(first, min(first + _BLOCK_ROWS, kept[-1] + 1))
        rows = _read(file, "embeddings.word_embeddings.weight", block)
        rows = rows[wanted[(first <= wanted) & (wanted < block.stop)] - first]
        scales.append(np.abs(rows).max(axis=1, keepdims=True).clip(1e-9) / 127)
        blocks.append(np.rint(rows / scales[-1]).astype(np.int8))
    return {"pieces": np.concatenate(blocks), "piece_scales": np.concatenate(scales)}


def _layer(file: Path, n: int) -> Weights:
    def joined(parts: tuple[str, ...], kind: str) -> Any:
        return np.concatenate([_read(file, f"encoder.layer.{n}.{part}.{kind}") for part in parts])

    weights = {}
    for name, parts in _LINEAR.items():
        matrix = joined(parts, "weight").T
        weights[f"{name}_s{n}"] = scales = np.abs(matrix).max(axis=0).clip(1e-9) / _LARGEST
        weights[f"{name}_w{n}"] = np.rint(matrix / scales).astype(np.int8)
        weights[f"{name}_b{n}"] = joined(parts, "bias")
    for name, part in _NORMS.items():
        weights[f"{name}_gain{n}"] = joined((part,), "weight")
        weights[f"{name}_bias{n}"] = joined((part,), "bias")
    return weights


def _read(file: Path, name: str, rows: slice = slice(None)) -> Any:
    """It is opened for each read, so that its pages do not pile up as resident memory."""
    with safe_open(file, framework="numpy") as tensors:
        return np.asarray(tensors.get_slice(name)[rows], np.float32)
