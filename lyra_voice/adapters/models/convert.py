"""A Transformers checkpoint to CTranslate2 int8, without PyTorch.

Weights are read and quantised a block of rows at a time, so the float32 model is never in
memory. As in CTranslate2's own converter, each row has one scale, which brings its peak to 127.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches numpy the bfloat16 of SmolLM2)
import numpy as np
from ctranslate2.specs import Activation, TransformerDecoderModelSpec, WhisperSpec
from numpy.typing import NDArray
from safetensors import safe_open

from lyra_voice.adapters.models.graphs.bert import convert_bert
from lyra_voice.adapters.models.graphs.moonshine import convert_moonshine

_BLOCK_ROWS = 4096


def convert_whisper(checkpoint: Path, target: Path) -> None:
    config = _read_json(checkpoint / "config.json")
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    weights = _Weights(checkpoint / "model.safetensors")
    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)

    generation = _read_json(checkpoint / "generation_config.json")
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    _save(spec, checkpoint, target)


def convert_smollm2(checkpoint: Path, target: Path) -> None:
    config = _read_json(checkpoint / "config.json")
    spec = TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        num_heads_kv=config["num_key_value_heads"],
        activation=Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,  # the whole of each head
        rotary_interleave=False,
        rotary_base=config["rope_theta"],
    )
    _fill_llama(spec.decoder, _Weights(checkpoint / "model.safetensors"))
    spec.config.bos_token, spec.config.eos_token = "<|im_start|>", "<|im_end|>"
    spec.config.unk_token = "<|endoftext|>"
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    _save(spec, checkpoint, target)


CONVERTERS = {
    "embedder": convert_bert,
    "moonshine": convert_moonshine,
    "whisper": convert_whisper,
    "smollm2": convert_smollm2,
}


def _save(spec: Any, checkpoint: Path, target: Path) -> None:
    spec.register_vocabulary(_vocabulary(checkpoint / "tokenizer.json"))
    spec.validate()
    spec.optimize()  # stores the tied embedding once
    spec.save(str(target))
    shutil.copyfile(checkpoint / "tokenizer.json", target / "tokenizer.json")


class _Weights:
    """Copies the checkpoint's tensors into CTranslate2's layer specs."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def _open(self) -> Any:
        # Once per read: pages of a mapping that stayed open would pile up as resident memory.
        return safe_open(self._path, framework="numpy")

    def tensor(self, name: str) -> NDArray[np.float32]:
        with self._open() as file:
            return np.asarray(file.get_tensor(f"model.{name}"), dtype=np.float32)

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def convolution(self, spec: Any, name: str) -> None:
        spec.weight, spec.bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def linear(self, spec: Any, *names: str) -> None:
        """Several names make one fused layer."""
        self.quantised(spec, *names)
        width = len(spec.weight) // len(names)
        # Whisper's key projections have no bias.
        biases = [
            np.zeros(width, np.float32) if name.endswith("k_proj") else self.tensor(f"{name}.bias")
            for name in names
        ]
        spec.bias = np.concatenate(biases)

    def quantised(self, spec: Any, *names: str) -> None:
        blocks, scales = [], []
        for name in names:
            with self._open() as file:
                row_count = file.get_slice(f"model.{name}.weight").get_shape()[0]
            for first in range(0, row_count, _BLOCK_ROWS):
                last = min(first + _BLOCK_ROWS, row_count)
                with self._open() as file:
                    rows = np.asarray(file.get_slice(f"model.{name}.weight")[first:last], "f4")
                peaks = np.abs(rows).max(axis=1)
                scales.append(127 / np.where(peaks > 0, peaks, 127))
                blocks.append(np.rint(rows * scales[-1][:, None]).astype(np.int8))
        spec.weight, spec.weight_scale = np.concatenate(blocks), np.concatenate(scales)


def _fill_encoder(spec: Any, weights: _Weights) -> None:
    weights.convolution(spec.conv1, "encoder.conv1")
    weights.convolution(spec.conv2, "encoder.conv2")
    _fill_stack(spec, weights, "encoder")


def _fill_decoder(spec: Any, weights: _Weights) -> None:
    weights.quantised(spec.embeddings, "decoder.embed_tokens")
    spec.projection.weight = spec.embeddings.weight
    spec.projection.weight_scale = spec.embeddings.weight_scale
    _fill_stack(spec, weights, "decoder")
    for index, layer in enumerate(spec.layer):
        name = f"decoder.layers.{index}.encoder_attn"
        query, key_value, output = layer.attention.linear
        weights.norm(layer.attention.layer_norm, f"{name}_layer_norm")
        weights.linear(query, f"{name}.q_proj")
        weights.linear(key_value, f"{name}.k_proj", f"{name}.v_proj")
        weights.linear(output, f"{name}.out_proj")


def _fill_stack(spec: Any, weights: _Weights, stack: str) -> None:
    """What the encoder and the decoder have in common."""
    spec.position_encodings.encodings = weights.tensor(f"{stack}.embed_positions.weight")
    weights.norm(spec.layer_norm, f"{stack}.layer_norm")
    for index, layer in enumerate(spec.layer):
        name = f"{stack}.layers.{index}"
        query_key_value, output = layer.self_attention.linear
        weights.norm(layer.self_attention.layer_norm, f"{name}.self_attn_layer_norm")
        weights.linear(query_key_value, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        weights.linear(output, f"{name}.self_attn.out_proj")
        weights.norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
        weights.linear(layer.ffn.linear_0, f"{name}.fc1")
        weights.linear(layer.ffn.linear_1, f"{name}.fc2")


def _fill_llama(spec: Any, weights: _Weights) -> None:
    spec.scale_embeddings = False
    weights.quantised(spec.embeddings, "embed_tokens")
    spec.projection.weight = spec.embeddings.weight
    spec.projection.weight_scale = spec.embeddings.weight_scale
    spec.layer_norm.gamma = weights.tensor("norm.weight")
    for index, layer in enumerate(spec.layer):
        name = f"layers.{index}"
        query_key_value, output = layer.self_attention.linear
        layer.self_attention.layer_norm.gamma = weights.tensor(f"{name}.input_layernorm.weight")
        weights.quantised(query_key_value, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        weights.quantised(output, f"{name}.self_attn.o_proj")
        layer.ffn.layer_norm.gamma = weights.tensor(f"{name}.post_attention_layernorm.weight")
        weights.quantised(layer.ffn.linear_0, f"{name}.mlp.gate_proj")
        weights.quantised(layer.ffn.linear_0_noact, f"{name}.mlp.up_proj")
        weights.quantised(layer.ffn.linear_1, f"{name}.mlp.down_proj")


def _vocabulary(tokenizer_file: Path) -> list[str]:
    tokenizer = _read_json(tokenizer_file)
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    return [tokens[number] for number in range(len(tokens))]


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
