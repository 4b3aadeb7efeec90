"""A beam search over a decoder's tokens, pulled toward what can be said."""

import math
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from lyra_voice.core.sound import Samples
from lyra_voice.hearing.engine.network import PART, Network, Step, log_softmax
from lyra_voice.hearing.engine.pull import Progress, Pull

_BEAMS = 4
_CANDIDATES = 24  # tokens for each beam
# In nats.
_REACH = 10.0  # no pull could save a token that is further behind
_WIDTH = 6.0  # a beam that is further behind is dropped
_LEAD = 3.0  # the search is over once a whole sentence leads by so much


class Hypothesis(NamedTuple):
    tokens: tuple[int, ...] = ()
    progress: Progress = Progress()
    heard: float = 0.0
    """The log odds of its words by the sound alone, however they are written."""
    score: float = 0.0
    """With the pull."""
    parent: int = 0


class Found(NamedTuple):
    hypotheses: list[Hypothesis]
    """Best first. There are none if every beam looped."""
    no_speech: float


ByWords = dict[tuple[str, ...], Hypothesis]


class BeamSearch:
    def __init__(self, network: Network) -> None:
        self._pieces, self._end, self._text = network.pieces, network.end, network.text
        self._stops = [self._end, *map(self._pieces.index, (".", "?", "!", "..."))]

    def run(self, step: Step, pull: Pull, most_tokens: int, tried: Collection[int]) -> Found:
        """The `tried` tokens are weighed however unlikely they sound."""
        beams, ended, no_speech = [Hypothesis()], ByWords(), 0.0
        for position in range(most_tokens):
            last = [token for beam in beams for token in beam.tokens[-1:]]
            log_odds = step(last, [beam.parent for beam in beams])
            if not position:
                # It gives up too readily when silence comes first, so it is made to try.
                no_speech, log_odds[0, self._end] = math.exp(log_odds[0, self._end]), -np.inf
                log_odds = log_softmax(log_odds)
            growing = ByWords()
            lead = max(beam.score + row.max() for beam, row in zip(beams, log_odds, strict=True))
            for parent, beam in enumerate(beams):
                for child in self._children(beam, parent, log_odds[parent], lead, pull, tried):
                    if child.tokens[-1] == self._end:
                        _merge(ended, child.progress.meant, child)
                    else:
                        _merge(growing, (*child.progress.meant, self._under_way(child)), child)
            best = max(each.score for each in (*growing.values(), *ended.values()))
            beams = [beam for beam in _best(growing, ended) if beam.score > best - _WIDTH]
            if not beams or beams[0].score < best - _LEAD:
                break
        return Found(_best(ended, ended), no_speech)

    def _children(
        self,
        beam: Hypothesis,
        parent: int,
        log_odds: Samples,
        lead: float,
        pull: Pull,
        tried: Collection[int],
    ) -> Iterator[Hypothesis]:
        near = np.flatnonzero(log_odds > lead - beam.score - _REACH)
        # Where the sentence may have ended, a further word gets little help.
        share = max(1 - 2 * float(np.exp(log_odds[self._stops]).sum()), 0.0)
        for token in {*near[np.argsort(-log_odds[near])[:_CANDIDATES]].tolist(), *tried}:
            progress = pull.advanced(beam.progress, self._added(beam, token), share)
            heard = beam.heard + log_odds[token]
            score = float(heard) + pull.gain(progress)
            yield Hypothesis((*beam.tokens, token), progress, float(heard), score, parent)

    def _added(self, beam: Hypothesis, token: int) -> str:
        """A letter that takes several tokens comes with the last."""
        piece = " " if token == self._end else self._pieces[token]
        if PART not in piece:
            return piece
        return self._text((*beam.tokens, token)).removeprefix(self._text(beam.tokens))

    def _under_way(self, hypothesis: Hypothesis) -> str:
        """Neither half a letter nor a lone space, as comes before digits, is like a full stop."""
        letters, piece = hypothesis.progress.letters, self._pieces[hypothesis.tokens[-1]]
        if PART in piece:
            return f"{letters} {hypothesis.tokens[-1]}"
        return piece if piece == " " else letters


def _merge(found: ByWords, words: tuple[str, ...], new: Hypothesis) -> None:
    """Ways to write the same words pool their odds, and do not crowd out other words."""
    if old := found.get(words):
        best = max(old, new, key=lambda each: each.score)
        heard = float(np.logaddexp(old.heard, new.heard))
        new = best._replace(heard=heard, score=best.score + heard - best.heard)
    found[words] = new


def _best(found: ByWords, ended: ByWords) -> list[Hypothesis]:
    ranked = sorted(found.values(), key=lambda each: -each.score)
    return list(islice((each for each in ranked if not _runs_on(each, ended)), _BEAMS))


def _runs_on(hypothesis: Hypothesis, ended: ByWords) -> bool:
    """It goes on past an end that the sound alone prefers. So the pull never finishes a request."""
    words, letters = hypothesis.progress.meant, hypothesis.progress.letters
    shorter = (ended.get(words[:count]) for count in range(1, len(words) + bool(letters)))
    return any(each and each.heard > hypothesis.heard for each in shorter)
