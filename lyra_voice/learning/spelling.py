"""Finds where a transcript sounds like a learned word, and puts the word there.

A near miss is repaired by its sound alone. For a looser one the recogniser is asked again, and
listens hard for the likeliest few words. Its second opinion counts only where the miss was, so a
learned word can replace what sounds like it, and can never come out of noise or finish a sentence.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import islice
from typing import NamedTuple

from lyra_voice.learning.sounds import likeness, outline, said, sound_of
from lyra_voice.text.locale import Locale

_MOST_WORDS = 1000
_LONGEST_SPAN = 3  # words
_COMPARED = 8
# Likenesses, found by trial. Everyday words are far less often a mishearing than rare ones.
_SAME, _NEAR_A_RARE_WORD, _NEAR_EVERYDAY_WORDS = 0.9, 0.6, 0.76
# A recogniser that was unsure of its text may have been further off.
_SURE, _SLACK_PER_DOUBT, _MOST_SLACK = 0.95, 0.8, 0.25
_AS_A_WHOLE, _CAME_CLOSE = 0.4, 0.75
_SAID_THE_SAME = 0.85
_SAID = 0.95  # two ways to be alike are two chances to be so by accident
_RIVALS = 0.15  # how far behind the likeliest word one may be, and still be listened for
_FEW_WORDS, _PER_DOUBLING = 100, 0.03  # among many, some word is always like an everyday phrase
# A possessive's ending is no part of either.
_PIECE = re.compile(r"(?!(?<=\w')s\b)[^\W_]+(?:'(?!s\b)[^\W_]+)?")
_WORD = re.compile(r"(?!(?<=\w')s\b)[^\W\d_]+(?:'(?!s\b)[^\W\d_]+)?")


class Miss(NamedTuple):
    likeness: float
    start: int
    end: int
    word: str
    rare: bool
    """What was heard holds a word that is not an everyday one."""


class Sounds(NamedTuple):
    """Spelling suggests one sound and the dictionary may know another, as for Caoimhe."""

    spelled: str
    said: str

    def outline(self) -> set[str]:
        return outline(self.spelled) | outline(self.said)

    def likeness(self, other: "Sounds") -> float:
        return max(likeness(self.spelled, other.spelled), _SAID * likeness(self.said, other.said))

    def is_same(self, other: "Sounds") -> bool:
        """Spelling alone would take "mocha" for "matcha"."""
        spelled, spoken = likeness(self.spelled, other.spelled), likeness(self.said, other.said)
        return spoken == 1 or (spelled >= _SAME and spoken >= _SAID_THE_SAME)


class Speller:
    def __init__(
        self,
        is_everyday: Callable[[str], bool],
        is_of_requests: Callable[[str], bool],
        name: str,
        locale: Locale,
    ) -> None:
        """Neither the assistant's `name` nor the words that requests are made of are suspected."""
        self._is_everyday, self._is_of_requests = is_everyday, is_of_requests
        self._locale = locale
        self._name = {sound_of(part, locale) for part in (name, *name.split())}
        self._known: set[str] = set()
        self._sounds: dict[str, Sounds] = {}
        self._by_outline: dict[str, list[str]] = defaultdict(list)

    def listen_for(self, words: Sequence[str]) -> None:
        """`words` come best first. A turn may be waiting, so sounds are worked out only once."""
        if (known := {word.lower() for word in words}) == self._known:
            return
        unusual = (w for w in words if not self._is_everyday(w) and not self._is_of_requests(w))
        self._known = known
        self._sounds = {w: self._sounds.get(w) or self._of(w) for w in islice(unusual, _MOST_WORDS)}
        self._by_outline.clear()
        for word, sounds in self._sounds.items():
            if sounds.spelled and sounds.spelled not in self._name:
                for pair in sounds.outline():
                    self._by_outline[pair].append(word)

    def respelled(
        self, text: str, confidence: float, ask_again: Callable[[Sequence[str]], str]
    ) -> str:
        """`ask_again` recognises the same sound, listening hard for some words."""
        slack = min(_SLACK_PER_DOUBT * max(_SURE - confidence, 0), _MOST_SLACK)
        misses = sorted(self._misses(text, slack), reverse=True)
        sure = _apart(miss for miss in misses if self._is_beyond_doubt(miss, text))
        doubtful = [miss for miss in misses if not any(_overlap(miss, other) for other in sure)]
        rivals = (miss.word for miss in doubtful if miss.likeness > doubtful[0].likeness - _RIVALS)
        if words := list(dict.fromkeys(rivals)):
            again = self._tidied(ask_again(words), doubtful)
            sure = _apart([*sure, *self._agreed(text, again, doubtful)])
        return _put_in(text, sure)

    def _of(self, text: str, say: Callable[[str, Locale], str] = said) -> Sounds:
        words = (say(word, self._locale) for word in text.split())
        return Sounds(sound_of(text, self._locale), "".join(words))

    def _is_beyond_doubt(self, miss: Miss, text: str) -> bool:
        heard = text[miss.start : miss.end]
        return (
            miss.rare
            and miss.likeness >= _SAME
            and self._of(heard).is_same(self._sounds[miss.word])
        )

    def _tidied(self, again: str, misses: Sequence[Miss]) -> str:
        """A second opinion that came close to a word listened for is taken to be that word."""
        before = {miss.word: miss.likeness for miss in reversed(misses)}
        closer = (
            miss
            for miss in sorted(self._misses(again, 0), reverse=True)
            if miss.rare
            and miss.likeness >= _CAME_CLOSE
            and miss.likeness > before.get(miss.word, 1)
        )
        return _put_in(again, _apart(closer))

    def _misses(self, text: str, slack: float) -> Iterator[Miss]:
        words = list(_WORD.finditer(text)) if self._sounds else []
        usual = [self._is_of_requests(word[0]) for word in words]
        rare = [not known and self._is_rare(word) for word, known in zip(words, usual, strict=True)]
        crowding = _PER_DOUBLING * math.log2(max(len(self._sounds) / _FEW_WORDS, 1))
        say = cache(said)  # for this text alone, whose spans overlap
        for first in range(len(words)):
            for last in range(first, min(first + _LONGEST_SPAN, len(words))):
                start, end = words[first].start(), words[last].end()
                if self._is_settled(words[last][0]) or re.search(r"[\d.?!]", text[start:end]):
                    break
                if all(usual[first : last + 1]):
                    continue
                heard, is_rare = self._of(text[start:end], say), any(rare[first : last + 1])
                least = (_NEAR_A_RARE_WORD if is_rare else _NEAR_EVERYDAY_WORDS + crowding) - slack
                for word in self._close_to(heard):
                    alike = heard.likeness(self._sounds[word])
                    if alike >= least and not _is_a_form_of(text[start:end], word):
                        yield Miss(alike, start, end, word, is_rare)

    def _close_to(self, heard: Sounds) -> list[str]:
        shared = Counter(
            word for pair in heard.outline() for word in self._by_outline.get(pair, ())
        )

        def distance(word: str) -> tuple[int, str]:
            return abs(len(self._sounds[word].said) - len(heard.said)) - 3 * shared[word], word

        return heapq.nsmallest(_COMPARED, shared, key=distance)

    def _is_rare(self, word: re.Match[str]) -> bool:
        return not self._is_everyday(word[0].lower().partition("'")[0])

    def _is_settled(self, word: str) -> bool:
        is_learned = word.lower() in self._known and not self._is_everyday(word.lower())
        return is_learned or sound_of(word, self._locale) in self._name

    def _agreed(self, text: str, again: str, misses: Sequence[Miss]) -> Iterator[Miss]:
        """Where the second opinion put a miss's word, with the neighbours that changed."""
        ours, theirs = list(_PIECE.finditer(text)), _PIECE.findall(again)
        keys = [piece.lower() for piece in theirs]
        changes = SequenceMatcher(None, [piece[0].lower() for piece in ours], keys, autojunk=False)
        for change, first, last, their_first, their_last in changes.get_opcodes():
            for miss in misses if change == "replace" else ():
                whole = miss._replace(start=ours[first].start(), end=ours[last - 1].end())
                if miss.word.lower() not in keys[their_first:their_last] or not _overlap(
                    miss, whole
                ):
                    continue
                old, pieces = text[whole.start : whole.end], theirs[their_first:their_last]
                new = " ".join(miss.word if p.lower() == miss.word.lower() else p for p in pieces)
                is_alike = self._of(old).likeness(self._of(new)) >= _AS_A_WHOLE
                is_within = whole.start <= miss.start and miss.end <= whole.end
                is_enough = is_within and miss.likeness >= _SAME
                # The first word may be the name, and a number is too costly to get wrong.
                if is_alike and not is_enough and first > 0 and not re.search(r"\d", old + new):
                    yield whole._replace(word=new)
                elif is_within:
                    yield miss


def _put_in(text: str, misses: Iterable[Miss]) -> str:
    for miss in sorted(misses, key=lambda miss: -miss.start):
        text = text[: miss.start] + miss.word + text[miss.end :]
    return text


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
