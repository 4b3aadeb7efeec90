"""How pleased a sentence sounds, from a short list of words."""

import math

from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Keys

_NEGATION_REACH = 3  # words


def sentiment(keys: Keys, locale: Locale) -> float:
    total = 0.0
    for n, key in enumerate(keys):
        if value := (key in locale.listed("pleased")) - (key in locale.listed("displeased")):
            before = keys[max(n - _NEGATION_REACH, 0) : n]
            strength = 1.0 if locale.listed("intensifiers").isdisjoint(before) else 1.5
            # "Not bad" is fainter than "good".
            negated = not locale.listed("negations").isdisjoint(before)
            total += (-0.5 if value < 0 else -1) * value if negated else value * strength
    return round(math.tanh(0.7 * total), 2)
