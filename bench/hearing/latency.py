"""The response gap: from the last sample of speech to the first audible sample of the answer.

    python -m bench.hearing.latency DATA_DIR [--plot FILE] [--crowded] [--only-lyra]
    python -m bench.hearing.latency DATA_DIR --page [--first N]

Recorded requests for the time, the date and timers are fed in real time. `--crowded` pins Lyra
to one core beside two busy processes. `--page` compares Lyra with and without its page open in
Chromium on the same machine, and needs the `dev` extra too.
"""

import argparse
import contextlib
import itertools
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from bench.hearing.commands import is_right
from bench.hearing.plain_pipeline import AUDIBLE, STOCK, TUNED, PlainPipeline
from lab.room import index, read
from lab.session import Session, active, framed
from lyra_voice.adapters import control
from lyra_voice.adapters.machine import processor
from lyra_voice.core.sound import FRAME, FRAME_SECONDS, RATE, Samples

STAGES = ("recognition", "waiting", "speech")
_HISS = 10 ** (-65 / 20)
_LONGEST_GAP = 12
_LOADING_SECONDS = 1.5  # for the browser to finish loading or leaving the page
_SILERO = VadOptions(speech_pad_ms=0, min_silence_duration_ms=100)

Stages = dict[str, float]


class Recording(NamedTuple):
    text: str
    sound: Samples
    ends: float


class Turn(NamedTuple):
    reply: str
    stages: Stages


def recordings(data: Path) -> Iterator[Recording]:
    random = np.random.default_rng(0)
    for row in index(data / "commands"):
        if re.search(r"\b(timers?|what.*(time|date))\b", row["text"]):
            sound = read(data / "commands" / row["file"])
            # Some recordings end with a click or a breath, which is loud enough but no speech.
            voiced_to = get_speech_timestamps(sound, _SILERO)[-1]["end"]
            first, last = active(sound[:voiced_to])[[0, -1]]
            sound = np.pad(sound, (RATE, _LONGEST_GAP * RATE))[first * FRAME + RATE // 2 :]
            sound += _HISS * random.standard_normal(len(sound), np.float32)
            yield Recording(row["text"], sound, 0.5 + (last + 1 - first) * FRAME_SECONDS)


def lyra(requests: Sequence[Recording], *settings: str) -> list[Turn | None]:
    """One daemon hears them all. None is a request that got no answer."""
    options = [f"--set={setting}" for setting in ("attention.mode=open", *settings)]
    with Session(options=options) as session:
        turns = []
        for request in requests:
            _come_to_rest(session)
            turns.append(_timed_turn(session, request))
        print("  guesses:", session.status()["speculation"])
    return turns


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
    began, start = session.seconds, time.perf_counter()
    for count, frame in enumerate(framed(request.sound), 1):
        time.sleep(max(start + count * FRAME_SECONDS - time.perf_counter(), 0))
        loud = np.abs(session.exchange(frame)) > AUDIBLE
        if loud.any():
            break
    gap = time.perf_counter() - start + loud.argmax() / RATE - request.ends
    session.wait(0.5)
    heard, said = session.since(began, "heard"), session.since(began, "say")
    if not said or gap < 0:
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
    with contextlib.ExitStack() as stack:
        for _ in range(2):
            hog = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(hog.kill)
        yield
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
    parser.add_argument("--first", type=int, metavar="N", help="only so many requests")
    arguments = parser.parse_args()
    requests = list(itertools.islice(recordings(arguments.data), arguments.first))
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
    if not (arguments.crowded or arguments.only_lyra):
        plain = PlainPipeline()
        for name, wiring in (("stock", STOCK), ("tuned plain", TUNED)):
            results[name] = [plain.turn(r.sound, r.ends, t.reply, wiring) for r, t in answered]
        unprepared = lyra(requests, "hearing.speculate=false")
        results["Lyra, no speculation"] = [turn.stages for turn in unprepared if turn]
    results["Lyra"] = [turn.stages for _, turn in answered]
    stock = np.median([sum(s.values()) for s in results["stock"]]) if "stock" in results else None
    for name, stages in results.items():
        summarise(name, stages, stock)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
