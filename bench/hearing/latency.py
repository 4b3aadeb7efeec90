"""The response gap: from the last sample of speech to the first audible sample of the answer.

    python -m bench.hearing.latency DATA_DIR [--plot FILE] [--crowded] [--only-lyra] [--every N]
    python -m bench.hearing.latency DATA_DIR --page

Requests are fed in real time. `--crowded` pins Lyra to one core beside a busy process. `--page`
compares Lyra with and without its page open in Chromium, and needs the `dev` extra too.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from bench.hearing.commands import is_right, seconds_in
from bench.hearing.footprint import processor_seconds
from bench.hearing.plain_pipeline import PlainPipeline
from lab.room import index, read
from lab.session import Session, active
from lab.voices import spoken
from lyra_voice.adapters import control
from lyra_voice.adapters.machine import family, processor
from lyra_voice.core.sound import FRAME, FRAME_SECONDS, RATE, Samples
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.tools.gap import response_gap

STAGES = ("recognition", "waiting", "speech")
_HISS = 10 ** (-65 / 20)
_LONGEST_GAP = 12
_LOADING_SECONDS = 1.5  # for the browser to finish loading or leaving the page
_SILERO = VadOptions(speech_pad_ms=0, min_silence_duration_ms=100)
_NEW, _CACHED, _FREE = "new replies", "cached replies", "free words last"
# Model-written, and spoken by a Piper voice.
_SPOKEN = {
    "Lyra, what's nineteen times four?": _NEW,
    "Lyra, how many grams are in three ounces?": _NEW,
    "Lyra, wake me up at half past six in the morning.": _NEW,
    "Lyra, add butter to the shopping list.": _NEW,
    "Lyra, remind me at noon tomorrow to water the plants.": _FREE,
    "Lyra, remember that the bicycle is in the shed.": _FREE,
    "Lyra, remind me in two hours to call the dentist.": _FREE,
    "Lyra, remember that the spare key is under the mat.": _FREE,
}

Stages = dict[str, float]


class Recording(NamedTuple):
    text: str
    sound: Samples
    ends: float
    kind: str


class Turn(NamedTuple):
    reply: str
    stages: Stages
    processor_seconds: float = 0.0


def recordings(data: Path) -> Iterator[Recording]:
    """No two of the new replies are the same, and none is among those made beforehand."""
    lengths = set(map(seconds_in, load_locale("en")["common_requests"]))
    for row in index(data / "commands"):
        if is_right(text := row["text"], "") is not None:
            kind = _CACHED if seconds_in(text) in lengths else _NEW
            lengths.add(seconds_in(text))
            yield trimmed(text, read(data / "commands" / row["file"]), kind)
    for text, kind in _SPOKEN.items():
        yield trimmed(text, spoken(text), kind)


def trimmed(text: str, sound: Samples, kind: str) -> Recording:
    # Some recordings end with a click or a breath, which is loud enough but no speech.
    voiced_to = get_speech_timestamps(sound, _SILERO)[-1]["end"]
    first, last = active(sound[:voiced_to])[[0, -1]]
    sound = np.pad(sound, (RATE, _LONGEST_GAP * RATE))[first * FRAME + RATE // 2 :]
    sound += _HISS * np.random.default_rng(0).standard_normal(len(sound), np.float32)
    return Recording(text, sound, 0.5 + (last + 1 - first) * FRAME_SECONDS, kind)


def lyra(requests: Sequence[Recording], *options: str) -> list[Turn | None]:
    """One daemon hears them all. None is a request that got no answer."""
    with Session(options=["--set=attention.mode=open", *options]) as session:
        turns, pids = [], family(session.process.pid)
        for request in requests:
            _come_to_rest(session)
            began, before = session.seconds, sum(map(processor_seconds, pids))
            if turn := _timed_turn(session, request):
                session.wait_until("closure", since=began)
                turn = turn._replace(processor_seconds=sum(map(processor_seconds, pids)) - before)
            turns.append(turn)
        print("  guesses:", session.status()["speculation"])
    return turns


def stock(plain: PlainPipeline, request: Recording, reply: str) -> Turn:
    began = time.process_time()
    stages = plain.turn(request.sound, request.ends, reply)
    return Turn(reply, stages, time.process_time() - began)


def with_and_without_page(requests: Sequence[Recording]) -> None:
    """Two daemons hear each request in turn, and swap who goes first, so that drift cancels."""
    from lab.browser import chromium, page_link

    options = ["--set=attention.mode=open"]
    with (
        Session(options=options) as plain,
        Session(options=options) as shown,
        chromium() as browser,
    ):
        tab, link = browser.new_page(), page_link(shown.folder)
        turns: dict[Session, list[Turn | None]] = {plain: [], shown: []}
        for number, request in enumerate(requests):
            for session in (plain, shown) if number % 2 else (shown, plain):
                _come_to_rest(session)
                if session is shown:
                    tab.goto(link)
                    tab.wait_for_selector("main")
                time.sleep(_LOADING_SECONDS)
                turns[session].append(turn := _timed_turn(session, request))
                if session is shown and turn:  # the page really did follow it
                    tab.locator("#turns .said").first.filter(has_text=turn.reply).wait_for()
                tab.goto("about:blank")
    pairs = [pair for pair in zip(*turns.values(), strict=True) if all(pair)]
    print(f"{len(pairs)} answered by both")
    medians = []
    for name, answered in zip(("no page", "page open"), zip(*pairs, strict=True), strict=True):
        summarise(name, [turn.stages for turn in answered], None)
        medians.append(np.median([sum(turn.stages.values()) for turn in answered]))
    print(f"ratio of the medians, open to none: {medians[1] / medians[0]:.3f}")


def _come_to_rest(session: Session) -> None:
    """No request is a follow-up to another, and no timer rings into one."""
    session.wait(10)
    while (status := session.status())["doing"] != "listening" or any(
        timer["seconds_left"] < 2 * _LONGEST_GAP for timer in status["timers"]
    ):
        if status["doing"] == "ringing":
            control.ask(session.folder, {"command": "listen"})
        session.wait(10)


def _timed_turn(session: Session, request: Recording) -> Turn | None:
    began = session.seconds
    gap = response_gap(session.exchange, request.sound, request.ends)
    session.wait(0.5)
    heard, said = session.since(began, "heard"), session.since(began, "say")
    if not said or gap is None:
        return None
    final = [event for event in heard if event["final"] and event["t"] <= said[0]["t"]][-1]
    known = next(event["t"] for event in heard if event["text"] == final["text"])
    known, ended = (max(t - began - request.ends, 0) for t in (known, final["t"]))
    stages = {"recognition": known, "waiting": ended - known, "speech": gap - ended}
    return Turn(said[0]["text"], stages)


@contextlib.contextmanager
def crowded() -> Iterator[None]:
    """This process, which plays the sound card, shares that core too."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
        try:
            yield
        finally:
            hog.kill()
    os.sched_setaffinity(0, cores)


