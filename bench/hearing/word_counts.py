"""Counts the words of everyday talk, against which recognition weighs a request's.

python -m bench.hearing.word_counts DATA_DIR CODE > lyra_voice/locale/CODE/word_counts.tsv
"""

import csv
import re
import sys
from collections import Counter
from pathlib import Path

import wordfreq

_KEPT = 3000
_WORDS = 300_000  # about as many as English's are counted in


def from_talk(data: Path) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    for name in ("topical_chat", "mrda"):
        with (data / "train" / f"{name}.tsv").open(newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                counts.update(re.findall(r"\w+(?:'\w+)?", row["text"].lower()))
    return counts.most_common(_KEPT)


def from_wordfreq(code: str) -> list[tuple[str, int]]:
    words = wordfreq.top_n_list(code, _KEPT)
    return [(w, round(_WORDS * wordfreq.word_frequency(w, code))) for w in words if w.isalpha()]


def main(data: Path, code: str) -> None:
    if code == "en":
        counts, credit = from_talk(data), "Topical-Chat (CDLA-Sharing-1.0) and ICSI's MRDA"
    else:
        counts, credit = from_wordfreq(code), "Robyn Speer's wordfreq (CC BY-SA 4.0)"
    print(f"# From {credit}, by bench.hearing.word_counts.")
    for word, count in counts:
        print(word, count, sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
