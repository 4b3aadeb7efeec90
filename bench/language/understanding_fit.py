"""Fits the intent classifier and the tagger, in a minute or two once CACHE_FILE is full.

    python -m bench.language.understanding_fit DATA_DIR [CACHE_FILE]

They learn from the model-written sentences of `understanding_sentences.py`, and from
DATA_DIR/train, which holds the training splits of:

- CLINC150 (Larson et al., CC BY 3.0): requests, with their intents;
- Topical-Chat (Gopalakrishnan et al., CDLA-Sharing-1.0): typed talk between people;
- MRDA (ICSI: Shriberg et al.): talk in meetings.
"""

import pickle
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse

from bench.language.understanding_sentences import LOCALE, samples
from lyra_voice.adapters.embedder import embedder
from lyra_voice.language.classifiers import intents, tagger
from lyra_voice.language.classifiers.embedding import plain_words
from lyra_voice.text.encoded import Encoded
from lyra_voice.text.words import keys_of, written

# A term weighs less than the vector, and is often hidden, so that unseen words do no harm.
TERM_WEIGHT, TERM_DROPOUT, HIDDEN_DROPOUT = 0.5, 0.3, 0.2
RATE, DECAY = 3e-3, 0.05


def encoded(sentences, file, locale=LOCALE):
    """Tokens are kept only for the sentences that have tags."""
    known = pickle.loads(file.read_bytes()) if file and file.exists() else {}
    texts, size = [" ".join(plain_words(written(s.words))) for s in sentences], len(known)
    for text, sentence in zip(texts, sentences, strict=True):
        if text not in known or (sentence.tags and known[text].tokens is None):
            vector, tokens, starts, _ = embedder(locale).encode(text)
            kept = tokens.astype(np.float16) if sentence.tags else None
            known[text] = Encoded(vector.astype(np.float16), kept, starts, None)
    if file and len(known) > size:
        file.write_bytes(pickle.dumps({text: known[text] for text in texts}))
    return [known[text] for text in texts]


def as_matrix(bags, worth, most):
    """Of the terms that are worth most, summed over the bags that they are in."""
    numbers = {}
    rows = [[numbers.setdefault(term, len(numbers)) for term in dict.fromkeys(b)] for b in bags]
    ends, columns = np.cumsum([0, *map(len, rows)]), np.concatenate(rows).astype(int)
    matrix = sparse.csr_matrix((np.ones(len(columns), np.float32), columns, ends))
    # Every word of a sentence has the terms of all the others, which tell it less than its own.
    discount = np.array([0.04 if term[0] in "<>" else 1 for term in numbers])
    best = np.argsort(-(worth @ matrix) * discount, kind="stable")[:most]
    return matrix[:, best], np.array(list(numbers))[best]


