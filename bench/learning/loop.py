"""Does the language loop learn from nothing, do its gate and bandit pay, and does it scale?

    python -m bench.learning.loop DATA_DIR [curve] [gate] [scale]

It reads Topical-Chat from `train/`, and is measured on other conversations, from `text/`.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lyra_voice.learning.control import Action, Bandit, Senses
from lyra_voice.learning.loop import Loop
from lyra_voice.learning.passages import Passage, lines_of, passages

_PLOT = Path(__file__).parents[2] / "docs" / "img" / "learning.png"
_UNSEEN_PASSAGES = 100


def _lines(file: Path) -> list[str]:
    rows = file.read_text(encoding="utf-8").splitlines()[1:]
    return list(lines_of("\n".join(row.split("\t")[0] for row in rows)))


def _texts(data: Path) -> tuple[list[Passage], list[Passage]]:
    read, unseen = (
        list(passages(_lines(data / folder / "topical_chat.tsv"))) for folder in ("train", "text")
    )
    return read, unseen[:: len(unseen) // _UNSEEN_PASSAGES]


class CharacterModel:
    """An n-gram of lower-case characters, interpolated after Witten and Bell."""

    def __init__(self, order: int) -> None:
        self._order = order
        self._grams: Counter[str] = Counter()
        self._contexts: Counter[str] = Counter()
        self._followers: Counter[str] = Counter()

    def read(self, passage: Passage) -> None:
        for gram in self._windows(passage):
            for start in range(self._order):
                self._followers[gram[start:-1]] += gram[start:] not in self._grams
                self._contexts[gram[start:-1]] += 1
                self._grams[gram[start:]] += 1

    def bits_per_char(self, unseen: list[Passage]) -> float:
        grams = Counter(gram for passage in unseen for gram in self._windows(passage))
        return sum(-n * math.log2(self._odds(gram)) for gram, n in grams.items()) / grams.total()

    def _odds(self, gram: str) -> float:
        shorter = self._odds(gram[1:]) if gram[1:] else 1 / 256
        seen, kinds = self._contexts[gram[:-1]], self._followers[gram[:-1]]
        return (self._grams[gram] + kinds * shorter) / (seen + kinds) if seen else shorter

    def _windows(self, passage: Passage) -> Iterator[str]:
        text = "\n" * (self._order - 1) + passage.text.lower()
        return (text[at : at + self._order] for at in range(len(passage.text)))


def curve(data: Path) -> Iterator[str]:
    read, unseen = _texts(data)
    loop, bigram, trigram = Loop(), CharacterModel(2), CharacterModel(3)
    marks = set(np.geomspace(3, len(read), 12).round().astype(int))
    rows, characters = [], 0
    yield f"before reading: {loop.model.bits_per_char(unseen):.2f} bits a character, 256 tokens"
    for number, passage in enumerate(read, 1):
        characters += len(passage.text)
        for reader in (loop, bigram, trigram):
            reader.read(passage)
        if number in marks:
            bits = [model.bits_per_char(unseen) for model in (loop.model, bigram, trigram)]
            rows.append((characters, *bits))
            yield (
                f"{characters:7,} characters: loop {bits[0]:.2f}, bigram {bits[1]:.2f}, "
                f"trigram {bits[2]:.2f}; {len(loop.model.tokens)} tokens, {loop.steps} steps"
            )
    _plot(np.array(rows))


def _plot(rows: np.ndarray) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for column, name in enumerate(("language loop", "character bigram", "character trigram"), 1):
        axes.semilogx(rows[:, 0], rows[:, column], marker=".", label=name)
    axes.set(xlabel="characters read", ylabel="bits a character, on unseen text")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(_PLOT, dpi=100)


class _AlwaysTraining(Loop):
    """It trains on every passage, and grows its table as well, so that only the steps differ."""

    def act(self, action: Action, passage: Passage) -> None:
        for each in dict.fromkeys((action, Action.SASS)):
            super().act(each, passage)


class _Dice(Bandit):
    def choose(self, senses: Senses, waiting: object, random: np.random.Generator) -> Action:
        return list(Action)[random.integers(len(Action))]


class _Unrewarded(Bandit):
    """It has the gate and the same choices, but values them alike."""

    def reward(self, action: Action, fall: float) -> None:
        self.values = dict.fromkeys(Action, 0.0)


class _NeverTraining(Loop):
    def act(self, action: Action, passage: Passage) -> None:
        if action is not Action.SASS:
            super().act(action, passage)


def at_random(seed: int, bandit: type[Bandit] = _Dice) -> Loop:
    loop = Loop(seed)
    loop.bandit = bandit()
    return loop


def gate(data: Path, seeds: int = 1) -> Iterator[str]:
    read, unseen = _texts(data)
    for name, make in (
        ("gate and bandit", Loop),
        ("always train", _AlwaysTraining),
        ("random choice", at_random),
        ("no rewards", lambda seed: at_random(seed, _Unrewarded)),
        ("never train", _NeverTraining),
    ):
        results = []
        for loop in map(make, range(seeds)):
            for passage in read:
                loop.read(passage)
            results.append(f"{loop.steps} steps, {loop.model.bits_per_char(unseen):.3f} bits")
        yield f"{name}: {'; '.join(results)}"


def scale(data: Path) -> Iterator[str]:
    """Through `lyra learn`. The first size shows what starting costs."""
    text = "\n".join(
        line for file in sorted((data / "train").glob("*.tsv")) for line in _lines(file)
    )
    for size in (200, 200_000, 2_000_000):
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "text.txt")).write_text(text[-size:], encoding="utf-8")
            command = [sys.executable, "-m", "lyra_voice", "learn", file, "--state-dir", folder]
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, used = os.wait4(child.pid, 0)
            assert status == 0
            yield (
                f"{len(text[-size:]):9,} characters: {used.ru_utime + used.ru_stime:.1f} s of CPU, "
                f"{used.ru_maxrss / 1024:.0f} MB at most, "
                f"{Path(folder, 'learned.npz').stat().st_size / 1e6:.1f} MB on disk"
            )


def main() -> None:
    scenes = {scene.__name__: scene for scene in (curve, gate, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scenes", nargs="*", help=", ".join(scenes))
    arguments = parser.parse_args()
    for name in arguments.scenes or scenes:
        for line in scenes[name](arguments.data):
            print(line, flush=True)


if __name__ == "__main__":
    main()
