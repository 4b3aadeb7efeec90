"""Finds the assistant's name by its sound, since a recogniser spells a name as it likes."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lyra_voice.core.meaning import Naming
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Word, at, keys_of


@lru_cache(maxsize=1024)
def sound_of(word: str, locale: Locale) -> str:
    for spelling, sound in locale["sounds"]["alike"]:
        word = re.sub(spelling, sound, word)
    return word


class Named(NamedTuple):
    naming: Naming
    rest: list[Word]
    """The words without the calls. A mention is part of the sentence, and stays."""
    start: int = 0
    """Where in `rest` the first call was, or else the first mention is."""
    end: int = 0


def find_name(words: Sequence[Word], name: str, locale: Locale) -> Named:
    sound, most = sound_of("".join(keys_of(locale.split(name))), locale), len(name.split()) + 1
    keys, found, position = keys_of(words), Named(Naming.ABSENT, []), 0
    rest: list[Word] = []
    while position < len(words):
        # It may have been split in two ("lyre a"), or run together.
        ends = range(position + 1, min(position + most, len(words)) + 1)
        end = next((end for end in ends if _sounds_like(keys[position:end], sound, locale)), None)
        if end is None or _is_mention(words, position, end, locale):
            if end and found.naming is Naming.ABSENT:
                found = Named(Naming.MENTIONED, [], len(rest), len(rest) + end - position)
            rest.append(words[position])
            position += 1
            continue
        if found.naming is not Naming.CALLED:
            found = Named(Naming.CALLED, [], len(rest), len(rest))
        position = end
    return found._replace(rest=rest)


def _sounds_like(keys: Sequence[str], sound: str, locale: Locale) -> bool:
    spelling = "".join(keys)
    return abs(len(spelling) - len(sound)) <= len(sound) and sound_of(spelling, locale) == sound


def _is_mention(words: Sequence[Word], start: int, end: int, locale: Locale) -> bool:
    listed = locale.listed
    following = [key for key in keys_of(words[end : end + 2]) if key not in listed("padding")]
    before = words[start - 1].key if start and not words[start].after_a_pause else ""
    after = at(following, 0) if following and not words[end].after_a_pause else ""
    # "What time it is, Lyra" ends on a verb as well, so a last-word name needs more than that.
    governed = before in listed("before_mention") and (bool(after) or before not in listed("verbs"))
    return (
        governed
        or words[end - 1].key.endswith(tuple(listed("possessives")))
        or after in listed("after_mention")
        or (after in listed("verbs") and at(following, 1) not in listed("subjects"))
    )
