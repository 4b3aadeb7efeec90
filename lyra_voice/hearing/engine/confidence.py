"""How likely the best words of a search are to be right, and whether there were any."""

import math

from lyra_voice.core.sayable import Context
from lyra_voice.hearing.engine.beam_search import Found

# A logistic regression on `evidence`, by `bench.hearing.confidence_fit`. It suits Whisper too.
WEIGHTS = (-1.1, 4.1, 4.4, 3.8, -1.0)
_MAYBE_NOISE, _SURELY_NOISE, _DOUBTFUL = 0.5, 0.998, 0.3
_NOISE_ODDS, _FAINT_NOISE_ODDS = 4.0, 0.15


def evidence(found: Found) -> tuple[float, ...]:
    """The sound's support and the pull's for each word, the lead over rivals, and no speech."""
    best = found.hypotheses[0]
    count = len(best.progress.words) + 1
    share = 1 / sum(math.exp(each.score - best.score) for each in found.hypotheses)
    return 1.0, best.heard / count, (best.score - best.heard) / count, share, found.no_speech


def _is_noise(found: Found, context: Context) -> bool:
    """Made to try, it finds a word in any noise. Only one that was expected may outweigh that."""
    if found.no_speech > _SURELY_NOISE:
        return True
    # A sneeze is as faint a voice as a far "yes", which is believed only when it is awaited.
    most = _FAINT_NOISE_ODDS if context.faint and not context.awaited else _NOISE_ODDS
    best = found.hypotheses[0]
    return found.no_speech * math.exp(best.heard - best.score) > most * (1 - found.no_speech)


def confidence(found: Found, context: Context) -> float:
    """0 for noise."""
    if not found.hypotheses or _is_noise(found, context):
        return 0.0
    log_odds = sum(weight * value for weight, value in zip(WEIGHTS, evidence(found), strict=True))
    chance = (1 + math.tanh(log_odds / 2)) / 2
    return 0.0 if found.no_speech > _MAYBE_NOISE and chance < _DOUBTFUL else chance