def summarise(name: str, results: Sequence[Stages], stock: float | None) -> None:
    gaps = [sum(stages.values()) for stages in results]
    median, p95 = np.percentile(gaps, [50, 95])
    parts = ", ".join(f"{s} {1000 * np.mean([r[s] for r in results]):.0f}" for s in STAGES)
    ratios = f" ({median / stock:.2f} and {p95 / stock:.2f} of stock's median)" if stock else ""
    print(f"{name}: median {1000 * median:.0f} ms, p95 {1000 * p95:.0f} ms{ratios}; means: {parts}")


def plot(results: dict[str, list[Stages]], path: Path) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(8, 3), layout="constrained")
    left = np.zeros(len(results))
    for stage in ("waiting", "recognition", "speech"):
        means = [1000 * np.mean([turn[stage] for turn in turns]) for turns in results.values()]
        axes.barh(list(results), means, left=left, label=stage)
        left += means
    for row, turns in enumerate(results.values()):
        gaps = [1000 * sum(turn.values()) for turn in turns]
        axes.plot(gaps, [row] * len(gaps), "k|", alpha=0.5, label=None if row else "one request")
    axes.set(xlabel="end of speech to first sound of the answer (ms)", title=processor())
    axes.legend(loc="upper right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--crowded", action="store_true")
    parser.add_argument("--only-lyra", action="store_true")
    parser.add_argument("--page", action="store_true")
    parser.add_argument("--every", type=int, metavar="N", help="only every Nth request")
    arguments = parser.parse_args()
    requests = list(recordings(arguments.data))[:: arguments.every]
    print(f"{len(requests)} requests, on {processor()}")
    if arguments.page:
        with crowded() if arguments.crowded else contextlib.nullcontext():
            with_and_without_page(requests)
        return

    with crowded() if arguments.crowded else contextlib.nullcontext():
        turns = lyra(requests)
    answered = [(request, turn) for request, turn in zip(requests, turns, strict=True) if turn]
    for request, turn in zip(requests, turns, strict=True):
        stages = [round(1000 * turn.stages[stage]) for stage in STAGES] if turn else ""
        print(f"  {request.text}: {turn and turn.reply} {stages}")
    verdicts = [
        is_right(r.text, t.reply if t else "") for r, t in zip(requests, turns, strict=True)
    ]
    print(f"{len(answered)} answered; {verdicts.count(False)} wrong of those that are checked")

    results: dict[str, list[Stages]] = {}
    spent, stock_gap = np.mean([turn.processor_seconds for _, turn in answered]), None
    print(f"processor time for a turn: {spent:.2f} s")
    if not (arguments.crowded or arguments.only_lyra):
        plain = PlainPipeline()
        theirs = [stock(plain, request, turn.reply) for request, turn in answered]
        print(f"stock's: {np.mean([turn.processor_seconds for turn in theirs]):.2f} s")
        results["stock"] = [turn.stages for turn in theirs]
        stock_gap = np.median([sum(stages.values()) for stages in results["stock"]])
    for request, turn in answered:
        results.setdefault(f"Lyra, {request.kind}", []).append(turn.stages)
    for name, stages in results.items():
        summarise(f"{name} ({len(stages)})", stages, stock_gap)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
