"""Rewrites the published ONNX export of Moonshine as two small int8 networks.

The published int8 decoder unpacks its whole output matrix at every token, and has one scale for
each matrix. Here each column has a scale of its own, and one step serves all beams, which share
the keys and values of the sound.
"""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

from lyra_voice.adapters.models.graphs.templates import HEADER, HEARD, NEXT, PAST, Weights, each

# Seven bits, because without VNNI an x86 adds two products in sixteen and would overflow.
_LARGEST = 63
_LONGEST = 512  # tokens

_SOUND_LAYER = """
    k@ = MatMul(last_hidden_state, encoder_attn_k_proj@)
    v@ = MatMul(last_hidden_state, encoder_attn_v_proj@)
    ks@ = Reshape(k@, by_head)
    vs@ = Reshape(v@, by_head)
    sound_keys@ = Transpose<perm = [0, 2, 1, 3]>(ks@)
    sound_values@ = Transpose<perm = [0, 2, 1, 3]>(vs@)
"""
_STEP_LAYER = """
    a@ = LayerNormalization({x}, input_layernorm@)
    q@ = MatMul(a@, self_attn_q_proj@)
    k@ = MatMul(a@, self_attn_k_proj@)
    v@ = MatMul(a@, self_attn_v_proj@)
    qr@ = {rotate}(q@, position, cosines, sines)
    kr@ = {rotate}(k@, position, cosines, sines)
    pk@ = Gather(keys@, parents)
    pv@ = Gather(values@, parents)
    s@, next_keys@, next_values@ = {attend}(qr@, kr@, v@, , , , pk@, pv@)
    so@ = MatMul(s@, self_attn_dense@)
    b@ = Add({x}, so@)

    bn@ = LayerNormalization(b@, post_attention_layernorm@)
    cq@ = MatMul(bn@, encoder_attn_q_proj@)
    row@ = Reshape(cq@, beams_in_a_row)
    c@ = {attend}(row@, sound_keys@, sound_values@)
    apart@ = Reshape(c@, beams_apart)
    co@ = MatMul(apart@, encoder_attn_dense@)
    d@ = Add(b@, co@)

    dn@ = LayerNormalization(d@, final_layernorm@)
    u@ = MatMul(dn@, mlp_up_proj@)
    ub@ = Add(u@, mlp_up_proj_bias@)
    hidden@, gate@ = Split<axis = -1>(ub@)
    open@ = Sigmoid(gate@)
    silu@ = Mul(gate@, open@)
    g@ = Mul(silu@, hidden@)
    m@ = MatMul(g@, mlp_down_proj@)
    mb@ = Add(m@, mlp_down_proj_bias@)
    x@ = Add(d@, mb@)
"""


def convert_moonshine(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    layers, heads = config["decoder_num_hidden_layers"], config["decoder_num_attention_heads"]
    weights = _decoder_weights(source / "decoder_model_merged.onnx")
    embeddings, frequencies = weights["embed_tokens"], weights["rotary_emb"].ravel()
    angles, width = np.outer(np.arange(_LONGEST, dtype="f"), frequencies), embeddings.shape[1]
    weights |= {
        "output": embeddings.T,
        "cosines": np.cos(angles),
        "sines": np.sin(angles),
        "by_head": np.array([1, -1, heads, width // heads]),
        "beams_in_a_row": np.array([1, -1, width]),
        "beams_apart": np.array([-1, 1, width]),
    }
    _save(_step(layers, heads, 2 * len(frequencies)), weights, target / "step.onnx")
    _save(_encoder(source / "encoder_model.onnx", layers), weights, target / "encoder.onnx")
    np.save(target / "embeddings.npy", embeddings.astype(np.float16))
    pieces = json.loads((source / "tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]
    (target / "pieces.json").write_text(json.dumps(sorted(pieces, key=pieces.get)), "utf-8")


def _decoder_weights(path: Path) -> Weights:
    """Named for the nodes that use them, since the export calls its matrices by numbers."""
    graph = onnx.load(path).graph
    first_step = next(part.g for part in graph.node[0].attribute if part.name == "else_branch")
    tensors = {t.name: t for t in (*graph.initializer, *first_step.initializer) if t.dims}
    weights: Weights = {}
    for node in first_step.node:
        *place, operation = node.name.removeprefix("/model/decoder/").split("/")
        given = next((tensors[name] for name in node.input if name in tensors), None)
        if given and place and operation in ("Gather", "MatMul", "Mul", "Add"):
            layer = place.pop(0).removeprefix("layers.") if "layers." in place[0] else ""
            name = "_".join(place) + "_bias" * (operation == "Add") + layer
            weights[name] = numpy_helper.to_array(given)
    return weights


def _encoder(path: Path, layers: int) -> onnx.ModelProto:
    """From samples to what each layer of the decoder attends to."""
    outputs = each(HEARD, layers)
    tail = parser.parse_graph(f"tail () => ({outputs}) {{ {each(_SOUND_LAYER, layers, '')} }}")
    model = onnx.load(path)
    model.graph.node.extend(tail.node)
    del model.graph.output[:]
    model.graph.output.extend(tail.output)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return model


def _step(layers: int, heads: int, rotated: int) -> onnx.ModelProto:
    """From each beam's last token, and the beam that it grew from, to the odds of the next."""
    operators = {
        "attend": f"com.microsoft.MultiHeadAttention<num_heads = {heads}>",
        "rotate": "com.microsoft.RotaryEmbedding"
        f"<interleaved = 1, num_heads = {heads}, rotary_embedding_dim = {rotated}>",
    }
    body = "".join(
        _STEP_LAYER.replace("@", str(n)).format(x=f"x{n - 1}" if n else "embedded", **operators)
        for n in range(layers)
    )
    return parser.parse_model(f"""{HEADER}
        step (
            float[B, 1, W] embedded, int64[1] position, int64[B] parents,
            {each(HEARD, layers)},
            {each(PAST, layers)}
        ) => (
            float[B, 1, V] log_odds,
            {each(NEXT, layers)}
        ) {{
            {body}
            last = LayerNormalization(x{layers - 1}, norm)
            logits = MatMul(last, output)
            log_odds = LogSoftmax(logits)
        }}""")


def _save(model: onnx.ModelProto, weights: Weights, path: Path) -> None:
    """With each matrix in whole numbers."""
    graph = model.graph
    weights = weights | {own.name: numpy_helper.to_array(own) for own in graph.initializer}
    for node in graph.node:
        matrix = weights.get(name := node.input[1]) if node.op_type == "MatMul" else None
        if matrix is not None:
            scales = np.maximum(np.abs(matrix).max(axis=0), 1e-8) / _LARGEST
            weights[name] = np.rint(matrix / scales).astype(np.int8)
            weights[f"{name}_scales"] = scales
            node.op_type, node.domain = "DynamicQuantizeMatMul", "com.microsoft"
            node.input.append(f"{name}_scales")
    used = sorted({name for node in graph.node for name in node.input} & set(weights))
    del graph.initializer[:]
    graph.initializer.extend(numpy_helper.from_array(weights[name], name) for name in used)
    onnx.save(model, path)
