"""How long do understanding and the dialogue policy take for one turn?

    python -m bench.language.policy

Every sentence of `tests/scenarios/` (model-written) is timed in its place in its conversation:
the understander, and then the mind's step for that sentence, which holds the policy, the
skill and deliberation. The store, services and speech are not counted. "Crowded" adds 10,000
facts, 18 lists and 199 reminders. Times are this thread's CPU time, and the wall's.
"""

import contextlib
import json
import tempfile
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from lyra_voice.adapters.machine import processor
from lyra_voice.adapters.store.database import Database
from lyra_voice.config import Config
from lyra_voice.core.clock import VirtualClock
from lyra_voice.core.events import Heard, Tick
from lyra_voice.core.stored.edits import Edits
from lyra_voice.core.stored.records import Record
from lyra_voice.core.stored.timers import Kind, Timer
from lyra_voice.mind.step import step
from lyra_voice.runtime.headless.silent import SilentLyra
from lyra_voice.runtime.skill_registry import SkillRegistry

_SCENARIOS = Path(__file__).parents[2] / "tests" / "scenarios"
_START = datetime.fromisoformat("2027-03-01T09:00:00")
_CROWD = Edits(
    save=tuple(
        Timer(1000 + n, f"errand {n}", 10**7, 10**7, kind=Kind.REMINDER) for n in range(199)
    ),
    keep=(
        *(Record("fact", str(n), {"text": f"box {n} is in the loft"}) for n in range(10_000)),
        *(Record("list", f"list{n}", {"name": f"list {n}", "items": ["a"]}) for n in range(18)),
    ),
)


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, np.ndarray]:
    """The result, and milliseconds of CPU and of the wall."""
    before = np.array([time.thread_time(), time.perf_counter()])
    result = work(*arguments)
    return result, 1000 * (np.array([time.thread_time(), time.perf_counter()]) - before)


def run(scenario: Path, registry: SkillRegistry, times: dict[str, list[np.ndarray]]) -> None:
    clock = VirtualClock(_START)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Database(Path(folder))) as store,
    ):
        lyra = SilentLyra(Config(), store, clock, lambda _event: None, registry=registry)
        for line in map(json.loads, scenario.read_text().splitlines()):
            lyra.pass_until(line["at"])
            if "hear" not in line:
                continue
            request, understanding = timed(registry.understander.understand, line["hear"])
            state, heard = lyra.conductor.state, Heard(request, final=True)
            crowded, _ = step(state, Tick(clock()))
            crowded.apply(_CROWD)
            _, policy = timed(step, state, heard)
            _, among_many = timed(step, crowded, heard)
            times["understanding"].append(understanding)
            times["policy"].append(policy)
            times["both"].append(understanding + policy)
            times["both, crowded"].append(understanding + among_many)
            times["an idle tick, crowded"].append(timed(step, crowded, Tick(clock()))[1])
            lyra.hear(line["hear"])


def main() -> None:
    registry = SkillRegistry(Config())
    registry.understander.understand("Lyra, warm up")
    names = ("understanding", "policy", "both", "both, crowded", "an idle tick, crowded")
    times: dict[str, list[np.ndarray]] = {name: [] for name in names}
    for scenario in sorted(_SCENARIOS.glob("*.jsonl")):
        run(scenario, registry, times)
    print(f"{processor()}, {len(times['both'])} turns, in ms")
    print(f"{'':24}{'CPU p50':>9}{'p95':>7}{'max':>7}{'wall p50':>10}{'p95':>7}{'max':>7}")
    for name, rows in times.items():
        cpu, wall = np.percentile(rows, [50, 95, 100], axis=0).T
        print(
            f"{name:24}{cpu[0]:9.2f}{cpu[1]:7.2f}{cpu[2]:7.2f}{wall[0]:10.2f}{wall[1]:7.2f}{wall[2]:7.2f}"
        )


if __name__ == "__main__":
    main()
