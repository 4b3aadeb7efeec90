"""Finds the assistant's name by its sound, since a recogniser spells a name as it likes."""

import re
from collections.abc import Sequence

from lyra_voice.core.meaning import Naming
from lyra_voice.language.data import english

# Spellings that sound alike, applied in order.
_SAME_SOUND = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        (r"'s$|'", ""),
        (r"ph", "f"),
        (r"x", "ks"),
        (r"c(?=[eiy])|z", "s"),
        (r"ck|c|q", "k"),
        (r"(?<=[aeiou])h$", ""),
        (r"igh|eye|[ae][iy]|[iy]e|ee|ea(?=.)|y", "i"),
        (r"(.)\1", r"\1"),
        (r"(?<=..)(ea|er|or|ar|[aeu])$", "a"),
    )
]


def sound_of(word: str) -> str:
    for spelling, sound in _SAME_SOUND:
        word = spelling.sub(sound, word)
    return word


def find_name(words: Sequence[str], name: Sequence[str]) -> tuple[Naming, list[str]]:
    """How the name was used, and the words without it."""
    sound = sound_of("".join(name))
    naming, rest, position = Naming.ABSENT, list(words), 0
    while position < len(rest):
        # It may have been split in two ("lyre a"), or run together.
        for end in range(position + 1, min(position + len(name) + 1, len(rest)) + 1):
            if sound_of("".join(rest[position:end])) != sound:
                continue
            if naming is not Naming.CALLED:
                naming = Naming.MENTIONED if _is_mention(rest, position, end) else Naming.CALLED
            del rest[position:end]
            position -= 1
            break
        position += 1
    return naming, rest


def _is_mention(words: Sequence[str], start: int, end: int) -> bool:
    lists = english()["words"]
    before = words[start - 1] if start else ""
    after, after_that = [*words[end : end + 2], "", ""][:2]
    # "What time it is, Lyra" ends on a verb as well, so a last-word name needs more than that.
    governed = before in lists["before_mention"] and (bool(after) or before not in lists["verbs"])
    return (
        governed
        or words[end - 1].endswith("'s")
        or after in lists["after_mention"]
        or (after in lists["verbs"] and after_that not in lists["subjects"])
    )
