"""Word errors and the response gap in French and German, beside stock faster-whisper.

    python -m bench.hearing.languages DATA_DIR [--gap] [--split tune]

The gap needs an idle machine. Both sides then speak with the English Piper voice, so that the
figure does not depend on which voices can be downloaded. It takes as long as one of theirs.
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

import jiwer
import numpy as np
from unicode_rbnf import RbnfEngine

from bench.hearing import latency
from bench.hearing.plain_pipeline import PlainPipeline
from bench.hearing.recordings import LANGUAGES, in_language
from lab.session import framed
from lyra_voice import Config, load_config
from lyra_voice.adapters.models import ensure_voice
from lyra_voice.core.sound import RATE, Samples
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.tools.transcribe import Transcriber

_HISS = 10 ** (-70 / 20)


def plain(text: str, language: str) -> str:
    """Blind to case, accents, punctuation, and whether a number is in figures."""
    locale, numbers = load_locale(language), RbnfEngine.for_language(language)
    text = text.replace("%", locale.vocabulary("numbers")["percentage"].format(number=""))
    text = re.sub(r"\d{1,6}", lambda n: f" {numbers.format_number(int(n[0])).text} ", text)
    return " ".join(re.findall(r"\w+", locale.spelling.folded(text))).replace("rcent", "r cent")


def word_errors(language: str, recordings: Sequence[tuple[str, Samples]]) -> None:
    settings = [f"locale.language={language}", "hearing.threads=1", "hearing.profile=laptop"]
    lyra, stock = Transcriber(load_config(None, settings)), PlainPipeline(1, language)
    noise = np.random.default_rng(3)

    def by_lyra(sound: Samples) -> str:
        sound = np.pad(sound, (RATE // 2, 2 * RATE))
        sound += _HISS * noise.standard_normal(len(sound), np.float32)
        return " ".join(words.text for words in lyra.turns(framed(sound)))

    truths = [plain(text, language) for text, _ in recordings]
    for name, hear in (("Lyra", by_lyra), ("stock", stock.transcribe)):
        rate = jiwer.wer(truths, [plain(hear(sound), language) for _, sound in recordings])
        print(f"{language}, {len(truths)} recordings, {name}: {rate:.1%} word errors", flush=True)


def gap(language: str, commands: Sequence[tuple[str, Samples]]) -> None:
    voice = ensure_voice(Config().speaking.voice)
    requests = [latency.trimmed(text, sound, language) for text, sound in commands]
    turns = latency.lyra(
        requests, f"--set=locale.language={language}", f"--set=speaking.voice={voice}"
    )
    for request, turn in zip(requests, turns, strict=True):
        stages = [round(1000 * turn.stages[stage]) for stage in latency.STAGES] if turn else ""
        print(f"  {request.text}: {turn and turn.reply} {stages}")
    answered = [(request, turn) for request, turn in zip(requests, turns, strict=True) if turn]
    plain_pipeline = PlainPipeline(language=language)
    stock = [latency.stock(plain_pipeline, asked, turn.reply).stages for asked, turn in answered]
    print(f"{language}: {len(answered)} of {len(requests)} commands answered")
    latency.summarise("stock", stock, None)
    median = float(np.median([sum(stages.values()) for stages in stock]))
    latency.summarise("Lyra", [turn.stages for _, turn in answered], median)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--gap", action="store_true")
    parser.add_argument("--split", choices=("tune", "report"), default="report")
    asked = parser.parse_args()
    for language in LANGUAGES:
        own = in_language(asked.data, asked.split, language)
        if asked.gap:
            gap(language, [recording for is_command, recording in own if is_command])
        else:
            word_errors(language, [recording for _, recording in own])


if __name__ == "__main__":
    main()
