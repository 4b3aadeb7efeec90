"""Loads a Piper voice in parts, so that a sentence can start before it is all made.

The planner turns phonemes into frames and says how long each lasts. The flow and the vocoder turn
frames into samples. They take most of the time, and only look a few frames either way.

Splitting and optimising take most of a start, so the parts are kept in the cache folder.
"""

import contextlib
import platform
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from lyra_voice.core.sound import Samples
from lyra_voice.files.paths import models_dir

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
    import onnxruntime

    status = model.stat()
    stamp = (status.st_size, status.st_mtime_ns, onnxruntime.__version__, platform.machine())
    kept = models_dir().with_name("voice-parts") / model.stem / "-".join(map(str, stamp))
    try:
        count = int(next(kept.iterdir()).stem[-1])
        sessions = [_session(_part(kept, number, count), threads) for number in range(count)]
    except Exception:  # they are missing or damaged
        sessions = _made(_split(model), threads, kept)
    planner, *rest = sessions
    return planner, Vocoder(*rest) if rest else None


def _part(folder: Path | str, number: int, count: int) -> Path:
    return Path(folder, f"{number + 1}-of-{count}.onnx")


def _made(parts: list[bytes], threads: int, kept: Path) -> list[Any]:
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent, ignore_cleanup_errors=True) as folder:
            sessions = [
                _session(p, threads, _part(folder, n, len(parts))) for n, p in enumerate(parts)
            ]
            for older in set(kept.parent.iterdir()) - {Path(folder)}:
                shutil.rmtree(older, ignore_errors=True)
            Path(folder).rename(kept)
            return sessions
    except Exception:  # the cache is full or read-only, or another start is filling it
        return [_session(part, threads) for part in parts]


def _split(model: Path) -> list[bytes]:
    import onnx
    from piper.patch_voice_with_alignment import add_alignment_output

    whole = onnx.load(model)
    with contextlib.suppress(ValueError):
        add_alignment_output(whole)
    graph = whole.graph
    if not (joints := _joints(graph)):
        return [whole.SerializeToString()]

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
    return [extract(*part).SerializeToString() for part in parts]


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


def _session(model: Path | bytes, threads: int, keep_as: Path | None = None) -> Any:
    """A file has been optimised already."""
    import onnxruntime

    options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False  # it would keep the longest sentence's memory
    is_kept = isinstance(model, Path)
    options.graph_optimization_level = (
        levels.ORT_DISABLE_ALL if is_kept else levels.ORT_ENABLE_EXTENDED
    )
    options.optimized_model_filepath = str(keep_as or "")
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    session._model_bytes = None  # a copy, kept only for changing provider
    return session
