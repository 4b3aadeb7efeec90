"""A small language model around one linear, gated state-space layer, with gradients by hand.

    keep    = sigmoid(x K + k)                     how much of the state each token lets through
    state   = keep * state + (1 - keep) * (x W)    linear in the state
    mixed   = x + (state * sigmoid(x G)) R
    adapted = mixed + ((mixed A) * (c H)) B        low rank; H turns the context c into its scales
    logits  = adapted O + log of each token's running frequency

The frequencies let a new token be used at once, before any training step has seen it.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lyra_voice.learning.tokens import CAPACITY, LINE_END

Array = NDArray[np.floating[Any]]
Weights = dict[str, Array]

CONTEXTS = 3
ROW = 32  # tokens, after which the state starts afresh
_WIDTH, _RANK = 48, 4
_RATE, _MOMENTUM, _SMOOTHING = 0.008, 0.8, 0.99


class Batch(NamedTuple):
    """Each is [time, row], but for the contexts."""

    inputs: NDArray[np.int64]
    targets: NDArray[np.int64]
    """-1 where a row has ended."""
    contexts: NDArray[np.int64]

    @classmethod
    def of(cls, *streams: tuple[Sequence[int], int]) -> "Batch":
        """Each stream is tokens, and their context."""
        inputs, targets, contexts = [], [], []
        for tokens, context in streams:
            padding = -len(tokens) % ROW
            inputs += [LINE_END, *tokens[:-1], *[LINE_END] * padding]
            targets += [*tokens, *[-1] * padding]
            contexts += [context] * math.ceil(len(tokens) / ROW)
        rows = (np.array(each).reshape(-1, ROW).T for each in (inputs, targets))
        return cls(next(rows), next(rows), np.array(contexts))


def random_weights(random: np.random.Generator) -> Weights:
    def normal(rows: int, columns: int, scale: float) -> Array:
        return scale * random.standard_normal((rows, columns), np.float32)

    square = ("keep", "write", "gate", "read")
    return {
        "embed": normal(CAPACITY, _WIDTH, 0.3),
        "out": normal(CAPACITY, _WIDTH, 0.01),
        **{name: normal(_WIDTH, _WIDTH, _WIDTH**-0.5) for name in square},
        "keep_bias": np.linspace(-1, 2, _WIDTH, dtype=np.float32),
        "context": normal(CONTEXTS, _RANK, 1),
        "hyper": normal(_RANK, _RANK, _RANK**-0.5),
        "down": normal(_WIDTH, _RANK, _WIDTH**-0.5),
        "up": normal(_RANK, _WIDTH, 0.01),
    }


class Forward:
    """One pass, which keeps what its gradients need."""

    def __init__(self, weights: Weights, log_prior: Array, batch: Batch) -> None:
        self._weights, self._batch = weights, batch
        x = self._x = weights["embed"][batch.inputs]
        self._keep = _sigmoid(_times(x, weights["keep"]) + weights["keep_bias"])
        self._written = _times(x, weights["write"])
        self._states = (1 - self._keep) * self._written
        for t in range(1, len(x)):
            self._states[t] += self._keep[t] * self._states[t - 1]
        self._gate = _sigmoid(_times(x, weights["gate"]))
        self._mixed = x + _times(self._states * self._gate, weights["read"])
        self._low = _times(self._mixed, weights["down"])
        self._scales = weights["context"][batch.contexts] @ weights["hyper"]
        self._counted = batch.targets >= 0
        adapted = self._mixed + _times(self._low * self._scales, weights["up"])
        self._adapted = adapted[self._counted]
        logits = self._adapted @ weights["out"][: len(log_prior)].T + log_prior
        logits -= logits.max(axis=1, keepdims=True)
        self.odds: Array = np.exp(logits, out=logits)
        self.odds /= self.odds.sum(axis=1, keepdims=True)
        self._right = np.arange(len(logits)), batch.targets[self._counted]

    def bits(self) -> Array:
        """The surprisal of each target, in the order of the text."""
        bits = np.zeros(self._counted.shape)
        bits[self._counted] = -np.log2(self.odds[self._right] + 1e-30)
        return bits.T[self._counted.T]

    def gradients(self) -> Weights:
        """Of the mean cross-entropy, in nats."""
        weights, x, keep, states = self._weights, self._x, self._keep, self._states
        logits = self.odds.copy()
        logits[self._right] -= 1
        logits /= len(logits)
        adapted = np.zeros_like(x)
        adapted[self._counted] = logits @ weights["out"][: logits.shape[1]]
        scaled = _times(adapted, weights["up"].T)
        scales, low = (scaled * self._low).sum(axis=0), scaled * self._scales
        mixed = adapted + _times(low, weights["down"].T)
        gated = _times(mixed, weights["read"].T)
        gate, state = gated * states * self._gate * (1 - self._gate), gated * self._gate
        for t in range(len(x) - 2, -1, -1):
            state[t] += keep[t + 1] * state[t + 1]
        before = np.concatenate((np.zeros_like(states[:1]), states[:-1]))
        inner = {
            "keep": state * (before - self._written) * keep * (1 - keep),
            "write": state * (1 - keep),
            "gate": gate,
        }
        found = {name: np.zeros_like(weights[name]) for name in ("embed", "out", "context")}
        found["out"][: logits.shape[1]] = logits.T @ self._adapted
        embedded = mixed + sum(_times(each, weights[name].T) for name, each in inner.items())
        np.add.at(found["embed"], self._batch.inputs, embedded)
        np.add.at(found["context"], self._batch.contexts, scales @ weights["hyper"].T)
        return found | {
            **{name: _outer(x, each) for name, each in inner.items()},
            "keep_bias": inner["keep"].sum(axis=(0, 1)),
            "read": _outer(states * self._gate, mixed),
            "down": _outer(self._mixed, low),
            "up": _outer(self._low * self._scales, adapted),
            "hyper": weights["context"][self._batch.contexts].T @ scales,
        }


class Adam:
    """Kingma and Ba's optimiser. Its averages are not saved, so it warms up again."""

    def __init__(self) -> None:
        self._means: Weights = {}
        self._squares: Weights = {}
        self._steps = 0

    def step(self, weights: Weights, gradients: Weights) -> None:
        self._steps += 1
        rate = _RATE * math.sqrt(1 - _SMOOTHING**self._steps) / (1 - _MOMENTUM**self._steps)
        rate *= min(self._steps / 5, 1)
        for name, gradient in gradients.items():
            if name not in self._means:
                self._means[name], self._squares[name] = 0 * gradient, 0 * gradient
            mean, square = self._means[name], self._squares[name]
            # The constants keep unused rows from fading into subnormal numbers, which are slow.
            mean += (1 - _MOMENTUM) * (gradient - mean) + 1e-20
            square += (1 - _SMOOTHING) * (gradient * gradient - square) + 1e-20
            weights[name] -= rate * mean / (np.sqrt(square) + 1e-4)


def _sigmoid(values: Array) -> Array:
    result: Array = 0.5 + 0.5 * np.tanh(0.5 * values)
    return result


def _times(values: Array, matrix: Array) -> Array:
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:-1], -1)


def _outer(inputs: Array, gradients: Array) -> Array:
    return inputs.reshape(-1, inputs.shape[-1]).T @ gradients.reshape(-1, gradients.shape[-1])
