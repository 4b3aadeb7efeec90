"""The sentences that judgement is fitted and measured on."""

import csv
import re
import zlib
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from random import Random

ENGLISH = Path(__file__).parent / "sentences"
_INNERMOST = re.compile(r"\(([^][()]*)\)|\[([^][()]*)\]")


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def talk(part: str, folder: Path = ENGLISH) -> list[dict[str, str]]:
    """The rows of every `talk_PART*.tsv`."""
    return [row for file in sorted(folder.glob(f"talk_{part}*.tsv")) for row in rows(file)]


def is_held_out(key: str) -> bool:
    return zlib.crc32(key.encode()) % 2 == 0


def household(name: str, each: int, folder: Path = ENGLISH) -> list[str]:
    return sections(name, each, folder)[""]


def sections(
    name: str, each: int, folder: Path = ENGLISH, **rules: Sequence[str]
) -> dict[str, list[str]]:
    """Up to `each` sentences from every template, under the ": heading" that it follows."""
    found: dict[str, list[str]] = {}
    heading = ""
    for line in _lines(name, folder):
        if line.startswith(":"):
            heading = line.strip(": ")
        else:
            found.setdefault(heading, []).extend(drawn(line, each, folder, **rules))
    return found


def drawn(template: str, most: int, folder: Path = ENGLISH, **rules: Sequence[str]) -> list[str]:
    """(a|b) is either, [a] is optional, and <a> is one of `rules` or is in `fillers.txt`."""
    random, words = Random(template), fillers(folder)

    def choice(group: re.Match[str]) -> str:
        is_left_out = group[2] is not None and random.random() < 0.5
        return "" if is_left_out else random.choice(group[0][1:-1].split("|"))

    def filler(rule: re.Match[str]) -> str:
        return random.choice(rules[rule[1]]) if rule[1] in rules else draw(words[rule[1]])

    def draw(text: str) -> str:
        text, groups = f"({text})", 1
        while groups:
            text, groups = _INNERMOST.subn(choice, text)
        return " ".join(re.sub(r"<(\w+)>", filler, text).split())

    return list(dict.fromkeys(draw(template) for _ in range(2 * most)))[:most]


def _lines(name: str, folder: Path) -> list[str]:
    lines = (folder / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@cache
def fillers(folder: Path) -> dict[str, str]:
    return dict(line.split(" = ") for line in _lines("fillers", folder))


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
