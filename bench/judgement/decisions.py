"""Does Lyra answer what is meant for it and nothing else, and does it know how sure it is?

    python -m bench.judgement.decisions DATA_DIR [PART...]

The parts are sentences, conversations, names, calibration, week, ablation, speed and meeting.
Only the half of `DATA_DIR/text` that was never tuned on is used. "I can't do that" is a response.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from bench.judgement import ablation as judgement_ablation
from bench.judgement import data as judgement_data
from bench.judgement import household
from lab.mind import Mind, understood
from lab.room import index, read
from lab.session import Session
from lyra_voice.adapters.machine import processor

PLOT = Path(__file__).parents[2] / "docs" / "img" / "reliability.png"
_HOUSEHOLDS = 20
_OPENINGS = (
    "Lyra, what time is it?",
    "Lyra, add milk to the shopping list",
    "Lyra, set a timer for ten minutes",
)


def table(title: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (heading, ["---"] * len(heading), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)


def share(test: Callable[[str], bool], texts: Sequence[str]) -> str:
    return f"{np.mean([test(text) for text in texts]):.1%}"


def grammar_matches(text: str) -> bool:
    request = understood(text)
    return request.intent is not None and request.confidence == 1


def requests_in(data: Path) -> dict[str, list[str]]:
    sets = judgement_data.requests(data, held_out=True)
    return sets | {"all requests": [text for texts in sets.values() for text in texts]}


def talk_in(data: Path) -> dict[str, list[str]]:
    sets = {
        name: [text for conversation in conversations for text in conversation]
        for name, conversations in judgement_data.conversations(data, held_out=True).items()
    }
    sets["all talk"] = [text for texts in sets.values() for text in texts]
    return sets | {"household (model-written)": judgement_data.household("unseen_remarks", 8)}


def sentences(data: Path) -> None:
    systems = (lambda text: Mind("open").responds(text), lambda _: True, grammar_matches)
    table(
        "Open mode, single sentences: the share that gets a response",
        ("sentences", "count", "Lyra", "always answer", "answer if the grammar matches"),
        (
            (name, len(texts), *(share(system, texts) for system in systems))
            for name, texts in (requests_in(data) | talk_in(data)).items()
        ),
    )


def conversations(data: Path) -> None:
    rows = []
    for name, talks in judgement_data.conversations(data, held_out=True).items():
        texts, intrusions = [text for talk in talks for text in talk], 0
        for talk in talks:
            mind = Mind("open")
            for text in talk:
                intrusions += mind.responds(text)
                mind.wait(1)
        baseline = share(grammar_matches, texts)
        rows.append((name, len(texts), f"{intrusions / len(texts):.2%}", "100%", baseline))
    table(
        "Open mode, whole conversations: the share of sentences that is intruded on",
        ("talk", "count", "Lyra", "always answer", "answer if the grammar matches"),
        rows,
    )


def follows_up(text: str) -> bool:
    mind = Mind()
    mind.hear(_OPENINGS[len(text) % len(_OPENINGS)])
    mind.wait(2)
    return mind.responds(text)


def names(data: Path) -> None:
    ways = ("Lyra, {}", "lyra {}", "{}, Lyra", "{} lyra")
    table(
        "Name mode, requests by name: the share that gets a response",
        ("requests", *(way.format("...") for way in ways)),
        (
            (
                name,
                *(
                    share(lambda text: Mind().responds(text), list(map(way.format, texts)))
                    for way in ways
                ),
            )
            for name, texts in requests_in(data).items()
        ),
    )
    table(
        "Name mode, no name, 2 s after a reply: the share that gets a response",
        ("sentences", "Lyra", "always answer", "answer if the grammar matches"),
        (
            (name, share(follows_up, texts), "100%", share(grammar_matches, texts))
            for name, texts in (requests_in(data) | talk_in(data)).items()
        ),
    )


def calibration(_data: Path) -> None:
    from matplotlib.figure import Figure

    figure, rows = Figure(figsize=(8, 4), layout="constrained"), []
    for axes, (name, truth) in zip(
        figure.subplots(1, 2, sharey=True), household.RECOGNISERS.items(), strict=True
    ):
        found = household.set_timers(Mind(), truth, 2000)
        axes.plot([0, 1], [0, 1], ":", color="grey")
        for label, sure in (("raw", found.raw), ("calibrated", found.calibrated)):
            errors = (
                household.brier(sure, found.right),
                household.calibration_error(sure, found.right),
            )
            rows.append((name, label, *(f"{error:.3f}" for error in errors)))
            bands = household.bands(sure, found.right)
            axes.plot(*bands[bands[:, 2] >= 20, :2].T, "o-", label=label)
        axes.set(title=f"A simulated recogniser that is {name}", xlabel="confidence")
    figure.axes[0].set(ylabel="share that was right (bands of 20 turns or more)")
    figure.axes[0].legend()
    figure.savefig(PLOT, dpi=80)
    heading = ("recogniser", "confidence", "Brier score", "expected calibration error")
    table("Calibration over 2,000 simulated turns", heading, rows)


def home_life(data: Path) -> tuple[list[str], list[str]]:
    """What a household asks for, and what it says besides: half of that is everyday remarks."""
    requests, talk = requests_in(data), talk_in(data)
    remarks = talk["household (model-written)"]
    return requests["slurp"] + requests["home_assistant"], remarks + talk["topical_chat"][
        : len(remarks)
    ]


def week(data: Path) -> None:
    anything, remarks = home_life(data)
    skills = [text for text in anything if understood(text).intent not in (None, "chat.ask")]
    rows = []
    for name, requests in (("anything", anything), ("what Lyra has a skill for", skills)):
        for learning, rate in (("on", 0.1), ("off", 0)):
            minds = (Mind("open", f"judgement.learning_rate={rate}") for _ in range(_HOUSEHOLDS))
            weeks = [
                household.live_a_week(mind, seed, requests, remarks)
                for seed, mind in enumerate(minds)
            ]
            counts = (" ".join(map(str, days)) for days in np.sum(weeks, axis=0).T)
            rows.append((name, learning, *counts))
    table(
        f"A simulated week in open mode, summed over {_HOUSEHOLDS} households",
        ("they ask for", "learning", "intrusions, by day", "missed requests, by day"),
        rows,
    )


def ablation(data: Path) -> None:
    rows = judgement_ablation.rows(*home_life(data))
    table("With each part removed in turn", judgement_ablation.HEADING, rows)


def speed(data: Path) -> None:
    first, second = minds = Mind("open"), Mind("open")
    for mind in minds:
        household.live_a_week(mind, 0, *home_life(data))
    same = first.decisions == second.decisions and first.spoken == second.spoken
    rows = (
        (name, len(times), *(f"{1000 * np.percentile(times, p):.3f}" for p in (50, 99)))
        for name, times in second.step_seconds.items()
    )
    title = f"One step, in ms of CPU, on {processor()}. The same decisions twice: {same}"
    table(title, ("events", "count", "median", "p99"), rows)


def meeting(data: Path) -> None:
    files = [row["file"] for row in index(data / "speech") if row["file"].startswith("ami_")]
    rows = []
    for mode in ("name", "open"):
        with Session(options=[f"--set=attention.mode={mode}"]) as session:
            for file in files:
                session.person(read(data / "speech" / file))
                session.wait(60)  # each is another meeting
            actions = [event["action"] for event in session.since(0, "decision")]
            said = [event["text"] for event in session.since(0, "say")]
        rows.append((mode, len(actions), len(actions) - actions.count("WAIT"), said))
    title = f"{len(files)} meeting excerpts through the daemon's audio path"
    table(title, ("mode", "sentences", "responses", "said"), rows)


PARTS = (sentences, conversations, names, calibration, week, ablation, speed, meeting)

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]))
