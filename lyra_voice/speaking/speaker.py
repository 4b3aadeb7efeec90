"""Carries out the mind's speaking commands.

It does no I/O but for its outlet. The caller has its orders synthesised, one at a time, and
delivers the clips, so a virtual voice can stand in for Piper.
"""

from collections import OrderedDict
from collections.abc import Iterable, Iterator

from lyra_voice.core.commands import (
    Cancel,
    Extend,
    Pause,
    Prepare,
    Resume,
    Sound,
    Speak,
    SpeakerCommand,
    Speech,
)
from lyra_voice.core.events import ReplyEnded
from lyra_voice.core.messaging.notices import Played
from lyra_voice.core.reports import Saying
from lyra_voice.core.sound import Samples
from lyra_voice.core.tally import Tally
from lyra_voice.speaking.clip import Clip, Order
from lyra_voice.speaking.cutting import sentences
from lyra_voice.speaking.playback import Outlet, Playback
from lyra_voice.speaking.tones import tone
from lyra_voice.text.locale import Locale

_CACHE_SECONDS = 60

Progress = Saying | Played | ReplyEnded


class Speaker:
    def __init__(self, outlet: Outlet, rate: int, locale: Locale) -> None:
        self._outlet = outlet
        self.locale = locale
        self.rate = rate
        self._playback: Playback | None = None
        self._announced = False
        self._last_played: Played | None = None
        self._cache: OrderedDict[Order, Clip] = OrderedDict()
        self._guess: Order | None = None
        self._rehearsed: Iterator[Order] = iter(())
        self._ordered: Order | None = None
        self._beginning: Clip | None = None
        self.recordings: dict[str, Samples] = {}
        self.openings = Tally()
        """Replies whose first words were synthesised, or under way, before they were chosen."""

    @property
    def playback(self) -> Playback | None:
        return self._playback

    @property
    def announced(self) -> bool:
        """The reply has begun to play, and that has been told."""
        return self._announced

    @property
    def synthesising(self) -> bool:
        return self._ordered is not None

    def obey(self, command: SpeakerCommand) -> Iterator[Progress]:
        playback = self._playback
        match command:
            case Prepare(speech):
                self._guess = self._opening(speech)
            case Sound(which, volume) if not playback:
                self._outlet.put_speech(volume * tone(which, self.rate).samples)
            case Speak(reply, speech, more_to_come):
                yield from self.end()
                self._playback = Playback(
                    reply, speech, self._outlet, self.rate, self.locale, self.recordings
                )
                self._playback.more_to_come = more_to_come
                self._announced, self._guess = False, None
                if opening := self._opening(speech):
                    ready = opening in self._cache or opening == self._ordered
                    self.openings.hits += ready
                    self.openings.misses += not ready
                if speech.tone and not self._playback.recording:  # which brings its own
                    self._playback.add_sound(tone(speech.tone, self.rate))
                self._pass_on_beginning()
            case Extend(reply, text, more_to_come) if playback and playback.reply == reply:
                playback.extend(text)
                playback.more_to_come = more_to_come
                if self._announced and text:
                    yield Saying(text)
            case Pause(reply) if playback and playback.reply == reply:
                playback.pause()
            case Resume(reply) if playback and playback.reply == reply:
                playback.resume()
            case Cancel(reply) if playback and playback.reply == reply:
                yield from self.end()

    def advance(self) -> Iterator[Progress]:
        """Keeps the outlet fed, and says what has become of the reply."""
        if not (playback := self._playback):
            return
        while (order := playback.order) and order in self._cache:
            self._cache.move_to_end(order)
            playback.add_sentence(self._cache[order])
        playback.top_up()
        played = Played(playback.reply, playback.words_in_whole_clauses)
        if played.words and played != self._last_played:
            self._last_played = played
            yield played
        yield from self.end() if playback.finished else self._announce(playback)

    def rehearse(self, replies: Iterable[Speech]) -> None:
        self._rehearsed = filter(None, map(self._opening, replies))

    def forget(self) -> None:
        self._cache.clear()
        self.recordings.clear()
        self._guess, self._rehearsed = None, iter(())

    def next_order(self, *, at_leisure: bool = False) -> Order | None:
        """What is worth synthesising now, unless something is under way already."""
        if self._ordered:
            return None
        needed = self._playback.order if self._playback else None
        self._ordered = next((o for o in (needed, self._guess) if o and o not in self._cache), None)
        if at_leisure and not self._ordered and not self._playback:
            self._ordered = next((o for o in self._rehearsed if o not in self._cache), None)
        return self._ordered

    def deliver(self, clip: Clip | None) -> Iterator[Progress]:
        """Takes the result of the last order, or None if it failed."""
        if clip and clip.growing:
            self._beginning = clip
            self._pass_on_beginning()
            yield from self.advance()
            return
        order, self._ordered, self._beginning = self._ordered, None, None
        assert order
        if order == self._guess:
            self._guess = None
        if clip is None:
            if self._playback and self._playback.order == order:
                yield from self.end(failed=True)
            return
        room = _CACHE_SECONDS * self.rate - len(clip.samples)
        while self._cache and sum(len(kept.samples) + 1 for kept in self._cache.values()) > room:
            self._cache.popitem(last=False)
        self._cache[order] = clip
        yield from self.advance()

    def _pass_on_beginning(self) -> None:
        if self._beginning and self._playback and self._playback.order == self._ordered:
            self._playback.add_sentence(self._beginning)

    def _announce(self, playback: Playback) -> Iterator[Progress]:
        if not self._announced and playback.audible and playback.speech.text:
            self._announced = True
            yield Saying(playback.speech.text)

    def end(self, *, failed: bool = False) -> Iterator[Progress]:
        playback, self._playback = self._playback, None
        if playback:
            ended = playback.end(failed=failed)
            yield from self._announce(playback)
            yield ended

    def _opening(self, speech: Speech) -> Order | None:
        orders = (
            Order(sentence, speech.rate, speech.liveliness)
            for sentence in sentences(speech.text, self.locale)
        )
        return next(orders, None)
