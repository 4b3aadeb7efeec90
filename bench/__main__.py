"""Reruns every benchmark that gives a figure in the docs, one after the other.

    python -m bench DATA_DIR [--only NAME...] [--skip NAME...] [--output FOLDER]
    python -m bench --list

A name may have wildcards, as in 'notices_*'. Each run's output goes to NAME.txt in the folder, and
the plots in `docs/img/` are redrawn. It takes hours, and the times need an otherwise idle machine.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = "DATA"

# What follows `python -m`. The longest come last.
RUNS = {
    "latency": "bench.hearing.latency DATA --plot docs/img/latency.png",
    "languages": "bench.hearing.languages DATA",
    "languages_gap": "bench.hearing.languages DATA --gap",
    "latency_crowded": "bench.hearing.latency DATA --crowded --every 3",
    "latency_page": "bench.hearing.latency DATA --page",
    "peer": "bench.hearing.peer DATA",
    "footprint": "bench.hearing.footprint",
    "reflex": "lyra_voice bench reflex",
    "reflex_no_priority": "lyra_voice bench reflex --set audio.realtime=false",
    "echo": "bench.audio.echo DATA",
    "echo_time": "bench.audio.echo_time",
    "hearing": "bench.hearing.accuracy DATA",
    "hearing_tuning": "bench.hearing.accuracy DATA --split tune commands levels wake_words",
    "commands": "bench.hearing.commands DATA",
    "understanding": "bench.language.understanding DATA",
    "added_skills": "bench.language.added_skills DATA",
    "policy": "bench.language.policy",
    "recall": "bench.language.recall",
    "judgement": "bench.judgement.decisions DATA",
    "talk": "bench.judgement.talk",
    "voices": "bench.judgement.voices DATA",
    "emergency": "bench.language.emergency DATA",
    "notices_day": "bench.notices.day DATA 2",
    "notices_audio": "bench.notices.audio DATA 4",
    "notices_crash": "bench.notices.crash",
    "notices_burst_socket": "bench.notices.burst socket",
    "notices_burst_http": "bench.notices.burst http",
    "notices_burst_mqtt": "bench.notices.burst mqtt",
    "notices_rooms": "bench.notices.rooms",
    "rooms_faults": "bench.notices.sharing faults 50",
    "rooms_traffic": "bench.notices.sharing traffic",
    "rooms_answering": "bench.notices.answering DATA --requests 50",
    "learning": "bench.learning.loop DATA",
    "learning_names": "bench.learning.names DATA",
    "learning_phrases": "bench.learning.phrases DATA",
    "learning_daemon": "bench.learning.daemon DATA",
    "limits": "bench.endurance.limits",
    "kills": "bench.endurance.kills",
    "month": "bench.endurance.month",
    "detectors": "bench.audio.detectors DATA --only Lyra --no-sweep",
    "detectors_compared": "bench.audio.detectors DATA --minutes 5 --word-minutes 3",
    "interruptions": "bench.audio.interruptions DATA",
    "music": "bench.media.hearing DATA",
    "music_library": "bench.media.library",
    "music_server": "bench.media.sound_server DATA",
    "soak": "bench.endurance.soak DATA",
}
LEFT_OUT = {
    "bench.audio.reflex_fit": "it replaces weights that Lyra ships",
    "bench.language.emergency_fit": "it replaces weights that Lyra ships",
    "bench.judgement.fit": "it replaces weights that Lyra ships",
    "bench.language.understanding_fit": "it replaces weights that Lyra ships",
    "bench.language.translation_fit": "it replaces weights that Lyra ships",
    "bench.hearing.confidence_fit": "it prints weights for Lyra to ship",
    "bench.hearing.stock_transcripts": "the hearing run makes those that it lacks",
    "bench.hearing.word_counts": "it replaces counts that Lyra ships",
    "bench.hearing.pipecat_bot": "the peer run starts it",
    "bench.page_picture": "it measures nothing",
}


def chosen(only: Sequence[str], skip: Sequence[str]) -> list[str]:
    """Raises `LookupError` for a pattern that fits no run."""
    for pattern in (*only, *skip):
        if not any(fnmatch(name, pattern) for name in RUNS):
            raise LookupError(f"no benchmark is called {pattern}; --list names them")
    return [
        name
        for name in RUNS
        if any(fnmatch(name, pattern) for pattern in only or ["*"])
        and not any(fnmatch(name, pattern) for pattern in skip)
    ]


def run(name: str, data: Path | None, output: Path) -> bool:
    """In a process of its own, so that none inherits another's memory, caches or priority."""
    words = [str(data) if word == DATA else word for word in RUNS[name].split()]
    print(f"{name:<22}", end="", flush=True)
    began = time.monotonic()
    with output.open("w") as file:
        print("$ python -m", RUNS[name], file=file, flush=True)
        status = subprocess.call(
            [sys.executable, "-u", "-m", *words],
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=subprocess.STDOUT,
        )
    verdict = f"FAILED with status {status}" if status else "ok"
    print(f"{time.monotonic() - began:6.0f} s  {verdict}", flush=True)
    return status == 0


def main(options: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "python -m bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = {"nargs": "+", "action": "extend", "default": [], "metavar": "NAME"}
    parser.add_argument("data", type=Path, nargs="?", metavar="DATA_DIR")
    parser.add_argument("--list", action="store_true", help="print the commands, and run none")
    parser.add_argument("--only", help="run only these", **names)
    parser.add_argument("--skip", help="leave these out", **names)
    parser.add_argument(
        "--output", type=Path, default=ROOT / "dist" / "bench", help="by default, dist/bench"
    )
    arguments = parser.parse_args(options)
    try:
        wanted = chosen(arguments.only, arguments.skip)
    except LookupError as error:
        parser.error(str(error))
    if arguments.list:
        sys.stdout.write("".join(f"{name:<22}python -m {RUNS[name]}\n" for name in wanted))
        return 0

    data = arguments.data and arguments.data.resolve()
    if any(DATA in RUNS[name].split() for name in wanted) and not (data and data.is_dir()):
        parser.error("DATA_DIR must be the folder of recordings that docs/benchmarks.md describes")
    try:
        arguments.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot make {arguments.output}: {error.strerror}")
    failed = [name for name in wanted if not run(name, data, arguments.output / f"{name}.txt")]
    print(f"The results are in {arguments.output}.")
    if failed:
        print("Failed:", *failed, file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
