"""The sentences that judgement is fitted and measured on."""

import csv
import zlib
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from random import Random

from hassil import parse_sentence
from hassil.sample import sample_expression

_HOUSEHOLD = Path(__file__).parent / "sentences"


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def talk(half: str) -> list[dict[str, str]]:
    """The hard set's half that is called `fit`, or the one called `held_out`."""
    return rows(_HOUSEHOLD / f"talk_{half}.tsv")


def is_held_out(key: str) -> bool:
    return zlib.crc32(key.encode()) % 2 == 0


def household(name: str, each: int) -> list[str]:
    """Up to `each` sentences from every template."""
    random, sentences = Random(0), []
    for line in (_HOUSEHOLD / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            every = sample_expression(parse_sentence(line).expression)
            distinct = sorted({" ".join(sentence.split()) for sentence in every})
            sentences += random.sample(distinct, min(each, len(distinct)))
    return sentences


def requests(data: Path, *, held_out: bool) -> dict[str, list[str]]:
    """Half of each set may be looked at while tuning. The other half is only reported on."""
    return {
        name: [
            row["text"]
            for row in rows(data / "text" / f"{name}.tsv")
            if is_held_out(row["text"]) == held_out
        ]
        for name in ("clinc150", "slurp", "home_assistant")
    }


def conversations(data: Path, *, held_out: bool) -> dict[str, list[Sequence[str]]]:
    """Split by conversation. A meeting counts as one for every 100 sentences."""
    chats = groupby(rows(data / "text" / "topical_chat.tsv"), lambda row: row["conversation"])
    meeting = [row["text"] for row in rows(data / "text" / "mrda.tsv")]
    stretches = [meeting[start : start + 100] for start in range(0, len(meeting), 100)]
    return {
        "topical_chat": [
            [row["text"] for row in chat] for key, chat in chats if is_held_out(key) == held_out
        ],
        "mrda": stretches[held_out::2],
    }
