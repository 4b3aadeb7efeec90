"""The sets on which hearing is measured. Tuning and reporting share no speaker, room or sentence,
but for the commands, whose speakers are not known."""

import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lab.room import Split, index, measured_responses, read, split_of, spoken_words
from lab.session import active_rms
from lyra_voice.core.sound import RATE, Samples

_FAR_LEVEL = 0.02
_NOISE_DB = -15
_SHORT_READING = 9 * RATE


class Recording(NamedTuple):
    text: str
    sound: Samples


def _rows(data: Path, folder: str, split: Split, by: str) -> list[tuple[dict[str, str], Samples]]:
    rows = [row for row in index(data / folder) if split_of(row[by]) == split]
    return [(row, read(data / folder / row["file"])) for row in rows]


def commands(data: Path, split: Split) -> list[Recording]:
    rows = _rows(data, "commands", split, by="file")
    return [Recording(r["text"], sound) for r, sound in rows if r["kind"] in ("human", "synthetic")]


def across_a_room(near: Iterable[Recording], data: Path, split: Split) -> list[Recording]:
    """Through measured rooms, with a household noise 15 dB down."""
    rooms = itertools.cycle(measured_responses(data, split).values())
    noises = itertools.cycle(sound for _, sound in _rows(data, "noise", split, by="file"))
    far = []
    for (text, sound), room, noise in zip(near, rooms, noises, strict=False):
        size = len(sound) + RATE // 2
        spectrum = np.fft.rfft(sound, 2 * size) * np.fft.rfft(room, 2 * size)
        heard = np.fft.irfft(spectrum)[:size]
        noise = np.resize(noise, size) * 10 ** (_NOISE_DB / 20) / active_rms(noise)
        far.append(Recording(text, np.float32(_FAR_LEVEL * (heard / active_rms(heard) + noise))))
    return far


def far(data: Path, split: Split) -> list[Recording]:
    return across_a_room(commands(data, split), data, split)


def readings(data: Path, split: Split) -> list[Recording]:
    rows = _rows(data, "speech", split, by="speaker")
    return [Recording(r["text"], s) for r, s in rows if r["text"] and len(s) < _SHORT_READING]


def accents(data: Path, split: Split) -> list[Recording]:
    rows = _rows(data, "accents", split, by="speaker")
    return [Recording(r["text"], sound) for r, sound in rows[::2]]


def words(data: Path, split: Split) -> list[Recording]:
    return [Recording(*word) for word in spoken_words(data, split)[::4]]


def in_language(data: Path, split: Split, code: str) -> list[tuple[bool, Recording]]:
    """Every other one, with whether it is a command. Their speakers are mostly not known."""
    rows = [row for row in index(data / "languages") if row["language"] == code]
    return [
        (
            "_read_" not in row["file"],
            Recording(row["text"], read(data / "languages" / row["file"])),
        )
        for row in rows[split == "report" :: 2]
    ]


LANGUAGES = ("fr", "de")
SETS: dict[str, Callable[[Path, Split], list[Recording]]] = {
    each.__name__: each for each in (commands, far, readings, accents, words)
}
