"""Fits the weights of `hearing/confidence.py` on the tuning half, and scores today's weights.

    python -m bench.hearing.confidence_fit DATA_DIR [--split tune]

A transcript counts as right in proportion: wholly with no error, and not at all from 40% on.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression

from bench.hearing.accuracy import Trials
from bench.hearing.recordings import SETS
from bench.hearing.word_errors import error_rate
from lab.room import scene_arguments
from lyra_voice.hearing import confidence, moonshine


def main() -> None:
    arguments = scene_arguments(__doc__, SETS)
    trials, searches, cases = Trials(arguments.data, arguments.split), [], []
    moonshine.confidence = lambda found: searches.append(found) or confidence.confidence(found)
    for name in arguments.scenes or SETS:
        truths, texts = [], []
        for truth, sound in SETS[name](arguments.data, arguments.split):
            turns = trials.turns(sound, "hearing.threads=1")
            truths.append(truth)
            texts.append(" ".join(turns))
            if len(turns) == 1 and searches[-1].hypotheses:
                right = max(1 - 2.5 * error_rate([truth], turns), 0)
                cases.append((*confidence.evidence(searches[-1]), right))
        print(f"{name}: {error_rate(truths, texts):.1%} word errors", flush=True)
    evidence, right = np.array(cases)[:, :-1], np.array(cases)[:, -1]
    chance = 1 / (1 + np.exp(-evidence @ confidence.WEIGHTS))
    print(f"Brier score {np.mean((chance - right) ** 2):.3f}; a constant's {right.var():.3f}")
    if arguments.split == "tune":
        labels, weights = np.repeat([1, 0], len(right)), np.append(right, 1 - right)
        model = LogisticRegression(C=10, fit_intercept=False)
        print(model.fit(np.tile(evidence, (2, 1)), labels, weights).coef_.round(1))


if __name__ == "__main__":
    main()
