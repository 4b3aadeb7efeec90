"""What stock faster-whisper makes of a recording. That is slow and does not change, so it is kept.

python -m bench.hearing.stock_transcripts DATA_DIR [--split tune] [SET ...]
"""

import hashlib
from functools import cache
from pathlib import Path

from bench.hearing.plain_pipeline import PlainPipeline
from bench.hearing.recordings import SETS
from bench.hearing.word_errors import error_rate
from lab.room import scene_arguments
from lyra_voice.core.sound import Samples, to_pcm

_KEPT = Path(__file__).parents[2] / "dist" / "bench" / "stock"

stock = cache(lambda: PlainPipeline(threads=1))


def stock_transcript(sound: Samples) -> str:
    path = _KEPT / hashlib.sha256(to_pcm(sound)).hexdigest()
    if not path.exists():
        _KEPT.mkdir(parents=True, exist_ok=True)
        path.write_text(stock().transcribe(sound), "utf-8")
    return path.read_text("utf-8")


if __name__ == "__main__":
    arguments = scene_arguments(__doc__, SETS)
    for name in arguments.scenes or SETS:
        truths, sounds = zip(*SETS[name](arguments.data, arguments.split), strict=True)
        errors = error_rate(truths, list(map(stock_transcript, sounds)))
        print(f"{name} ({len(sounds)}): {errors:.1%} word errors", flush=True)
