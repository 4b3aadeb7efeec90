"""Counts the words of everyday talk, against which recognition weighs a request's.

python -m bench.hearing.word_counts DATA_DIR > lyra_voice/locale/en/word_counts.tsv
"""

import csv
import re
import sys
from collections import Counter
from pathlib import Path

_KEPT = 3000


def main(data: Path) -> None:
    counts: Counter[str] = Counter()
    for name in ("topical_chat", "mrda"):
        with (data / "train" / f"{name}.tsv").open(newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                counts.update(re.findall(r"\w+(?:'\w+)?", row["text"].lower()))
    print("# From Topical-Chat (CDLA-Sharing-1.0) and ICSI's MRDA, by bench.hearing.word_counts.")
    for word, count in counts.most_common(_KEPT):
        print(word, count, sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
