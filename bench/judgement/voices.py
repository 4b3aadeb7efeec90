"""Is this the voice that spoke a moment ago?

    python -m bench.judgement.voices DATA_DIR [fit]

Pairs of human utterances, each as long as a request, are put into one measured room with household
noise. The speakers and rooms are split: `fit` prints the weights for `mind/judgement/voices.py`
from one side, and without it the other side is reported on. Nobody has recorded the hard set, so
each of its sentences is given the sound of such a pair.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve

from bench.judgement.data import talk
from lab.mind import Mind
from lab.room import Split, index, read, split_of
from lyra_voice.core.events import Voiceprint
from lyra_voice.core.sound import RATE, Samples, level_db
from lyra_voice.hearing.voiceprint import voiceprint_of
from lyra_voice.mind.judgement.voices import differences

_PAIRS_A_SPEAKER = 40
_MOVED = 0.25  # of speakers, between their two sentences
_NOISE_DB = (15, 30)  # below the speech


class Pair(NamedTuple):
    corpus: str
    same: bool
    moved: bool
    first: Voiceprint | None
    second: Voiceprint | None


def speakers(data: Path, split: Split) -> dict[str, list[list[Samples]]]:
    """Each corpus's speakers, taken in turn for the two sides, and each one's recordings."""
    found = {}
    for corpus in ("speech", "accents", "words"):
        files = defaultdict(list)
        for row in index(data / corpus):
            if not row["file"].startswith("ami_"):
                files[row["speaker"]].append(data / corpus / row["file"])
        enough = [files[name] for name in sorted(files) if len(files[name]) >= 5]
        found[corpus] = [
            [_trimmed(read(file)) for file in each] for each in enough[split == "tune" :: 2]
        ]
    return found


def _trimmed(sound: Samples) -> Samples:
    loud = np.flatnonzero(np.abs(sound) > 0.1 * np.abs(sound).max())
    return sound[loud[0] : loud[-1]]


def placed(sound: Samples, response: Samples, metres: float) -> Samples:
    """The direct sound falls with distance, and the room's own does not."""
    response, direct = response[: RATE // 2].copy(), np.abs(response).argmax() + RATE // 400
    response /= np.linalg.norm(response)
    response[:direct] *= 2 / metres
    return fftconvolve(sound * 10 ** ((-35 - level_db(sound)) / 20), response)[: len(sound)]


def pairs(data: Path, split: Split) -> Iterator[Pair]:
    random = np.random.default_rng(0)
    rows = [row for row in index(data / "rooms") if row["file"].startswith("house")]
    rooms = [read(data / "rooms" / row["file"]) for row in rows if split_of(row["label"]) == split]
    noise = read(data / "noise" / "kitchen.flac")

    def excerpt(sound: Samples, length: int) -> Samples:
        start = random.integers(max(len(sound) - length, 1))
        return sound[start : start + length]

    def heard(
        sound: Samples, seconds: float, room: Samples, metres: float, quiet: float
    ) -> Voiceprint | None:
        sound = placed(excerpt(sound, int(seconds * RATE)), room, metres)
        sound *= 10 ** (random.normal(0, 2.5) / 20)  # nobody speaks twice at one level
        hum = np.resize(excerpt(noise, len(sound)), len(sound))
        return voiceprint_of(sound + hum * 10 ** ((-35 - quiet - level_db(hum)) / 20))

    for corpus, people in speakers(data, split).items():
        for who, recordings in enumerate(people):
            for _ in range(_PAIRS_A_SPEAKER):
                room, other_room = (rooms[n] for n in random.choice(len(rooms), 2, replace=False))
                here, there = random.uniform(1, 4, 2)
                quiet, seconds = random.uniform(*_NOISE_DB), random.uniform(0.8, 2.2)
                one, two = (recordings[n] for n in random.choice(len(recordings), 2, replace=False))
                first = heard(one, random.uniform(1.5, 3), room, here, quiet)
                other = people[(who + random.integers(1, len(people))) % len(people)]
                for same, sound in ((True, two), (False, other[random.integers(len(other))])):
                    # Half of the others stand on the very spot, so only the voice can tell.
                    moved = random.random() < (_MOVED if same else 0.5)
                    place = (other_room, there) if moved else (room, here)
                    yield Pair(corpus, same, moved, first, heard(sound, seconds, *place, quiet))


def fit(data: Path) -> None:
    from sklearn.linear_model import LogisticRegression

    heard = [pair for pair in pairs(data, "tune") if pair.first and pair.second]
    terms = [differences(pair.first, pair.second) for pair in heard]
    model = LogisticRegression(C=100, fit_intercept=False, max_iter=1000)
    print(model.fit(terms, [pair.same for pair in heard]).coef_[0].round(2))


def answers(row: dict[str, str], pairs: Sequence[Pair]) -> list[bool]:
    """With each pair's sound. Sound only takes away, so nothing if the words go unanswered."""
    mind = Mind()
    mind.hear(row["before"])
    mind.wait(2)
    opened = mind.state

    def responds(first: Voiceprint | None, second: Voiceprint | None) -> bool:
        mind.state = opened.copy()
        mind.state.attention.caller = first
        return mind.responds(row["text"], voice=second)

    return [responds(pair.first, pair.second) for pair in pairs] if responds(None, None) else []


def report(data: Path) -> None:
    random, every = Random(0), list(pairs(data, "report"))
    print("Of what the words alone would answer, the share that is still answered")
    for corpora in (("speech", "accents"), ("words",)):
        for kind, same, each in (
            ("remark", False, 100),
            ("follow-up", True, 5),
            ("follow-up", False, 5),
        ):
            chosen = [pair for pair in every if pair.same == same and pair.corpus in corpora]
            rows = (row for row in talk("held_out") if row["kind"] == kind)
            kept = np.concatenate([answers(row, random.sample(chosen, each)) for row in rows])
            print(f"{corpora}, {kind}, {'same' if same else 'second'} voice: {kept.mean():.1%}")


if __name__ == "__main__":
    fit(Path(sys.argv[1])) if sys.argv[2:] == ["fit"] else report(Path(sys.argv[1]))
