"""Loads a Piper voice in parts, so that a sentence can start before it is all made.

The planner turns phonemes into frames and says how long each lasts. The flow and the vocoder turn
frames into samples. They take most of the time, and only look a few frames either way.
"""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np

from lyra_voice.core.sound import Samples

_FLOW, _VOCODER = "/flow/", "/dec/"
# How many frames each looks either way. With so many, the joins are exact.
_FLOW_REACH, REACH = 32, 14


class Vocoder:
    def __init__(self, flow: Any, vocoder: Any) -> None:
        self._flow, self._vocoder = flow, vocoder

    def run(self, frames: Samples, first: int, until: int) -> Samples:
        """The samples of the frames from `first` to `until`, a row for each."""
        near = max(first - REACH, 0)
        far = max(near - _FLOW_REACH, 0)
        window = frames[None, :, far : until + REACH + _FLOW_REACH]
        window = _run(self._flow, window, np.ones_like(window[:, :1]))
        window = window[:, :, near - far : until + REACH - far]
        return _run(self._vocoder, window).reshape(window.shape[2], -1)[first - near : until - near]


def _run(session: Any, *inputs: Samples) -> Samples:
    names = (given.name for given in session.get_inputs())
    return np.asarray(session.run(None, dict(zip(names, inputs, strict=True)))[0])


def load(model: Path, threads: int) -> tuple[Any, Vocoder | None]:
    """For a voice that is not built in that way, the planner gives samples and is all there is."""
    import onnx
    from piper.patch_voice_with_alignment import add_alignment_output

    whole = onnx.load(model)
    with contextlib.suppress(ValueError):
        add_alignment_output(whole)
    graph = whole.graph
    if not (joints := _joints(graph)):
        return _session(whole, threads), None

    graph.value_info.extend(
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in joints
    )
    planned, mask, flowed = joints
    sound, *durations = (output.name for output in graph.output)
    parts = (
        ([given.name for given in graph.input], [planned, *durations]),
        ([planned, mask], [flowed]),
        ([flowed], [sound]),
    )
    extract = onnx.utils.Extractor(whole).extract_model
    planner, *rest = (_session(extract(*part), threads) for part in parts)
    return planner, Vocoder(*rest)


def _joints(graph: Any) -> tuple[str, str, str] | None:
    """The names of the frames that enter the flow, of their mask, and of the frames that leave."""
    flow, vocoder = ([n for n in graph.node if n.name.startswith(p)] for p in (_FLOW, _VOCODER))
    entering = [node.input[0] for node in flow if node.op_type == "Slice"]
    for node in graph.node if entering and vocoder else ():
        if node.op_type == "Mul" and node.output[0] in vocoder[0].input:
            # A voice with several speakers also tells these parts who speaks.
            has_speakers = any(given.name == "sid" for given in graph.input)
            return None if has_speakers else (entering[0], node.input[1], node.output[0])
    return None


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
