"""Fits the intent classifier: python -m bench.language.understanding_fit DATA_DIR [CACHE_FILE]

It learns from sentences drawn from the grammar, from the model-written ones in
understanding_examples.toml, and from DATA_DIR/train, which holds the training splits of:

- CLINC150 (Larson et al., CC BY 3.0): requests, with their intents;
- Topical-Chat (Gopalakrishnan et al., CDLA-Sharing-1.0): typed talk between people;
- MRDA (ICSI: Shriberg et al.): talk in meetings.
"""

import random
import re
import shelve
import sys
import tempfile
import tomllib
from collections import Counter
from functools import cache
from pathlib import Path

import hassil
import numpy as np
from scipy import sparse
from sklearn.neural_network import MLPClassifier

from bench.language.understanding import read_rows
from lyra_voice.adapters.embedder import embedder
from lyra_voice.language.classifiers.embedding import plain_words
from lyra_voice.language.classifiers.intents import TALK, UNSUPPORTED, terms
from lyra_voice.locale.loading import load_locale
from lyra_voice.text.words import keys_of

LOCALE = load_locale("en")
EXAMPLES = tomllib.loads(Path(__file__).with_name("understanding_examples.toml").read_text())
RULES = LOCALE["rules"] | LOCALE["example_rules"] | EXAMPLES["rules"]
TERMS, HIDDEN, EPOCHS = 4000, 128, 14
# A term weighs less than the embedding, and is often hidden, so that unseen words do no harm.
TERM_WEIGHT, TERM_DROPOUT, EMBEDDING_WEIGHT = 0.5, 0.3, 4.0
BALANCE, TEMPERATURE = 0.5, 1.25
chance = random.Random(0)


def draw(template, intent=""):
    def words(part):
        match part:
            case hassil.TextChunk():
                return part.text
            case hassil.RuleReference():
                return draw(RULES[part.rule_name], intent)
            case hassil.ListReference():
                fillers = LOCALE["fillers"]
                skill = intent.split(".")[0]
                return draw(fillers.get(f"{skill} {part.list_name}", fillers[part.list_name]))
            case hassil.Alternative():
                return words(chance.choice(part.items))
        return "".join(map(words, part.items))

    return " ".join(words(parsed(template)).split())


@cache
def parsed(template):
    return hassil.parse_sentence(template).expression


def drawn(table, most):
    for meaning, templates in table.items():
        for template in templates:
            # Wordings differ more than draws from one of them do, so each counts at least thrice.
            sentences = sorted({draw(template, meaning) for _ in range(most)})
            for n in range(max(len(sentences), 3)):
                polite = chance.random() < 0.3 and meaning != TALK
                sentence = sentences[n % len(sentences)]
                if polite:
                    sentence = draw(chance.choice(EXAMPLES["politeness"])).replace("_", sentence)
                yield sentence, meaning


def from_clinc(rows):
    for row in rows:
        choices = EXAMPLES["clinc"].get(row["intent"], UNSUPPORTED)
        if isinstance(choices, dict):
            choices = next((m for m, cue in choices.items() if re.search(cue, row["text"])), "")
        if choices:
            yield row["text"], choices


def examples(data):
    learnt = {
        meaning: templates
        for meaning, templates in LOCALE["intents"].items()
        if meaning.split()[0] not in EXAMPLES["only_by_grammar"]
        and not any(value in meaning for value in EXAMPLES["exact_values"])
    }
    yield from drawn(learnt, 14)
    yield from drawn(LOCALE["examples"] | EXAMPLES["sentences"], 20)
    yield from from_clinc(read_rows(data / "train" / "clinc150.tsv"))
    for name in ("topical_chat", "mrda"):
        rows = read_rows(data / "train" / f"{name}.tsv")
        # "Yeah" and "thanks" are what they are, whoever hears them.
        yield from ((row["text"], TALK) for row in rows if len(row["text"].split()) > 3)


def embedded(texts, store):
    with shelve.open(store) as vectors:
        plain = [" ".join(plain_words(text)) for text in texts]
        for text in set(plain) - set(vectors):
            vectors[text] = embedder(load_locale("en")).embed([text])[0]
        return np.array([vectors[text] for text in plain])


def fit(vectors, bags, meanings):
    network = MLPClassifier((HIDDEN,), alpha=0.01, batch_size=256, random_state=0)
    noise, dense = np.random.default_rng(0), sparse.csr_matrix(vectors * EMBEDDING_WEIGHT)
    sizes = Counter(meanings)
    classes = sorted(sizes)
    # Half-way to equal classes: talk would drown the small ones.
    weights = np.array([sizes[meaning] ** -BALANCE for meaning in meanings], np.float32)
    history = []
    for _ in range(EPOCHS):
        kept = bags.copy()
        kept.data *= (noise.random(kept.nnz) > TERM_DROPOUT) * TERM_WEIGHT / (1 - TERM_DROPOUT)
        network.partial_fit(
            sparse.hstack([dense, kept], "csr"), meanings, weights / weights.mean(), classes
        )
        history.append([each.copy() for each in (*network.coefs_, *network.intercepts_)])
    # The mean of the later epochs is steadier than the last.
    means = [np.mean(each, axis=0) for each in zip(*history[EPOCHS // 2 :], strict=True)]
    network.coefs_, network.intercepts_ = means[:2], means[2:]
    return network


def main(data, store):
    texts, meanings = zip(*examples(data), strict=True)
    found = [set(terms(keys_of(LOCALE.fluent(LOCALE.split(text))), LOCALE)) for text in texts]
    # Terms of requests come first: talk has many, and the embedding knows it well enough.
    counts = Counter()
    for each, meaning in zip(found, meanings, strict=True):
        counts.update(dict.fromkeys(sorted(each), 0.3 if meaning in (TALK, UNSUPPORTED) else 1))
    vocabulary = {term: n for n, (term, _) in enumerate(counts.most_common(TERMS))}
    cells = [(n, vocabulary[t]) for n, each in enumerate(found) for t in each if t in vocabulary]
    bags = sparse.csr_matrix(
        (np.ones(len(cells), np.float32), np.transpose(cells)), (len(texts), TERMS)
    )
    network = fit(embedded(texts, store), bags, meanings)
    first, output = network.coefs_
    by_term = first[-TERMS:] * TERM_WEIGHT
    scale = np.abs(by_term).max(axis=0).clip(1e-9) / 127
    np.savez_compressed(
        LOCALE.weights("intents"),
        terms=np.frombuffer("\n".join(vocabulary).encode(), np.uint8),
        meanings=network.classes_.astype(str),
        embedding=first[:-TERMS] * EMBEDDING_WEIGHT,
        by_term=np.round(by_term / scale).astype(np.int8),
        term_scale=scale,
        hidden_bias=network.intercepts_[0],
        output=output / TEMPERATURE,
        output_bias=network.intercepts_[1] / TEMPERATURE,
    )
    print(f"{len(texts)} sentences, {len(network.classes_)} classes, loss {network.loss_:.3f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else f"{folder}/vectors")
