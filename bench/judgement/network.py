"""Trains the network of `lyra_voice/language/classifiers/addressee.py`, by Adam."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lyra_voice.language.classifiers.addressee import PLACES, Tokens

_HIDDEN, _BATCH = 192, 48
_RATE, _DECAY, _DROPOUT = 2e-3, 0.05, 0.25
_DOUBT = 0.004  # that a label is right


class Example(NamedTuple):
    tokens: Tokens
    targets: Mapping[str, tuple[bool, float]]
    """The label and its weight, for each output that it says something about."""


def train(examples: Sequence[Example], epochs: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    names = sorted({name for example in examples for name in example.targets})
    targets = np.float32([[each.targets.get(name, (0, 0)) for name in names] for each in examples])
    shapes = (
        (examples[0].tokens.states.shape[1], _HIDDEN),
        (PLACES, _HIDDEN),
        (2 * _HIDDEN + 1, len(names)),
    )
    weights = [0.03 * random.standard_normal(shape, np.float32) for shape in shapes]
    weights[1] *= 10  # so that units begin by caring where a token is
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    batches = [batch for _ in range(epochs) for batch in _batches(examples, random)]
    for step, batch in enumerate(batches):
        states, places = map(np.stack, zip(*(examples[n].tokens for n in batch), strict=True))
        kept = random.random((len(batch), 1, states.shape[2]), np.float32) > _DROPOUT
        states = states * (kept / np.float32(1 - _DROPOUT))
        rate = _RATE * min(step / 200, 1 - step / len(batches))
        for n, slope in enumerate(_gradients(weights, states, places, targets[batch])):
            means[n] += 0.1 * (slope - means[n])
            squares[n] += 0.01 * (slope**2 - squares[n])
            weights[n] -= rate * (means[n] / (np.sqrt(squares[n]) + 1e-5) + _DECAY * weights[n])
    rows = {f"output.{name}": row for name, row in zip(names, weights[2].T, strict=True)}
    return {"hidden": weights[0], "places": weights[1], **rows}


def _batches(examples: Sequence[Example], random: np.random.Generator) -> list[list[int]]:
    """Each is of one length, so nothing is padded."""
    by_length = defaultdict(list)
    for n in random.permutation(len(examples)):
        by_length[len(examples[n].tokens.places)].append(n)
    batches = [
        alike[start : start + _BATCH]
        for alike in by_length.values()
        for start in range(0, len(alike), _BATCH)
    ]
    return [batches[n] for n in random.permutation(len(batches))]


def _gradients(
    weights: Sequence[np.ndarray], states: np.ndarray, places: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, ...]:
    (count, length), flat = places.shape, states.reshape(-1, states.shape[2])
    hidden = np.maximum((flat @ weights[0]).reshape(count, length, -1) + weights[1][places], 0)
    most = hidden.max(axis=1)
    pooled = np.hstack([most, hidden.mean(axis=1), np.ones((count, 1), np.float32)])
    labels = np.clip(targets[..., 0], _DOUBT, 1 - _DOUBT)
    errors = (0.5 + 0.5 * np.tanh(pooled @ weights[2] / 2) - labels) * targets[..., 1] / _BATCH
    by_most, by_mean = np.split((errors @ weights[2][:-1].T)[:, None], 2, axis=2)
    back = (hidden > 0) * ((hidden == most[:, None]) * by_most + by_mean / length)
    back = back.reshape(len(flat), -1)
    return (
        flat.T @ back,
        np.eye(PLACES, dtype=np.float32)[places.ravel()].T @ back,
        pooled.T @ errors,
    )
