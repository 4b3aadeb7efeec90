"""Fits the weights of `hearing/engine/confidence.py` on the tuning part of the recordings.

python -m bench.hearing.confidence_fit DATA_DIR
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from bench.hearing.accuracy import Trials, rightness
from bench.hearing.recordings import SETS
from lyra_voice.hearing.engine import confidence, transcription


def main(data: Path) -> None:
    trials, searches, cases = Trials(data, "tune"), [], []
    transcription.confidence = lambda one, told: (
        searches.append(one) or confidence.confidence(one, told)
    )
    for load in SETS.values():
        for truth, sound in load(data, "tune"):
            turns = trials.turns(sound, "hearing.threads=1")
            if len(turns) == 1 and searches[-1].hypotheses:
                cases.append((*confidence.evidence(searches[-1]), rightness(truth, turns[0])))
    evidence, right = np.array(cases)[:, :-1], np.array(cases)[:, -1]
    labels, weights = np.repeat([1, 0], len(right)), np.append(right, 1 - right)
    model = LogisticRegression(C=10, fit_intercept=False)
    print(model.fit(np.tile(evidence, (2, 1)), labels, weights).coef_.round(1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
