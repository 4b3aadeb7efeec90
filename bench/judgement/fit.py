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
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from bench.judgement.examples import Examples, public
from bench.judgement.network import Example, train
from lyra_voice.adapters.embedder import embedder
from lyra_voice.language.classifiers.addressee import Surroundings, from_the_ends, terms
from lyra_voice.language.classifiers.embedding import BUCKETS, plain_words
from lyra_voice.locale.loading import load_locale
from lyra_voice.text.encoded import Encode, Encoded

_SHARE = 0.6  # of each model's log-odds: their errors overlap, so the sum would be too sure


def fit_wording(given: Examples, encode: Encode) -> dict[str, np.ndarray]:
    plain = ((" ".join(plain_words(text)), targets) for text, targets in given.wordings())
    distinct = {(text, str(targets)): targets for text, targets in plain if text}
    examples = [Example(from_the_ends(encode(text)), t) for (text, _), t in distinct.items()]
    found = [(terms(text.split()), targets) for (text, _), targets in distinct.items()]
    asks = [(each, *targets["directed"]) for each, targets in found if "directed" in targets]
    goes_on = [
        (each, "directed" not in targets, 1.0)
        for each, targets in found
        if "any" in targets and not targets.get("directed", (False,))[0]
    ]
    weights = train(examples, 8)
    weights["output.directed"] *= _SHARE
    return weights | {
        "terms": _SHARE * _weights_of_terms(asks),
        "following": _SHARE * _weights_of_terms(goes_on),
    }


def fit_naming(given: Examples, encode: Encode) -> dict[str, np.ndarray]:
    examples, known, stand_in = [], [], given.locale["judgement"]["stand_in"]
    for text, label, weight in given.namings():
        words = given.locale.split(text.replace("@", " Lyra "))
        start = [word.key for word in words].index("lyra")
        around = Surroundings.of(words, start, start + 1)
        examples.append(Example(around.tokens(stand_in, encode), {"called": (label, weight)}))
        known.append((around.terms(), label, weight))
    return train(examples, 12) | {"terms": _weights_of_terms(known)}


def _weights_of_terms(known: Sequence[tuple[list[int], bool, float]]) -> np.ndarray:
    found, labels, weights = zip(*known, strict=True)
    columns, starts = np.concatenate(found), np.cumsum([0, *map(len, found)])
    counts = csr_matrix((np.ones(len(columns)), columns, starts), (len(found), BUCKETS))
    model = LogisticRegression(C=1.5, fit_intercept=False, solver="liblinear")
    return model.fit(counts, labels, weights).coef_[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", type=load_locale)
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path, nargs="?")
    asked = parser.parse_args()
    locale, weights = asked.language, {}
    given = Examples(locale, asked.folder, *(public(asked.data / "train") if asked.data else ()))

    def encode(text: str) -> Encoded:
        whole = embedder(locale).encode(text)
        return whole._replace(tokens=whole.tokens.astype(np.float16))  # or they take gigabytes

    for part, fit in (("wording", fit_wording), ("naming", fit_naming)):
        weights |= {f"{part}.{name}": np.float16(each) for name, each in fit(given, encode).items()}
    np.savez_compressed(locale.weights("addressee"), **weights)


if __name__ == "__main__":
    main()
