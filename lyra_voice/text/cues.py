"""Turns of phrase that make a request risky, or a model's sentence untrue."""

import re
from functools import cache

from lyra_voice.text.vocabulary import vocabulary

_CUES = vocabulary("cues")
LONGEST_REQUEST = 1000
"""Characters. A longer text is neither searched to its end nor passed on to a service."""


def has_cue(name: str, text: str) -> bool:
    plain = " ".join(text.split()).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return bool(_pattern(name).search(plain[:LONGEST_REQUEST]))


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_CUES[name], re.IGNORECASE | re.VERBOSE)
