"""Fits the weights of `lyra_voice/language/classifiers/addressee.py`.

    python -m bench.judgement.fit DATA_DIR

Requests come from the training split of CLINC150 (Larson et al., CC BY 3.0). Talk between people
comes from those of Topical-Chat (Gopalakrishnan et al., CDLA-Sharing-1.0) and the ICSI meetings
(MRDA, Shriberg et al.). None has talk in a home, so the model-written sentences in
`bench/judgement/sentences` join both sides.
"""

import re
import sys
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from bench.judgement.data import household, rows
from lyra_voice.adapters.embedder import embedder
from lyra_voice.language.classifiers import addressee
from lyra_voice.language.classifiers.embedding import BUCKETS, plain_words
from lyra_voice.locale.loading import load_locale

# Only the conversation can tell whom these are for.
_SAID_TO_ANYONE = {"yes", "no", "maybe", "thank_you", "greeting", "goodbye"}
_SHARE = 0.6  # of each model's log-odds: their errors overlap, so the sum would be too sure


def examples(train: Path) -> tuple[list[list[str]], np.ndarray]:
    clinc = rows(train / "clinc150.tsv")
    asked = [row["text"] for row in clinc if row["intent"] not in _SAID_TO_ANYONE]
    chat = [row["text"] for row in rows(train / "topical_chat.tsv")]
    # A pause ends a turn, so a long message would be heard a sentence at a time.
    talk = chat + [part for text in chat[::3] for part in re.split(r"(?<=[.?!]) +", text)]
    talk += [row["text"] for row in rows(train / "mrda.tsv")]
    asked += household("requests", each=60)
    talk += household("remarks", each=50)
    labelled = {
        (tuple(plain_words(text)), label)
        for label, texts in enumerate((talk, asked))
        for text in texts
    }
    ordered = sorted(pair for pair in labelled if pair[0])
    return [list(words) for words, _ in ordered], np.array([label for _, label in ordered])


def fit(sentences: list[list[str]], vectors: np.ndarray, labels: np.ndarray) -> dict:
    found = [addressee.features(words) for words in sentences]
    columns, starts = np.concatenate(found), np.cumsum([0, *map(len, found)])
    counts = csr_matrix((np.ones(len(columns)), columns, starts), (len(found), BUCKETS))
    words = LogisticRegression(C=2, max_iter=500).fit(counts, labels)
    network = MLPClassifier((96,), alpha=0.01, early_stopping=True, random_state=0)
    network.fit(vectors, labels)
    return {
        "hidden": network.coefs_[0],
        "offsets": network.intercepts_[0],
        "output": _SHARE * network.coefs_[1][:, 0],
        "words": _SHARE * words.coef_[0],
        "bias": _SHARE * (network.intercepts_[1][0] + words.intercept_[0]),
    }


def main(data: Path) -> None:
    sentences, labels = examples(data / "train")
    vectors = np.concatenate(
        [embedder(load_locale("en")).embed([" ".join(words)]) for words in sentences]
    )
    weights = {name: np.float16(value) for name, value in fit(sentences, vectors, labels).items()}
    np.savez_compressed(load_locale("en").weights("addressee"), **weights)
    print(f"Fitted on {labels.sum()} requests and {(1 - labels).sum()} remarks.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
