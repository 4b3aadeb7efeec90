"""Carries out the mind's orders for music, and tells it what is on and what there is."""

import re
import threading
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue

from lyra_voice.config.media import Media
from lyra_voice.core import media
from lyra_voice.core.clock import Moment
from lyra_voice.core.commands import Perform
from lyra_voice.core.errors import LyraError
from lyra_voice.core.mailbox import Priority
from lyra_voice.core.reports import Failed, NowPlaying
from lyra_voice.media.library import Contents, Library
from lyra_voice.media.outlets import Outlet
from lyra_voice.media.player import Player
from lyra_voice.runtime.conductor import Conductor
from lyra_voice.runtime.media.catalogue import Catalogue

_INDEX = "music.json"
_LOOK_AGAIN_SECONDS = 600.0


class Jukebox:
    def __init__(self, conductor: Conductor, outlet: Outlet, clock: Callable[[], Moment]) -> None:
        self._clock = clock
        self.player = Player(outlet)
        self.library: Library | None = None
        self._conductor = conductor
        self._deck, self._reported = media.Deck(), NowPlaying(media.Playing.STOPPED, "", "", "")
        self._is_news = False
        """Even the same track, if it was put on anew."""
        self._settings: tuple[Media, str] = (Media(), "")
        self._news: SimpleQueue[tuple[threading.Event, Catalogue | Failed]] = SimpleQueue()
        self._cancelled, self._read = threading.Event(), threading.Event()
        self._catalogue: Catalogue | None = None
        conductor.errands[Perform] = self._perform
        conductor.on_forget.append(lambda: self._catalogue.forget() if self._catalogue else None)

    def advance(self) -> None:
        """Before the mind thinks. The folder waits for this, so as not to slow a start."""
        self._follow_the_settings()
        while not self._news.empty():
            cancelled, news = self._news.get()
            if isinstance(news, Failed):
                self._conductor.report(news)
            elif not cancelled.is_set():
                self._offer(news)
        self._follow_the_player()

    def wait_for_the_folder(self) -> None:
        self._follow_the_settings()
        self._read.wait()
        self.advance()

    def prepare_for(self, text: str) -> None:
        """Somebody who types would rather wait for the folder than be told to ask again."""
        if not self._read.is_set():
            locale = self._conductor.state.locale
            said = " ".join(word.key for word in locale.split(text))
            if any(re.fullmatch(way, said) for way in locale.vocabulary("media")["asking"]):
                self.wait_for_the_folder()

    def _perform(self, command: Perform) -> None:
        if isinstance(command.order, media.Elsewhere):
            self._conductor.mailbox.post(command.order)
        self._is_news |= isinstance(command.order, media.Play | media.Skip)
        self.player.obey(command.order, self._clock().elapsed)
        self._follow_the_player()

    def _follow_the_player(self) -> None:
        conductor = self._conductor
        mishaps = list(self.player.advance(self._clock().elapsed))
        if (deck := self.player.deck) != self._deck:
            self._deck = deck
            conductor.mailbox.post(media.DeckChanged(deck), Priority.HIGH)
        for news in mishaps:
            conductor.report(news) if isinstance(news, Failed) else conductor.mailbox.post(news)
        if (track := deck.track) and not self.player.is_starting:
            report = NowPlaying(deck.state, track.title, track.artist, track.album)
            is_still_off = deck.state is self._reported.state is media.Playing.STOPPED
            if (report != self._reported or self._is_news) and not is_still_off:
                self._reported, self._is_news = report, False
                conductor.report(report)

    def _offer(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._conductor.mailbox.post(media.Catalogued(catalogue), Priority.HIGH)

    def _follow_the_settings(self) -> None:
        state = self._conductor.state
        settings = state.config.media
        if (settings, state.config.locale.language) == self._settings:
            return
        self._settings = settings, state.config.locale.language
        self._cancelled.set()
        self._cancelled, self._read, self.library = threading.Event(), threading.Event(), None
        if settings.folder or settings.stations or self._catalogue:
            at_once = Catalogue(
                Contents(), settings.stations, state.locale, complete=not settings.folder
            )
            self._offer(at_once)
        if not settings.folder:
            self._read.set()
            return
        self.library = Library(Path(settings.folder), self._conductor.database.folder / _INDEX)
        given = (self.library, settings, self._cancelled, self._read)
        threading.Thread(target=self._watch, args=given, name="library", daemon=True).start()

    def _watch(
        self, library: Library, settings: Media, cancelled: threading.Event, read: threading.Event
    ) -> None:
        """Files come and go, and so may a whole disk."""
        locale, last = self._conductor.state.locale, None

        def publish(contents: Contents, *, complete: bool) -> None:
            nonlocal last
            if (contents, complete) != last:
                last = contents, complete
                catalogue = Catalogue(
                    contents, settings.stations, locale, folder=settings.folder, complete=complete
                )
                self._news.put((cancelled, catalogue))

        while not cancelled.is_set():
            try:
                for contents in library.read(cancelled):
                    publish(contents, complete=library.files_read == library.files)
            except LyraError as error:
                if last != (Contents(), True):
                    self._news.put((cancelled, Failed(str(error))))
                publish(Contents(), complete=True)
            finally:
                read.set()
            cancelled.wait(_LOOK_AGAIN_SECONDS)
