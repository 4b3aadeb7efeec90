"""Finds the assistant's name by its sound, since a recogniser spells a name as it likes."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from lyra_voice.core.meaning import Naming
from lyra_voice.text.locale import Locale
from lyra_voice.text.words import Word, keys_of

IsCall = Callable[[Sequence[Word], int, int], bool]
_MOST_JUDGED = 4  # each takes a pass of the encoder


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
    """Where in `rest` the first call was."""


def find_name(words: Sequence[Word], name: str, locale: Locale, is_call: IsCall) -> Named:
    sound, most = sound_of("".join(keys_of(locale.split(name))), locale), len(name.split()) + 1
    keys, rest, calls = keys_of(words), list[Word](), list[int]()
    position = found = 0
    called = False
    while position < len(words):
        # It may have been split in two ("lyre a"), or run together.
        ends = range(position + 1, min(position + most, len(words)) + 1)
        alike = [end for end in ends if _sounds_like(keys[position:end], sound, locale)]
        end = max(alike, key=lambda n: n < len(words) and words[n].after_a_pause, default=None)
        if end and (found := found + 1) <= _MOST_JUDGED:
            called = not _is_a_noun(words, position, end, locale) and is_call(words, position, end)
        if end and called:
            calls.append(len(rest))
            position = end
        else:
            rest.append(words[position])
            position += 1
    if calls:
        return Named(Naming.CALLED, rest, calls[0])
    return Named(Naming.MENTIONED if found else Naming.ABSENT, rest)


def _is_a_noun(words: Sequence[Word], start: int, end: int, locale: Locale) -> bool:
    """As in "the computer", or "Lyra's voice"."""
    before = words[start - 1].key if start and not words[start].after_a_pause else ""
    owns = words[end - 1].key.endswith(tuple(locale.listed("possessives")))
    return owns or before in locale.listed("determiners")


def stands_apart(words: Sequence[Word], start: int, end: int) -> bool:
    """A pause sets it off from the other words, or there are none."""
    beside = [words[n] for n in (start, end) if 0 < n < len(words)]
    return not beside or any(word.after_a_pause for word in beside)


def _sounds_like(keys: Sequence[str], sound: str, locale: Locale) -> bool:
    spelling = "".join(keys)
    return abs(len(spelling) - len(sound)) <= len(sound) and sound_of(spelling, locale) == sound
