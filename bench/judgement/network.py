"""Trains the network of `lyra_voice/language/classifiers/addressee.py`, by Adam.

It first reads every example, and then dwells on the few that are most like real talk.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lyra_voice.language.classifiers.addressee import PLACES, Tokens, layers

_WIDTH, _BATCH = 192, 48
_EPOCHS_OF_ALL, _EPOCHS_OF_SOME = 3, 6
_DECAY, _DROPPED_INPUTS, _DROPPED_UNITS = 0.05, 0.25, 0.2
_DOUBT = 0.004  # that a label is right
Weights = dict[str, np.ndarray]


class Example(NamedTuple):
    tokens: Tokens
    targets: Mapping[str, tuple[bool, float]]
    """The label and its weight, for each output that it says something about."""
    share: float
    """Of the later epochs, that it is in."""


def train(examples: Sequence[Example]) -> tuple[Weights, Weights]:
    """The layers, and a row for each output."""
    random = np.random.default_rng(0)
    names = sorted({name for example in examples for name in example.targets})
    targets = np.float32([[each.targets.get(name, (0, 0)) for name in names] for each in examples])
    shapes = {
        "hidden": (examples[0].tokens.states.shape[1], _WIDTH),
        "places": (PLACES, _WIDTH),
        "near": (3 * _WIDTH, _WIDTH),
        "whole": (_WIDTH, _WIDTH),
        "output": (2 * _WIDTH + 1, len(names)),
    }
    weights = {name: 0.03 * random.standard_normal(s, np.float32) for name, s in shapes.items()}
    weights["places"] *= 10  # so that units begin by caring where a token is
    shares = np.array([example.share for example in examples])
    for epochs, share, peak in ((_EPOCHS_OF_ALL, 1, 2e-3), (_EPOCHS_OF_SOME, shares, 1.5e-3)):
        drawn = (np.flatnonzero(random.random(len(examples)) < share) for _ in range(epochs))
        batches = [batch for epoch in drawn for batch in _batches(examples, epoch, random)]
        means, squares = (dict.fromkeys(weights, 0.0) for _ in range(2))
        for step, batch in enumerate(batches):
            tokens = Tokens(*map(np.stack, zip(*(examples[n].tokens for n in batch), strict=True)))
            rate = peak * min(step / 50, 1 - step / len(batches))
            for name, slope in _gradients(weights, tokens, targets[batch], random).items():
                means[name] += 0.1 * (slope - means[name])
                squares[name] += 0.01 * (slope**2 - squares[name])
                weights[name] *= 1 - rate * _DECAY
                weights[name] -= rate * means[name] / (np.sqrt(squares[name]) + 1e-5)
    return weights, dict(zip(names, weights.pop("output").T, strict=True))


def _batches(
    examples: Sequence[Example], chosen: np.ndarray, random: np.random.Generator
) -> list[list[int]]:
    """Each is of one length, so nothing is padded."""
    by_length = defaultdict(list)
    for n in random.permutation(chosen):
        by_length[len(examples[n].tokens.places)].append(n)
    batches = [
        alike[start : start + _BATCH]
        for alike in by_length.values()
        for start in range(0, len(alike), _BATCH)
    ]
    return [batches[n] for n in random.permutation(len(batches))]


def _gradients(
    weights: Weights, tokens: Tokens, targets: np.ndarray, random: np.random.Generator
) -> Weights:
    def dropout(share: float, *shape: int) -> np.ndarray:
        return (random.random(shape, np.float32) > share) / np.float32(1 - share)

    def flat(array: np.ndarray) -> np.ndarray:
        return array.reshape(count * length, -1)

    count, length, width = tokens.states.shape
    states = tokens.states * dropout(_DROPPED_INPUTS, count, 1, width)
    alone, windows, in_context, pooled = layers(weights, Tokens(states, tokens.places))
    kept = dropout(_DROPPED_UNITS, *pooled.shape)
    beliefs = 0.5 + 0.5 * np.tanh((pooled * kept) @ weights["output"] / 2)
    errors = (beliefs - np.clip(targets[..., 0], _DOUBT, 1 - _DOUBT)) * targets[..., 1] / _BATCH

    by_most, by_mean = np.split((errors @ weights["output"].T * kept)[:, None, :-1], 2, axis=2)
    back = (alone + in_context == pooled[:, None, :_WIDTH]) * by_most + by_mean / length
    second = back * (in_context > 0)
    by_window = (flat(second) @ weights["near"].T).reshape(windows.shape)
    before, itself, after = np.split(by_window, 3, axis=2)
    back += itself + (second.mean(axis=1) @ weights["whole"].T)[:, None]
    back[:, :-1] += before[:, 1:]
    back[:, 1:] += after[:, :-1]
    first = flat(back * (alone > 0))
    return {
        "hidden": flat(states).T @ first,
        "places": np.eye(PLACES, dtype=np.float32)[tokens.places.ravel()].T @ first,
        "near": flat(windows).T @ flat(second),
        "whole": alone.mean(axis=1).T @ second.sum(axis=1),
        "output": (pooled * kept).T @ errors,
    }
