"""How soon each detector ducks for a person, and how often it ducks for Lyra's own voice.

    python -m bench.audio.detectors DATA_DIR [--plot FILE.png]

The loop is closed: each detector's gain changes the echo that it hears next.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from bench.audio.detectors_compared import COMPARED
from bench.audio.scenes import (
    Detector,
    Scene,
    interrupted,
    on_a_real_device,
    own_voice_scenes,
    synthesise,
)
from lab.room import spoken_words
from lyra_voice.audio.recording import duck_times
from lyra_voice.audio.reflex import DUCKED_GAIN
from lyra_voice.core.sound import FRAME, FRAMES_PER_SECOND, RATE

LEVELS_DB = (0, -10, -20)
_GRACE = RATE // 10  # a duck this long after a word's end still counts
_LEARNING_FRAMES = 3 * FRAMES_PER_SECOND


@dataclass(frozen=True)
class Result:
    detector: str
    setting: str
    false_per_minute: float
    ducked_share: float  # of Lyra's speech, with nobody there
    delays_ms: dict[int, np.ndarray]  # by level; infinite for a word that was missed


def false_ducks(make: Callable[[], Detector], scenes: list[Scene]) -> tuple[float, float]:
    """A minute of replies, and the share of that time. Ducks between replies count too."""
    ducks = ducked = frames = 0
    for scene in scenes:
        gains = scene.play(make())
        ducks += len(duck_times(gains))
        ducked += np.count_nonzero(gains[scene.replying] <= DUCKED_GAIN + 0.01)
        frames += np.count_nonzero(scene.replying)
    return ducks / frames * 60 * FRAMES_PER_SECOND, ducked / frames


def delays_ms(make: Callable[[], Detector], scenes: list[Scene]) -> np.ndarray:
    """From each word's onset to the end of the frame that ducks. Being ducked already is a miss."""
    delays = []
    for scene in scenes:
        ducks = duck_times(scene.play(make()))
        delays += [delay_ms(ducks, *word) for word in scene.words]
    return np.array(delays)


def delay_ms(ducks: list[float], start: int, end: int) -> float:
    """For a word between these samples."""
    within = (duck for duck in ducks if start < duck * RATE <= end + _GRACE)
    return (next(within, np.inf) - start / RATE) * 1000


def caught(delays: np.ndarray) -> str:
    """The share of words that were caught, and the median delay of those."""
    found = delays[np.isfinite(delays)]
    median = f"{np.median(found):.0f} ms" if len(found) else "-"
    return f"{len(found) / max(len(delays), 1):.1%}, {median}"


def plot(results: list[Result], level_db: int, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for name in dict.fromkeys(result.detector for result in results):
        points = []
        for result in results:
            found = np.isfinite(delays := result.delays_ms[level_db])
            if result.detector == name and found.any():
                points.append((result.false_per_minute, np.median(delays[found]), found.mean()))
        false, delay, shares = zip(*points, strict=True)
        axes.plot(false, delay, "o-", label=name)
        for *at, share in zip(false, delay, shares, strict=True):
            axes.annotate(f"{share:.0%}", at, (4, 5), textcoords="offset points", fontsize=8)
    axes.set_xscale("symlog", linthresh=1)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlim=(0, 100), ylim=(0, None), xlabel="false ducks a minute of Lyra's own voice")
    axes.set(ylabel="onset to duck, median (ms)")
    axes.set_title(f"A word at {level_db} dB to the echo; labels give the share caught")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="holds rooms/ and words/, each with an index.tsv")
    parser.add_argument("--split", choices=("tune", "report"), default="report")
    parser.add_argument("--minutes", type=int, default=30, help="of Lyra's voice alone")
    parser.add_argument("--word-minutes", type=int, default=14, help="with words, at each level")
    parser.add_argument("--only", choices=COMPARED, action="append", help="this detector")
    parser.add_argument("--device", choices=("still", "moving"), help="with a real one's faults")
    parser.add_argument("--no-sweep", action="store_true", help="only the usual settings")
    parser.add_argument("--plot", type=Path, help="where to write a PNG")
    options = parser.parse_args()

    count = max(options.minutes, options.word_minutes)
    scenes = own_voice_scenes(options.data, options.split, synthesise(options.split), count)
    if options.device:
        scenes = [on_a_real_device(scene, moving=options.device == "moving") for scene in scenes]
    words = [sound for _, sound in spoken_words(options.data, options.split)]
    with_words = {
        level: [interrupted(scene, words, level) for scene in scenes[: options.word_minutes]]
        for level in LEVELS_DB
    }
    spoken_before = [
        scene.replying[: start // FRAME].sum()
        for scene in with_words[0]
        for start, _ in scene.words
    ]
    early = np.array(spoken_before) < _LEARNING_FRAMES
    print(f"{options.minutes} minutes alone; {len(early)} words at each level: caught, median\n")
    print("| detector | setting | false ducks a minute | ducked | 0 dB | -10 dB | -20 dB |")
    print("|---" * 7 + "|")

    results, footnotes = [], []
    for name in options.only or COMPARED:
        maker, unit, usual, settings = COMPARED[name]
        for setting in [usual] if options.no_sweep else settings:
            make = partial(maker, setting)
            levels = LEVELS_DB if setting == usual else LEVELS_DB[:2]
            delays = {level: delays_ms(make, with_words[level]) for level in levels}
            false, ducked = false_ducks(make, scenes[: options.minutes])
            results.append(result := Result(name, f"{unit} {setting:g}", false, ducked, delays))
            cells = [caught(delays[level]) if level in delays else "" for level in LEVELS_DB]
            row = (name, result.setting, f"{false:.2f}", f"{ducked:.1%}", *cells)
            print("|", " | ".join(row), "|", flush=True)
            if setting == usual:
                cells = [caught(delays[level][early]) for level in LEVELS_DB]
                footnotes.append(f"{name}: " + "; ".join(cells))
    print(f"\nOf those, the {early.sum()} words in the first 3 s of a cold start:")
    print("\n".join(footnotes))
    if options.plot:
        plot(results, LEVELS_DB[1], options.plot)


if __name__ == "__main__":
    main()
