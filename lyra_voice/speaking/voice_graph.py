"""Loads a Piper voice as two networks, so that a sentence can start before it is all made.

The first turns phonemes into frames and says how long each lasts. The second, the vocoder, turns
frames into samples. It takes two thirds of the time, and only looks a few frames either way.
"""

import contextlib
from pathlib import Path
from typing import Any

_VOCODER = "/dec/"


def load(model: Path, threads: int) -> tuple[Any, Any | None]:
    """For a voice that is not built in that way, the first gives samples and there is no second."""
    import onnx
    from piper.patch_voice_with_alignment import add_alignment_output

    whole = onnx.load(model)
    with contextlib.suppress(ValueError):
        add_alignment_output(whole)
    graph = whole.graph
    nodes = [node for node in graph.node if node.name.startswith(_VOCODER)]
    own = {name for node in nodes for name in node.output} | {w.name for w in graph.initializer}
    taken = list({name for node in nodes for name in node.input} - own)
    if len(taken) != 1:
        return _session(whole, threads), None

    graph.value_info.append(
        onnx.helper.make_tensor_value_info(taken[0], onnx.TensorProto.FLOAT, None)
    )
    sound, *durations = (output.name for output in graph.output)
    extract = onnx.utils.Extractor(whole).extract_model
    planner = extract([given.name for given in graph.input], [*taken, *durations])
    return _session(planner, threads), _session(extract(taken, [sound]), threads)


def _session(model: Any, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False  # it would keep the longest sentence's memory
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    session._model_bytes = None  # a copy, kept only for changing provider
    return session
