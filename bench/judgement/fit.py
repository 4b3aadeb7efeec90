"""Fits a language's weights for `lyra_voice/language/classifiers/addressee.py`.

    python -m bench.judgement.fit en bench/judgement/sentences DATA_DIR
    python -m bench.judgement.fit LANGUAGE FOLDER

The folder holds model-written templates: requests.txt, asks.txt, remarks.txt, follow_ups.txt,
names.txt and fillers.txt. It may hold whole sentences too, in talk_fit*.tsv.

English also has requests from the training split of CLINC150 (Larson et al., CC BY 3.0), and talk
between people from those of Topical-Chat (Gopalakrishnan et al., CDLA-Sharing-1.0) and the ICSI
meetings (MRDA, Shriberg et al.). None has talk in a home, a follow-up or an assistant's name.
"""

import argparse
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from bench.judgement.examples import Examples, Targets, public
from bench.judgement.network import Example, Weights, train
from lyra_voice.adapters.embedder import embedder
from lyra_voice.language.classifiers.addressee import Surroundings, from_the_ends, terms
from lyra_voice.language.classifiers.embedding import BUCKETS, plain_words
from lyra_voice.locale.loading import load_locale
from lyra_voice.text.encoded import Encode, Encoded
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import written

# How much each model's log-odds count, by cross-validation across the English talk's writers.
_DIRECTED, _DIRECTED_TERMS, _RESERVE = 0.92, 0.46, 0.4
_FITS_THE_SKILL, _GOES_ON, _GOES_ON_TERMS, _READINESS = 0.85, 0.1, 0.25, 0.8
_NAMING_TERMS = 0.4
_MARK = "thename"
_STEP = 2**-8  # weights are rounded to this, so that they compress


def fit_wording(given: Examples, encode: Encode) -> Weights:
    examples, found = [], []
    for text, targets, share in given.wordings():
        # As the understander gives it: without "um", or a word said twice.
        if words := plain_words(written(given.locale.fluent(given.locale.split(text)))):
            examples.append(Example(from_the_ends(encode(" ".join(words))), targets, share))
            found.append((terms(words), targets))
    weights, rows = train(examples)
    goes_on = _GOES_ON * rows.pop("goes_on")
    goes_on[-1] += _READINESS
    own = {"directed": _DIRECTED * rows.pop("directed"), "to_another": rows.pop("to_another")}
    own["directed"][-1] -= _RESERVE
    rows = own | {skill: _FITS_THE_SKILL * row + goes_on for skill, row in rows.items()}
    return weights | {
        **{f"output.{name}": row for name, row in rows.items()},
        "terms": _DIRECTED_TERMS * _weights_of_terms(found, "directed"),
        "following": _GOES_ON_TERMS * _weights_of_terms(found, "goes_on"),
    }


def fit_naming(given: Examples, encode: Encode) -> Weights:
    examples, found, stand_in = [], [], given.locale["judgement"]["stand_in"]
    for text, targets, share in given.namings():
        words = given.locale.split(text.replace("@", f" {_MARK} ", 1).replace("@", " Lyra "))
        start = [word.key for word in words].index(_MARK)
        around = Surroundings.of(words, start, start + 1)
        examples.append(Example(around.tokens(stand_in, encode), targets, share))
        found.append((around.terms(), targets))
    weights, rows = train(examples)
    by_terms = _NAMING_TERMS * _weights_of_terms(found, "called")
    return weights | {"output.called": rows["called"], "terms": by_terms}


def _weights_of_terms(every: Sequence[tuple[list[int], Targets]], output: str) -> np.ndarray:
    known = ((found, *targets[output]) for found, targets in every if output in targets)
    found, labels, weights = zip(*known, strict=True)
    columns, starts = np.concatenate(found), np.cumsum([0, *map(len, found)])
    counts = csr_matrix((np.ones(len(columns)), columns, starts), (len(found), BUCKETS))
    model = LogisticRegression(C=1.5, fit_intercept=False, solver="liblinear")
    return model.fit(counts, labels, weights).coef_[0]


def fit(given: Examples, encode: Encode) -> None:
    weights = {
        f"{part}.{name}": np.float16(np.round(each / _STEP) * _STEP + 0.0)
        for part, fitted in (("wording", fit_wording), ("naming", fit_naming))
        for name, each in fitted(given, encode).items()
    }
    np.savez_compressed(given.locale.weights("addressee"), **weights)


def remembering(locale: Locale) -> Encode:
    @cache
    def encode(text: str) -> Encoded:  # only what is read, or they take gigabytes
        whole = embedder(locale).encode(text)
        return whole._replace(tokens=None, syntax=whole.syntax.astype(np.float16))

    return encode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", type=load_locale)
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path, nargs="?")
    asked = parser.parse_args()
    locale = asked.language
    given = Examples(locale, asked.folder, *(public(asked.data / "train") if asked.data else ()))
    fit(given, remembering(locale))


if __name__ == "__main__":
    main()
