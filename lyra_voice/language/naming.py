"""Finds the assistant's name by its sound, since a recogniser spells a name as it likes."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lyra_voice.core.meaning import Naming
from lyra_voice.text.words import Word, at, keys_of, listed, split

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


@lru_cache(maxsize=1024)
def sound_of(word: str) -> str:
    for spelling, sound in _SAME_SOUND:
        word = spelling.sub(sound, word)
    return word


class Named(NamedTuple):
    naming: Naming
    rest: list[Word]
    """The words without the calls. A mention is part of the sentence, and stays."""
    start: int = 0
    """Where in `rest` the first call was, or else the first mention is."""
    end: int = 0


def find_name(words: Sequence[Word], name: str) -> Named:
    sound, most = sound_of("".join(keys_of(split(name)))), len(name.split()) + 1
    keys, found, position = keys_of(words), Named(Naming.ABSENT, []), 0
    rest: list[Word] = []
    while position < len(words):
        # It may have been split in two ("lyre a"), or run together.
        ends = range(position + 1, min(position + most, len(words)) + 1)
        end = next((end for end in ends if _sounds_like(keys[position:end], sound)), None)
        if end is None or _is_mention(words, position, end):
            if end and found.naming is Naming.ABSENT:
                found = Named(Naming.MENTIONED, [], len(rest), len(rest) + end - position)
            rest.append(words[position])
            position += 1
            continue
        if found.naming is not Naming.CALLED:
            found = Named(Naming.CALLED, [], len(rest), len(rest))
        position = end
    return found._replace(rest=rest)


def _sounds_like(keys: Sequence[str], sound: str) -> bool:
    spelling = "".join(keys)
    return abs(len(spelling) - len(sound)) <= len(sound) and sound_of(spelling) == sound


def _is_mention(words: Sequence[Word], start: int, end: int) -> bool:
    following = [key for key in keys_of(words[end : end + 2]) if key not in listed("padding")]
    before = words[start - 1].key if start and not words[start].after_a_pause else ""
    after = at(following, 0) if following and not words[end].after_a_pause else ""
    # "What time it is, Lyra" ends on a verb as well, so a last-word name needs more than that.
    governed = before in listed("before_mention") and (bool(after) or before not in listed("verbs"))
    return (
        governed
        or words[end - 1].key.endswith("'s")
        or after in listed("after_mention")
        or (after in listed("verbs") and at(following, 1) not in listed("subjects"))
    )
