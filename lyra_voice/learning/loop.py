"""One round for each passage: sense it, count it, act on it, and see whether that helped.

MEMORY_OP  stores words that keep coming as tokens
SASS       takes one training step, on the passage and on one from the replay buffer
VERIFY     tests proposed tokens by mutual information, and retires those that fell out of use

The reward is the fall in surprisal on some other passage, so learning one by heart earns nothing.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lyra_voice.learning.control import Action, Bandit, Senses
from lyra_voice.learning.model import Model
from lyra_voice.learning.passages import Passage, Replay
from lyra_voice.learning.sass import Adam
from lyra_voice.learning.tokens import BYTES, CAPACITY, chunks

_SIGHTINGS = 3
_AT_ONCE = 32
_MOST_WORDS, _MOST_IDEAS = 4000, 200
_LEAST_INFORMATION = 1.5  # bits
_OUT_OF_USE = 2.0  # a faded count
_BASELINE_RATE = 0.25


@dataclass(frozen=True)
class Round:
    senses: Senses
    action: Action
    reward: float


class Loop:
    def __init__(self, seed: int = 0) -> None:
        self.random = np.random.default_rng(seed)
        self.model = Model.blank(self.random)
        self.bandit = Bandit()
        self.replay = Replay()
        self.steps = 0
        self._optimiser = Adam()
        self._unknown: Counter[bytes] = Counter()
        self._ideas: dict[tuple[int, int], None] = {}

    def read(self, passage: Passage, *, keep: bool = True) -> Round:
        """Without `keep`, it is in the replay buffer already."""
        model = self.model
        tokens, bits = model.surprisals(passage)
        senses = Senses(model.counts.unseen(tokens), float(bits.mean()) / model.counts.entropy())
        surprisal = float(bits.sum()) / len(passage.text)
        model.usual_bits += _BASELINE_RATE * (surprisal - model.usual_bits)
        self._ingest(passage, tokens)

        waiting = {Action.MEMORY_OP: len(self._new_words()), Action.VERIFY: len(self._ideas)}
        action = self.bandit.choose(senses, waiting, self.random)
        probe = [self.replay.sample(self.random) or passage]
        before = model.bits_per_char(probe)
        self.act(action, passage)
        reward = before - model.bits_per_char(probe)
        self.bandit.reward(action, reward)
        if reward >= self.bandit.values[action]:
            self._propose(model.tokens.encode(passage.text))
        if keep:
            self.replay.add(passage, self.random)
        return Round(senses, action, reward)

    def act(self, action: Action, passage: Passage) -> None:
        if action is Action.SASS:
            self._train(passage)
        elif action is Action.MEMORY_OP:
            self._store_words()
        else:
            self._verify()

    def _ingest(self, passage: Passage, tokens: list[int]) -> None:
        self.model.counts.add(tokens)
        self._unknown.update(word for word in chunks(passage.text) if word not in self.model.tokens)
        if len(self._unknown) > _MOST_WORDS:
            self._unknown = Counter(dict(self._unknown.most_common(_MOST_WORDS // 2)))

    def _train(self, passage: Passage) -> None:
        model, rehearsed = self.model, (self.replay.sample(self.random) for _ in range(2))
        batch = [(model.tokens.encode(p.text), p.context) for p in (passage, *rehearsed) if p]
        self._optimiser.step(model.weights, model.forward(*batch).gradients())
        self.steps += 1

    def _new_words(self) -> list[tuple[bytes, int]]:
        """Those that have come often enough, unless the table is full."""
        commonest = self._unknown.most_common(_AT_ONCE * (len(self.model.tokens) < CAPACITY))
        return [(word, count) for word, count in commonest if count >= _SIGHTINGS]

    def _store_words(self) -> None:
        for word, count in self._new_words():
            if len(self.model.tokens) < CAPACITY:
                self.model.grow(word, self.model.tokens.split(word), count)
                del self._unknown[word]

    def _propose(self, tokens: list[int]) -> None:
        """The idea loop: while learning pays, neighbours are proposed as one symbol or pattern."""
        pieces, pairs = self.model.tokens.pieces, self.model.counts.pairs
        for first, second in pairwise(tokens):
            if pairs[first, second] >= _SIGHTINGS and len(self._ideas) < _MOST_IDEAS:
                left, right = (pieces[t].decode(errors="ignore") for t in (first, second))
                is_pattern = left[:1] == right[:1] == " " and len(left) > 1 and len(right) > 1
                if is_pattern or len(chunks(left + right)) == 1:
                    self._ideas[first, second] = None

    def _verify(self) -> None:
        model, counts = self.model, self.model.counts
        ideas = sorted(self._ideas, key=lambda pair: -int(counts.pairs[pair]))
        self._ideas = {}
        sound = [pair for pair in ideas if counts.mutual_information(*pair) > _LEAST_INFORMATION]
        for pair in sound[:_AT_ONCE]:
            piece = b"".join(model.tokens.pieces[token] for token in pair)
            model.grow(piece, pair, float(counts.pairs[pair]))
        if len(model.tokens) == CAPACITY:
            for token in BYTES + np.argsort(counts.tokens[BYTES:])[:_AT_ONCE]:
                if counts.tokens[token] < _OUT_OF_USE:
                    model.retire(int(token))
