"""`lyra bench`."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lyra_voice.cli import options

if TYPE_CHECKING:
    from lyra_voice.audio.stopwatch import Times

_BIN_EDGES_US = (0, 100, 200, 300, 500, 750, 1000, 2000, 5000)
_BAR_CELLS = 40
_SCOPE = """\
Timed: from the moment that a 48 kHz microphone frame is due to the end of the whole callback. That
takes in waking the process, resampling, echo cancellation, the reflex, mixing and passing the frame
on. The floor is a callback that does nothing: what this machine takes to wake one.
Left out: the device's own buffers (tens of milliseconds each way), and the several frames of
sound that it takes to be sure of an onset."""


def report(
    context: typer.Context,
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Measure this machine, and print a short report to share. Needs no sound card."""
    if context.invoked_subcommand:
        return
    from lyra_voice.runtime.tools.report import measure

    settings = options.settings(config, overrides)
    result = measure(settings, lambda step: print(step, file=sys.stderr), turns=5, frames=1000)
    print(json.dumps(asdict(result)) if as_json else result)


def reflex(
    frames: Annotated[int, typer.Option(min=100, max=60_000, help="Frames of 10 ms a run.")] = 3000,
    as_json: options.AsJson = False,
    config: options.ConfigFile = None,
    state_dir: options.StateDir = None,
    overrides: options.Overrides = None,
) -> None:
    """Time the audio callback, idle and with every core busy."""
    from lyra_voice.adapters import machine
    from lyra_voice.runtime.tools.reflex_bench import measure

    settings = options.settings(config, overrides)
    print(f"Two runs of {frames / 100:.0f} s on {machine.processor()}", file=sys.stderr)
    results: dict[str, Any] = {}
    for name, times in measure(settings, frames):
        results[name] = _summary(times) | {"hardware": machine.processor()}
        if not as_json:
            print(_in_words(name, results[name]), _histogram(times), sep="\n")
    print(json.dumps(results) if as_json else f"\nOn {machine.processor()}.\n{_SCOPE}")


def _summary(times: "Times") -> dict[str, Any]:
    import numpy as np

    def percentiles(microseconds: Any) -> dict[str, float]:
        values = np.percentile(microseconds, (50, 90, 99, 100)).round(1).tolist()
        return dict(zip(("p50_us", "p90_us", "p99_us", "max_us"), values, strict=True))

    return {
        "frames": len(times.callback),
        **percentiles(times.callback),
        "floor_p99_us": percentiles(times.floor)["p99_us"],
        "realtime_priority": times.realtime_priority,
        "without_waking": percentiles(times.callback - times.floor),
        "ducks": times.ducks,
    }


def _in_words(name: str, result: dict[str, Any]) -> str:
    row = "p50 {p50_us:6.0f}   p90 {p90_us:6.0f}   p99 {p99_us:6.0f}   max {max_us:6.0f} us"
    priority = "real-time" if result["realtime_priority"] else "normal"
    return (
        f"\n{name}: {result['frames']} frames, {result['ducks']} ducks, {priority} priority\n"
        f"  whole callback     {row.format(**result)}\n"
        f"  without waking     {row.format(**result['without_waking'])}\n"
        f"  floor              p99 {result['floor_p99_us']:6.0f} us"
    )


def _histogram(times: "Times") -> str:
    import numpy as np

    counts, _ = np.histogram(times.callback, (*_BIN_EDGES_US, np.inf))
    bars = np.ceil(_BAR_CELLS * counts / counts.max()).astype(int)
    return "\n".join(
        f"  from {edge:4} us {count:6} {'#' * bar}"
        for edge, count, bar in zip(_BIN_EDGES_US, counts, bars, strict=True)
    )
