"""Finds where a transcript sounds like a learned word, and puts the word there.

A near miss is repaired by its sound alone. For a looser one the recogniser is asked again, with
the likeliest few words in its prompt. Its second opinion counts only where the miss was, so a
learned word can replace what sounds like it, and can never come out of noise or finish a sentence.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from lyra_voice.learning.sounds import likeness, outline, sound_of

_MOST_WORDS = 1000
_LONGEST_SPAN = 3  # words
_COMPARED = 8
# Likenesses, found by trial. Everyday words are far less often a mishearing than rare ones.
_SAME, _NEAR_A_RARE_WORD, _NEAR_EVERYDAY_WORDS = 0.9, 0.6, 0.76
# A recogniser that was unsure of its text may have been further off.
_SURE, _SLACK_PER_DOUBT, _MOST_SLACK = 0.95, 0.8, 0.25
_AS_A_WHOLE = 0.4
_PIECE = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_WORD = re.compile(r"[^\W\d_]+(?:'(?!s\b)[^\W\d_]+)?")


class Miss(NamedTuple):
    likeness: float
    start: int
    end: int
    word: str
    rare: bool
    """What was heard holds a word that is not an everyday one."""


class Speller:
    def __init__(self, words: Iterable[str], is_everyday: Callable[[str], bool], name: str) -> None:
        """`words` come best first. The assistant's `name` is never touched."""
        self._is_everyday = is_everyday
        self._name = {sound_of(part) for part in (name, *name.split())}
        self._known: set[str] = set()
        self._sounds: dict[str, str] = {}
        self._by_outline: dict[str, list[str]] = defaultdict(list)
        for word in words:
            self._known.add(word.lower())
            if len(self._sounds) < _MOST_WORDS and not is_everyday(word):
                sound = self._sounds[word] = sound_of(word)
                for pair in outline(sound) if sound and sound not in self._name else ():
                    self._by_outline[pair].append(word)

    def respelled(
        self, text: str, confidence: float, ask_again: Callable[[Sequence[str]], str]
    ) -> str:
        """`ask_again` recognises the same sound, with some words in the prompt."""
        slack = min(_SLACK_PER_DOUBT * max(_SURE - confidence, 0), _MOST_SLACK)
        misses = sorted(self._misses(text, slack), reverse=True)
        sure = _apart(miss for miss in misses if miss.rare and miss.likeness >= _SAME)
        doubtful = [miss for miss in misses if not any(_overlap(miss, other) for other in sure)]
        if words := list(dict.fromkeys(miss.word for miss in doubtful)):
            sure = _apart([*sure, *_agreed(text, ask_again(words), doubtful)])
        for miss in sorted(sure, key=lambda miss: -miss.start):
            text = text[: miss.start] + miss.word + text[miss.end :]
        return text

    def _misses(self, text: str, slack: float) -> Iterator[Miss]:
        words = list(_WORD.finditer(text)) if self._sounds else []
        rare = [self._is_rare(word) for word in words]
        for first in range(len(words)):
            for last in range(first, min(first + _LONGEST_SPAN, len(words))):
                start, end = words[first].start(), words[last].end()
                if self._is_settled(words[last][0]) or re.search(r"[\d.?!]", text[start:end]):
                    break
                sound, is_rare = sound_of(text[start:end]), any(rare[first : last + 1])
                least = (_NEAR_A_RARE_WORD if is_rare else _NEAR_EVERYDAY_WORDS) - slack
                for word in self._close_to(sound):
                    shorter, longer = sorted((len(sound), len(self._sounds[word])))
                    alike = likeness(sound, self._sounds[word]) if shorter > least * longer else 0
                    if alike >= least and not _is_a_form_of(text[start:end], word):
                        yield Miss(alike, start, end, word, is_rare)

    def _close_to(self, sound: str) -> list[str]:
        shared = Counter(word for pair in outline(sound) for word in self._by_outline.get(pair, ()))
        ranked = sorted(
            shared, key=lambda w: abs(len(self._sounds[w]) - len(sound)) - 3 * shared[w]
        )
        return ranked[:_COMPARED]

    def _is_rare(self, word: re.Match[str]) -> bool:
        return not self._is_everyday(word[0].lower().partition("'")[0])

    def _is_settled(self, word: str) -> bool:
        is_learned = word.lower() in self._known and not self._is_everyday(word.lower())
        return is_learned or sound_of(word) in self._name


def _agreed(text: str, again: str, misses: Sequence[Miss]) -> Iterator[Miss]:
    """Where the second opinion has a miss's word in its place, with the neighbours that changed."""
    ours, theirs = list(_PIECE.finditer(text)), _PIECE.findall(again)
    keys = [piece.lower() for piece in theirs]
    changes = SequenceMatcher(None, [piece[0].lower() for piece in ours], keys, autojunk=False)
    for change, first, last, their_first, their_last in changes.get_opcodes():
        for miss in misses if change == "replace" else ():
            whole = miss._replace(start=ours[first].start(), end=ours[last - 1].end())
            if miss.word.lower() not in keys[their_first:their_last] or not _overlap(miss, whole):
                continue
            old, pieces = text[whole.start : whole.end], theirs[their_first:their_last]
            new = " ".join(miss.word if p.lower() == miss.word.lower() else p for p in pieces)
            is_alike = likeness(sound_of(old), sound_of(new)) >= _AS_A_WHOLE
            is_within = whole.start <= miss.start and miss.end <= whole.end
            is_enough = is_within and miss.likeness >= _SAME
            # The first word may be the name, and a number is too costly to get wrong.
            if is_alike and not is_enough and first > 0 and not re.search(r"\d", old + new):
                yield whole._replace(word=new)
            elif is_within:
                yield miss


def _is_a_form_of(heard: str, word: str) -> bool:
    """The word itself, or its plural or singular."""
    return heard.lower().removesuffix("s") == word.lower().removesuffix("s")


def _overlap(one: Miss, other: Miss) -> bool:
    return one.start < other.end and other.start < one.end


def _apart(misses: Iterable[Miss]) -> list[Miss]:
    kept: list[Miss] = []
    for miss in misses:
        if not any(_overlap(miss, other) for other in kept):
            kept.append(miss)
    return kept
