"""Fits the weights of `lyra_voice/language/classifiers/emergency.py`.

    python -m bench.language.emergency_fit DATA_DIR

The calls for help, and the sentences that only sound like one, are the model-written templates of
`bench/language/emergencies`. Ordinary sentences come from `bench/judgement/sentences` and from the
training splits of CLINC150 (Larson et al., CC BY 3.0), Topical-Chat (Gopalakrishnan et al.,
CDLA-Sharing-1.0) and the ICSI meetings (MRDA, Shriberg et al.).
"""

import re
import sys
from pathlib import Path
from random import Random

import numpy as np
from hassil import parse_sentence
from hassil.sample import sample_expression
from scipy.sparse import csr_matrix
from sklearn.cluster import MiniBatchKMeans
from sklearn.linear_model import LogisticRegression

from bench.judgement.data import household, rows
from lyra_voice.adapters.embedder import embedder
from lyra_voice.language.classifiers import emergency
from lyra_voice.language.classifiers.embedding import BUCKETS, plain_words, unit
from lyra_voice.locale.loading import load_locale
from lyra_voice.text.locale import Locale

SENTENCES = Path(__file__).parent / "emergencies"
# Both sides get the same people and the same cries, so that neither is evidence.
_PEOPLE = (
    "he,she,he,she,mum,mummy,mom,dad,daddy,grandma,granny,grandpa,the baby,my son,my daughter,"
    "my brother,my sister,my husband,my wife,my friend,my mother,my father,Ben,Lucy,Priya,Jack"
)
_BEFORE = ("oh no", "quick", "please", "I think", "oh god", "um", "I just came in and", "listen")
_AFTER = ("what do I do", "what should I do", "please", "right now", "I don't know what to do")
_TYPICAL_CALLS, _TYPICAL_OTHERS = 550, 1050
_SHARE = 0.5  # of each model's log-odds


def written(name: str, each: int) -> list[str]:
    sentences = []
    for line in (SENTENCES / f"{name}.txt").read_text(encoding="utf-8").splitlines()[1:]:
        random = Random(line)
        every = sorted(set(sample_expression(parse_sentence(line).expression)))
        random.shuffle(every)
        for text in (every * each)[:each]:
            text = text.replace("WHO", random.choice(_PEOPLE.split(",")))
            text = text.replace("THEY", random.choice(("he", "she")))
            if random.random() < 0.5:
                text = re.sub(r" (is|has) ", "'s ", text, count=1)
            before = random.choice(_BEFORE) if random.random() < 0.15 else ""
            after = random.choice(_AFTER) if random.random() < 0.1 else ""
            sentences.append(f"{before} {text} {after}")
    return sentences


def examples(train: Path) -> dict[str, bool]:
    others = written("others", each=70) + household("requests", 6) + household("remarks", 8)
    for name, step in (("clinc150", 4), ("topical_chat", 4), ("mrda", 8)):
        others += [row["text"] for row in rows(train / f"{name}.tsv")[::step]]
    sides = ((others, False), (written("calls", each=50), True))
    plain = ((" ".join(plain_words(text)), label) for texts, label in sides for text in texts)
    return {text: label for text, label in plain if text}


def typical(vectors: np.ndarray, count: int) -> np.ndarray:
    """As bytes, to keep the file small."""
    clusters = MiniBatchKMeans(count, init="random", n_init=1, max_iter=10, random_state=0)
    centres = clusters.fit(vectors).cluster_centers_
    return np.int8(np.round(127 * centres / np.abs(centres).max(axis=1, keepdims=True)))


def fit(
    sentences: list[str], vectors: np.ndarray, labels: np.ndarray, locale: Locale
) -> dict[str, np.ndarray]:
    sides = (typical(vectors[labels], _TYPICAL_CALLS), typical(vectors[~labels], _TYPICAL_OTHERS))
    centres = np.vstack(sides)
    likeness = emergency.likeness(vectors, unit(np.float32(centres)))
    meaning = LogisticRegression(C=30, max_iter=300).fit(likeness, labels)
    found = [emergency.terms(sentence, locale) for sentence in sentences]
    columns, starts = np.concatenate(found).astype(int), np.cumsum([0, *map(len, found)])
    counts = csr_matrix((np.ones(len(columns)), columns, starts), (len(found), BUCKETS))
    has_words = np.diff(starts) > 0
    words = LogisticRegression(C=3, max_iter=300).fit(counts[has_words], labels[has_words])
    return {
        "typical": centres,
        "by_typical": np.float16(_SHARE * meaning.coef_[0]),
        "by_term": np.float16(_SHARE * words.coef_[0]),
        "bias": np.float16(_SHARE * (meaning.intercept_[0] + words.intercept_[0])),
    }


def main(data: Path) -> None:
    labelled = examples(data / "train")
    sentences, labels = list(labelled), np.array(list(labelled.values()))
    weights = fit(
        sentences, embedder(load_locale("en")).embed(sentences), labels, load_locale("en")
    )
    np.savez_compressed(load_locale("en").weights("emergency"), **weights)
    print(f"Fitted on {len(sentences)} sentences, {labels.sum()} of them calls for help.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
