"""The last defence against answering oneself, for when the canceller let words through."""

import re
from difflib import SequenceMatcher

from lyra_voice.hearing.listener import Words

# A person who repeats one of Lyra's words makes sound that its echo cannot account for, and is
# heard on after Lyra has paused. Both bring the risk down.
_RISKY = 0.5
_ALIKE = 0.7


def is_own_echo(words: Words, lately_said: str) -> bool:
    if words.echo_risk < _RISKY or not (heard := _letters(words.text)):
        return False
    blocks = SequenceMatcher(None, heard, _letters(lately_said), False).get_matching_blocks()
    return sum(block.size for block in blocks if block.size >= 3) >= _ALIKE * len(heard)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())
