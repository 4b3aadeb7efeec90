"""One reply on its way out: how far it is synthesised, queued and really played."""

from bisect import bisect_right
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Protocol

import numpy as np

from lyra_voice.core.commands import Speech
from lyra_voice.core.events import ReplyEnded, Status
from lyra_voice.core.sound import Samples
from lyra_voice.speaking.clip import Clip, Order
from lyra_voice.speaking.cutting import ends_clause, sentences
from lyra_voice.speaking.recording import pieces
from lyra_voice.text.locale import Locale

_AHEAD_SECONDS = 6.0
_FADE_IN_SECONDS = 0.005


class Outlet(Protocol):
    """A queue of samples, with the count of those that went in and of those that were played."""

    @property
    def speech_written(self) -> int: ...
    @property
    def speech_read(self) -> int: ...
    def put_speech(self, samples: Samples) -> int: ...
    def discard_speech(self) -> None: ...


class Playback:
    """Positions are counted in samples from the start of the reply."""

    def __init__(
        self,
        reply: int,
        speech: Speech,
        outlet: Outlet,
        rate: int,
        locale: Locale,
        recordings: Mapping[str, Samples] | None = None,
    ) -> None:
        self.reply = reply
        self.speech = speech
        self.paused = False
        self.more_to_come = False
        self._outlet = outlet
        self._rate = rate
        self._locale = locale
        self._to_synthesise = deque(pieces(speech, recordings or {}, locale))
        self._words = speech.text.split()
        self._ends_clause = cache(partial(ends_clause, locale=locale))  # asked at every frame
        self._word_ends: list[int] = []
        self._sound: Samples = np.zeros(0, np.float32)
        self._sound_start = 0  # what can never be wanted again is let go
        self._taken = (0, 0)
        self._furthest = 0
        self._clause_repeated = -1
        self._start_from(0)

    @property
    def order(self) -> Order | None:
        """The sentence that is needed next, unless enough is ready."""
        ahead = self._length - self._position
        if not isinstance(sentence := next(iter(self._to_synthesise), None), str) or (
            ahead > _AHEAD_SECONDS * self._rate and not any(self._taken)
        ):
            return None
        return Order(sentence, self.speech.rate, self.speech.liveliness)

    @property
    def recording(self) -> Clip | None:
        """The one that comes next, if one does."""
        piece = next(iter(self._to_synthesise), None)
        return piece if isinstance(piece, Clip) else None

    @property
    def audible(self) -> bool:
        return max(self._furthest, self._position) > 0

    @property
    def words_played(self) -> int:
        return self._words_by(max(self._furthest, self._position)) if self.audible else 0

    @property
    def played(self) -> str:
        return " ".join(self._words[: self.words_played])

    @property
    def words_in_whole_clauses(self) -> int:
        return self._clause_at(max(self._furthest, self._position)) if self.audible else 0

    @property
    def finished(self) -> bool:
        waiting = self.more_to_come or self._to_synthesise or self.paused
        return not waiting and self._position >= self._length

    def extend(self, text: str) -> None:
        self.speech = replace(self.speech, text=f"{self.speech.text} {text}".strip())
        self._to_synthesise += sentences(text, self._locale)
        self._words += text.split()

    def add_sentence(self, clip: Clip) -> None:
        """Of a sentence that grows, only what is new is taken."""
        samples, words = self._taken
        if clip.growing and len(clip.samples) < samples:
            return  # a new worker has begun it again, and has not caught up
        ends = tuple(max(end - samples, 0) for end in clip.word_ends[words:])
        self.add_sound(Clip(clip.samples[samples:], ends))
        self._taken = (len(clip.samples), len(clip.word_ends)) if clip.growing else (0, 0)
        if not clip.growing:
            self._to_synthesise.popleft()

    def add_sound(self, clip: Clip) -> None:
        self._word_ends += [self._length + end for end in clip.word_ends]
        keep_from = max(self._start_of(self._clause_at(self._position)), self._sound_start)
        kept = self._sound[keep_from - self._sound_start :]
        self._sound = np.concatenate((kept, clip.samples * np.float32(self.speech.volume)))
        self._sound_start = keep_from

    def top_up(self) -> None:
        while recording := self.recording:
            self.add_sentence(recording)
        if not self.paused:
            self._queued += self._outlet.put_speech(self._sound[self._queued - self._sound_start :])

    def pause(self) -> None:
        if not self.paused:
            self._first = self._queued = self._position
            self._furthest = max(self._furthest, self._first)
            self.paused = True
            self._outlet.discard_speech()

    def resume(self) -> None:
        """From the start of the clause that was talked over, but only once, so that it ends."""
        if not self.paused:
            return
        position, clause = self._position, self._clause_at(self._position)
        word = self._words_by(position) if clause == self._clause_repeated else clause
        self._clause_repeated = clause
        self._start_from(max(min(self._start_of(word), position), self._sound_start))
        opening = self._sound[self._first - self._sound_start :]
        opening = opening[: int(_FADE_IN_SECONDS * self._rate)]
        opening *= np.linspace(0, 1, len(opening), dtype=np.float32)
        self.paused = False

    def end(self, *, failed: bool = False) -> ReplyEnded:
        if self.finished and not failed:
            return ReplyEnded(self.reply, Status.COMPLETED, " ".join(self._words))
        self.pause()
        played = self.words_played
        if failed:
            status = Status.FAILED
        elif self._words and played == len(self._words) and not self.more_to_come:
            status = Status.COMPLETED  # only the pause after its last word was cut
        else:
            status = Status.TRUNCATED if self.audible else Status.CANCELLED
        rest = self._words[self._clause_at(self._furthest) :]
        return ReplyEnded(self.reply, status, self.played, " ".join(rest))

    def _start_from(self, position: int) -> None:
        self._first = self._queued = position
        self._outlet_origin = self._outlet.speech_written

    @property
    def _length(self) -> int:
        return self._sound_start + len(self._sound)

    @property
    def _position(self) -> int:
        if self.paused:
            return self._first
        return self._first + max(self._outlet.speech_read - self._outlet_origin, 0)

    def _words_by(self, position: int) -> int:
        return bisect_right(self._word_ends, position)

    def _start_of(self, word: int) -> int:
        return self._word_ends[word - 1] if word else 0

    def _clause_at(self, position: int) -> int:
        """The index of the clause's first word."""
        word = self._words_by(position)
        while word and not self._ends_clause(self._words[word - 1]) and word < len(self._words):
            word -= 1
        return word
