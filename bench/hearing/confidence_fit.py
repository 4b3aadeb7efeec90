"""Fits a network's `calibration` on the tuning part of the recordings.

python -m bench.hearing.confidence_fit DATA_DIR [WHISPER_MODEL]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from bench.hearing.accuracy import Trials, rightness
from bench.hearing.languages import plain
from bench.hearing.recordings import LANGUAGES, SETS, Recording, in_language
from lyra_voice.hearing.engine import confidence, transcription


def recordings(data: Path, model: str) -> Iterator[tuple[str, Recording]]:
    """Whisper mostly hears other languages, so English must not outnumber them."""
    english = [each for load in SETS.values() for each in load(data, "tune")]
    yield from (("en", each) for each in english[:: 1 if model == "moonshine" else 3])
    for code in () if model == "moonshine" else LANGUAGES:
        yield from ((code, each) for _, each in in_language(data, "tune", code))


def main(data: Path, model: str = "moonshine") -> None:
    trials, searches, cases = Trials(data, "tune"), [], []
    transcription.confidence = lambda one, *rest: (
        searches.append(one) or confidence.confidence(one, *rest)
    )
    for code, (truth, sound) in recordings(data, model):
        settings = ("hearing.threads=1", f"hearing.model={model}", f"locale.language={code}")
        turns = trials.turns(sound, *settings)
        if len(turns) == 1 and searches[-1].hypotheses:
            texts = (text if code == "en" else plain(text, code) for text in (truth, *turns))
            cases.append((*confidence.evidence(searches[-1]), rightness(*texts)))
    evidence, right = np.array(cases)[:, :-1], np.array(cases)[:, -1]
    labels, weights = np.repeat([1, 0], len(right)), np.append(right, 1 - right)
    fitted = LogisticRegression(C=10, fit_intercept=False)
    print(fitted.fit(np.tile(evidence, (2, 1)), labels, weights).coef_.round(1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