def fit(vectors, bags, labels, weights, *, hidden, epochs, batch):
    """AdamW, at a rate that falls to nothing."""
    noise = np.random.default_rng(0)
    shapes = (vectors.shape[1], hidden), (bags.shape[1], hidden), (hidden, labels.max() + 1)
    layers = [(noise.standard_normal(shape) * 0.03).astype(np.float32) for shape in shapes]
    layers += [np.zeros(size, np.float32) for size in shapes[2]]
    by_vector, by_term, output, bias, offset = layers
    moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]
    orders = (noise.permutation(len(labels)) for _ in range(epochs))
    steps = [rows for order in orders for rows in np.array_split(order, len(order) // batch)]
    for step, rows in enumerate(steps, 1):
        dense, bag = vectors[rows].astype(np.float32), bags[rows]
        bag.data *= (noise.random(bag.nnz) > TERM_DROPOUT) * (TERM_WEIGHT / (1 - TERM_DROPOUT))
        bag.eliminate_zeros()
        units = dense @ by_vector + bag @ by_term + bias
        alive = (units > 0) & (noise.random(units.shape, np.float32) > HIDDEN_DROPOUT)
        gate = alive * np.float32(1 / (1 - HIDDEN_DROPOUT))
        scores = (units * gate) @ output + offset
        error = np.exp(scores - scores.max(axis=1, keepdims=True))
        error /= error.sum(axis=1, keepdims=True)
        error[np.arange(len(rows)), labels[rows]] -= 1
        error *= weights[rows, None] / weights[rows].sum()
        back = error @ output.T * gate
        slopes = dense.T @ back, bag.T @ back, (units * gate).T @ error, back.sum(0), error.sum(0)
        rate = RATE * min(step / 50, 1 - step / len(steps))
        for layer, slope, (mean, square) in zip(layers, slopes, moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope + 1e-14 - square)
            layer -= rate * (mean / np.sqrt(square) + DECAY * layer)
    return layers


def save(locale, name, layers, terms, classes, vector_weight=1.0, temperature=1.0):
    by_vector, by_term, output, bias, offset = layers
    scale = np.abs(by_term).max(axis=0).clip(1e-9) / 31  # six bits are enough, and pack well
    np.savez_compressed(
        locale.weights(name),
        terms=np.frombuffer("\n".join(terms).encode(), np.uint8),
        classes=classes,
        known=sorted({meaning.split()[0] for meaning in (*locale["intents"], *classes)}),
        by_vector=(by_vector * vector_weight).astype(np.float16),
        by_term=np.round(by_term / scale).astype(np.int8),
        term_scale=scale * TERM_WEIGHT,
        bias=bias,
        output=output / temperature,
        offset=offset / temperature,
    )


def fit_intents(sentences, encodings, locale=LOCALE):
    whole = [(s, e) for s, e in zip(sentences, encodings, strict=True) if not s.is_joined]
    meanings = [sentence.meaning for sentence, _ in whole]
    classes, labels = np.unique(meanings, return_inverse=True)
    # Terms of requests come first: talk has many, and the embedding knows it well enough.
    worth = np.where(np.isin(meanings, (intents.TALK, intents.UNSUPPORTED)), 0.3, 1)
    bags = (() if s.is_borrowed else intents.terms(keys_of(s.words), locale) for s, _ in whole)
    bags, terms = as_matrix(bags, worth, 6000)
    # Part of the way to equal classes: talk would drown the small ones.
    weights = (np.bincount(labels)[labels] ** -0.3).astype(np.float32)
    vectors = np.array([each.vector for _, each in whole]) * 4
    layers = fit(vectors, bags, labels, weights, hidden=128, epochs=10, batch=256)
    save(locale, "intents", layers, terms, classes, vector_weight=4, temperature=1.1)
    print(f"Intents: {len(whole)} sentences, {len(classes)} classes")


def fit_tags(sentences, encodings, locale=LOCALE):
    tagged = [(s, e) for s, e in zip(sentences, encodings, strict=True) if s.tags]
    tags = np.array([tag for sentence, _ in tagged for tag in sentence.tags])
    known = tags != ""
    classes, labels = np.unique(tags[known], return_inverse=True)
    bags = (b for s, _ in tagged for b in tagger.terms(s.words, s.meaning.split()[0], locale))
    bags, terms = as_matrix(bags, known.astype(float), 7000)
    vectors = np.concatenate([tagger.vectors_of(s.words, each) for s, each in tagged])[known]
    weights = np.ones(len(labels), np.float32)
    layers = fit(vectors, bags[known], labels, weights, hidden=96, epochs=4, batch=768)
    save(locale, "tags", layers, terms, classes)
    print(f"Tags: {len(tagged)} sentences, {dict(Counter(tags[known].tolist()))}")


if __name__ == "__main__":
    drawn = list(samples(Path(sys.argv[1])))
    found = encoded(drawn, Path(sys.argv[2]) if len(sys.argv) > 2 else None)
    fit_intents(drawn, found)
    fit_tags(drawn, found)
