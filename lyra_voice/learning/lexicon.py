"""The words that the household uses, and how sure Lyra is of each."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from lyra_voice.learning.sounds import likeness, outline, sound_of
from lyra_voice.text.locale import Locale

MOST_WORDS = 5000
CONFIDENT = 0.6
# The doubt that one sighting leaves. A heard word has only the recogniser's spelling.
_DOUBT_READ, _DOUBT_HEARD = 0.3, 0.7
_SHORT_LINE = 4  # words between commas
_MISHEARING = 0.7
_WORD = re.compile(r"(?<![\w'])[^\W\d_](?:'?[^\W\d_]){2,23}?(?=(?:'s)?(?![\w]|'\w))")


@dataclass
class Word:
    written: str
    read: int = 0
    heard: int = 0
    aimed: float = 0.0
    """The sum of AIM over the turns in which it was heard."""
    listed: bool = False
    """It stood in a list, or had a capital in the midst of a sentence."""
    source: str = ""
    """The file in which it was first read."""

    @property
    def confidence(self) -> float:
        doubt = _DOUBT_READ**self.read * _DOUBT_HEARD ** (self.heard + self.aimed)
        return min(1 - float(doubt), 0.99)

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """Names and list entries matter most, and of those the ones that are said."""
        return self.confidence >= CONFIDENT, self.listed, self.heard > 0, self.read + self.heard


class Lexicon:
    def __init__(self, locale: Locale, words: Iterable[Word] = ()) -> None:
        self.locale = locale
        self.words = {word.written.lower(): word for word in words}

    def read(self, line: str, source: str) -> None:
        for word in self._sighted(line, spelled=True):
            word.read += 1
            word.source = word.source or source

    def hear(self, sentence: str, aim: float) -> None:
        for word in self._sighted(sentence, spelled=False):
            word.heard += 1
            word.aimed += aim

    def ranked(self) -> list[Word]:
        """Among equals, the latest first, so that a full lexicon still takes new words."""
        latest_first = reversed(self.words.values())
        return sorted(latest_first, key=lambda word: word.rank, reverse=True)[:MOST_WORDS]

    def confident(self) -> list[str]:
        """A word that was only heard, and sounds like a written one, is how that is misheard."""
        sure = [word for word in self.ranked() if word.confidence >= CONFIDENT]
        sounds = (sound_of(word.written, self.locale) for word in sure if word.read and word.listed)
        written = [(sound, outline(sound)) for sound in sounds]

        def is_mishearing(word: Word) -> bool:
            heard = sound_of(word.written, self.locale)
            shape = outline(heard)
            close = (sound for sound, other in written if 2 * len(shape & other) >= len(shape))
            return any(likeness(heard, sound) >= _MISHEARING for sound in close)

        return [word.written for word in sure if word.read or not is_mishearing(word)]

    def drop(self, is_gone: Callable[[str], bool]) -> int:
        before = len(self.words)
        self.words = {key: word for key, word in self.words.items() if not is_gone(key)}
        return before - len(self.words)

    def unhear(self, is_erased: Callable[[str], bool]) -> None:
        """A word that is in use stays as it is, since its turns may have expired long ago."""
        for key, word in list(self.words.items()):
            if word.read or is_erased(key) or word.confidence < CONFIDENT:
                word.heard, word.aimed = 0, 0.0
                if not word.read:
                    del self.words[key]

    def _sighted(self, line: str, *, spelled: bool) -> Iterable[Word]:
        if len(self.words) > 2 * MOST_WORDS:
            self.words = {word.written.lower(): word for word in reversed(self.ranked())}
        for sentence in re.split(r"(?<=[.?!]) ", line):
            is_entry = spelled and sentence[-1:] not in ".?!"
            is_entry = is_entry and all(c.count(" ") < _SHORT_LINE for c in sentence.split(", "))
            for found in _WORD.finditer(sentence):
                written = found[0].title() if found[0].isupper() and found[0][4:] else found[0]
                if (word := self.words.get(written.lower())) is None:
                    if not self.locale.key_words(written):
                        continue
                    word = self.words[written.lower()] = Word(written)
                if spelled and (written.islower() or not word.read):
                    word.written = written
                word.listed |= is_entry or (found.start() > 0 and not written.islower())
                yield word
