"""A folder of 20,000 tagged files: the daemon's start, reading the folder, and finding a name.

    python -m bench.media.library

Names are everyday words drawn at random, so many are alike. A misheard one has one letter changed.
"""

import os
import random
import statistics
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from lab.music import tones, write
from lab.session import Session
from lyra_voice.adapters.machine import megabytes, processor
from lyra_voice.locale.loading import load_locale
from lyra_voice.media.library import Library
from lyra_voice.runtime.media.catalogue import Catalogue

_TRACKS, _ALBUM, _ARTIST, _TAG = 20_000, 10, 40, 60
_LOCALE = load_locale("en")


def fill(folder: Path) -> None:
    rows = (_LOCALE.folder / "word_counts.tsv").read_text().splitlines()[1:]
    words = [word for word, _ in map(str.split, rows) if word.isalpha()]
    blanks = {key: key[1] * _TAG for key in ("title", "artist", "album")}
    blank = write(folder / ".blank.flac", tones(0.1, 8000, 440), 8000, **blanks).read_bytes()
    tags = {}
    for number in range(_TRACKS):
        data = blank
        for key, every in (("title", 1), ("album", _ALBUM), ("artist", _ARTIST)):
            if number % every == 0:
                tags[key] = " ".join(random.sample(words, random.randint(2, 4))).title()
            data = data.replace(blanks[key].encode(), tags[key].ljust(_TAG).encode())
        (album := folder / tags["artist"] / tags["album"]).mkdir(parents=True, exist_ok=True)
        (album / f"{number}.flac").write_bytes(data)


def start(options: Sequence[str]) -> float:
    began = time.monotonic()
    with Session(options=options):
        return time.monotonic() - began


def misheard(title: str) -> str:
    at = random.choice([n for n, letter in enumerate(title) if letter != " "])
    return title[:at] + random.choice("aeioubdlmnrst") + title[at + 1 :]


def main() -> None:
    random.seed(0)
    print(processor())
    with tempfile.TemporaryDirectory() as name:
        fill(folder := Path(name))
        began = time.process_time()
        *_, contents = Library(folder, folder / ".index").read(threading.Event())
        read, before = time.process_time(), megabytes(os.getpid())
        catalogue = Catalogue(contents, {}, _LOCALE, folder=name)
        print(
            f"tags read in {read - began:.1f} s, and indexed in {time.process_time() - read:.1f} s"
        )
        print(f"the index takes {megabytes(os.getpid()) - before:.0f} MB")
        times, right = [], 0
        for track in random.sample(contents.tracks, 200):
            began = time.process_time()
            found = catalogue.find([misheard(track.title)])
            times.append(1000 * (time.process_time() - began))
            right += bool(found and found.name == track.title)
        print(
            f"{right} of 200 misheard titles found: median {statistics.median(times):.0f} ms",
            end="",
        )
        print(f", most {max(times):.0f} ms", flush=True)
        pairs = [(start([]), start([f"--set=media.folder={name}"])) for _ in range(2)]
        print("start: {:.1f} s without it, {:.1f} s with it".format(*map(min, *pairs)))


if __name__ == "__main__":
    main()
