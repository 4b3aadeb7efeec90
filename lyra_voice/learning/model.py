"""The token table, the counts and the weights, as one model of text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lyra_voice.learning.counts import Counts
from lyra_voice.learning.passages import Context, Passage
from lyra_voice.learning.sass import ROW, Array, Batch, Forward, Weights, random_weights
from lyra_voice.learning.tokens import LINE_END, Tokens

_TEMPERATURE = 0.7


@dataclass
class Model:
    tokens: Tokens
    counts: Counts
    weights: Weights
    usual_bits: float = 8.0
    """The running mean of the surprisal of new text, in bits a character."""

    @classmethod
    def blank(cls, random: np.random.Generator) -> "Model":
        return cls(Tokens(), Counts(), random_weights(random))

    def forward(self, *streams: tuple[Sequence[int], int]) -> Forward:
        log_prior = self.counts.log_prior(len(self.tokens.pieces))
        return Forward(self.weights, log_prior, Batch.of(*streams))

    def surprisals(self, passage: Passage) -> tuple[list[int], Array]:
        """Its tokens, and the bits that each costs."""
        tokens = self.tokens.encode(passage.text)
        return tokens, self.forward((tokens, passage.context)).bits()

    def bits_per_char(self, passages: Iterable[Passage]) -> float:
        bits = characters = 0.0
        for passage in passages:
            bits += float(self.surprisals(passage)[1].sum())
            characters += len(passage.text)
        return bits / characters

    def novelty(self, sentence: str) -> float:
        """From 0 to 1. A sentence that is as surprising as most new text has 0.3."""
        bits = self.bits_per_char([Passage(f" {sentence}\n", Context.TURN)])
        return min(0.3 * (bits / self.usual_bits) ** 2, 1.0)

    def grow(self, piece: bytes, parts: Sequence[int], count: float) -> None:
        """The new token is predicted as its first part was, and predicts as its last part did."""
        if (token := self.tokens.add(piece)) is not None:
            self.counts.move(parts, token, count)
            self.weights["out"][token] = self.weights["out"][parts[0]]
            self.weights["embed"][token] = self.weights["embed"][parts[-1]]

    def retire(self, token: int) -> None:
        count, piece = self.counts.tokens[token], self.tokens.pieces[token]
        self.tokens.retire(token)
        self.counts.clear(token)
        self.counts.tokens[self.tokens.split(piece)] += count

    def reply(self, line: str, random: np.random.Generator) -> list[int]:
        """Samples the line that might come next."""
        heard, said = self.tokens.encode(f" {line}\n"), list[int]()
        while len(said) < ROW:
            window = [*heard, *said][1 - ROW :]
            odds = self.forward(([*window, LINE_END], Context.TURN)).odds[-1].astype(np.float64)
            odds **= 1 / _TEMPERATURE
            odds[LINE_END] *= bool(said)
            if (token := int(random.choice(len(odds), p=odds / odds.sum()))) == LINE_END:
                break
            said.append(token)
        return said
