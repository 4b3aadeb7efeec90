"""Fits the weights of the reflex's network. It takes about half an hour of one core.

    python -m bench.audio.reflex_fit DATA_DIR [--refine]

The canceller listens to the network, so the network changes its own input. Each round therefore
runs the compiled reflex, with the weights so far, over new lessons, and then learns from what it
saw there.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax

from bench.audio.loudspeakers import Recording
from bench.audio.reflex_lessons import Lesson, Material
from bench.audio.scenes import synthesise
from lab.reflex_reference import network
from lab.reflex_reference.spectra import BAND_MEAN, WINDOW, emphasised, power, spectrum
from lyra_voice.audio.reflex import BANDS, WEIGHTS, Reflex
from lyra_voice.core.sound import FRAME

# Lessons, steps and the rate of learning.
_ROUNDS = ((300, 1500, 6e-3), (1000, 6000, 4e-3), (1500, 9000, 2e-3))
_SIMULATED = 360
_CHUNK, _BATCH = 50, 48  # frames that a gradient reaches back; chunks in a step
_FALSE_WEIGHT, _PEAK_WEIGHT, _SHARES_WEIGHT = 2.0, 30.0, 0.7


@dataclass
class Chunks:
    features: np.ndarray
    shares: np.ndarray
    marks: np.ndarray  # voiced, urgency and echoing
    follows: np.ndarray  # whether each goes on from the chunk before it


def observe(lesson: Lesson, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    reflex = Reflex(weights=weights)
    count = len(lesson.voiced) // _CHUNK * _CHUNK
    size = reflex.ports.dtype.itemsize
    rows, live = np.zeros((count, size), np.uint8), reflex.memory[:size]
    frames = lesson.mic.reshape(-1, FRAME), lesson.played.reshape(-1, FRAME)
    for row, mic, played in zip(rows, *frames, strict=False):
        reflex.react(mic, played)
        row[:] = live
    ports = rows.view(reflex.ports.dtype)[:, 0]

    person = emphasised(np.append(np.zeros(FRAME + 1, np.float32), lesson.person))
    blocks = np.lib.stride_tricks.sliding_window_view(person, 2 * FRAME)[::FRAME][:count]
    shares = np.sqrt(
        np.minimum(power(spectrum(blocks * WINDOW)) @ BAND_MEAN / (ports["heard"] + 1e-12), 1)
    )
    marks = np.stack((lesson.voiced[:count], lesson.urgency[:count], ports["echoing"]), axis=1)
    parts = (ports["features"], shares, marks)
    chunks = [part.astype(np.float16).reshape(-1, _CHUNK, part.shape[1]) for part in parts]
    return *chunks, np.arange(count // _CHUNK) > 0


def lessons(
    material: Material, simulated: list[Recording], count: int, random: np.random.Generator
) -> Iterator[Lesson]:
    for number in range(count):
        pool = simulated if number % 2 else material.real
        yield material.lesson(random, pool[number // 2 % len(pool)])
        if number % 5 == 0:
            yield material.lesson(random, material.roomless(random))


def loss(weights, state, features, shares, marks, importance):
    """Each array has frames on its first axis, and chunks on its last."""
    step = partial(network.step, weights, xp=jnp)
    state, (share_odds, odds) = jax.lax.scan(step, state, features)
    voiced, urgency, echoing = jnp.moveaxis(marks, 1, 0)
    softplus = jax.nn.softplus
    missed = (voiced == 1) * urgency * softplus(-odds)
    false = (voiced == 0) * softplus(odds)
    # One frame is enough for a false duck, so the worst of each chunk counts by itself.
    worst = ((voiced == 0) * softplus(odds - 1)).max(axis=0)
    apart = (1 + shares) * softplus(share_odds) - 2 * shares * share_odds
    detection = (missed + _FALSE_WEIGHT * false).mean(axis=0) + _PEAK_WEIGHT * worst / _CHUNK
    each = detection + _SHARES_WEIGHT * (echoing * apart.mean(axis=1)).mean(axis=0)
    return (each * importance).mean(), (state, detection)


def learn(weights, chunks: Chunks, steps: int, rate: float, random: np.random.Generator):
    """Chunks are drawn at random, the hard ones more often and for less. Each starts from the
    state in which the one before it last ended."""
    schedule = optax.warmup_cosine_decay_schedule(0, rate, 50, steps, rate / 50)
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule, weight_decay=0.02))

    @jax.jit
    def improve(weights, momentum, state, features, shares, marks, importance):
        batch = (jnp.moveaxis(part, 0, -1).astype("f4") for part in (features, shares, marks))
        gradient, results = jax.grad(loss, has_aux=True)(weights, state, *batch, importance)
        change, momentum = optimiser.update(gradient, momentum, weights)
        return optax.apply_updates(weights, change), momentum, *results

    momentum, count = optimiser.init(weights), len(chunks.follows)
    ends, hardness = network.at_rest(count), np.full(count, 0.5)
    for step in range(steps):
        if step % 50 == 0:
            chances = (0.05 + hardness) ** 0.7
            chances /= chances.sum()
            draws = iter(random.choice(count, (50, _BATCH), p=chances))
        drawn = next(draws)
        state = [end[..., drawn - 1] * chunks.follows[drawn] for end in ends]
        batch = (part[drawn] for part in (chunks.features, chunks.shares, chunks.marks))
        importance = (1 / (count * chances[drawn])).astype(np.float32)
        weights, momentum, state, hardness[drawn] = improve(
            weights, momentum, tuple(state), *batch, importance
        )
        for end, new in zip(ends, state, strict=True):
            end[..., drawn] = new
        if (step + 1) % 500 == 0:
            print(f"step {step + 1}: {hardness.mean():.4f}", flush=True)
    return weights


def first_weights(random: np.random.Generator) -> dict[str, np.ndarray]:
    weights = {
        name: random.normal(0, 0 if "bias" in name else shape[0] ** -0.5, shape).astype("f4")
        for name, shape in network.SHAPES.items()
    }
    weights["out_bias"][: BANDS + 1] = -3
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--refine", action="store_true", help="one more round on today's weights")
    options = parser.parse_args()
    material, random = Material(options.data, synthesise("tune")), np.random.default_rng(0)
    simulated = [material.simulated(random) for _ in range(_SIMULATED)]
    weights = network.unpack(np.load(WEIGHTS)) if options.refine else first_weights(random)
    for count, steps, rate in _ROUNDS[-1:] if options.refine else _ROUNDS:
        seen = [
            observe(one, network.pack(weights))
            for one in lessons(material, simulated, count, random)
        ]
        weights = learn(
            weights, Chunks(*map(np.concatenate, zip(*seen, strict=True))), steps, rate, random
        )
    np.save(WEIGHTS, network.pack(weights))


if __name__ == "__main__":
    main()
