"""One round with the server: read it, send what is new here, and read it again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from lyra_voice.adapters.calendar_server import EVENTS, TODOS, CalendarServer, Collection
from lyra_voice.config import Config
from lyra_voice.core.calls import ServiceError
from lyra_voice.core.stored.calendar import Entry
from lyra_voice.locale.loading import load_locale
from lyra_voice.runtime.syncing.merging import merged, to_send
from lyra_voice.runtime.syncing.shelves import CALENDAR, Shelf, item_key, list_named

_MOST_OCCURRENCES = 2000


@dataclass
class _Remote:
    """The collections that make up one shelf."""

    name: str
    takes: str
    collections: list[Collection] = field(default_factory=list)

    @property
    def homes(self) -> dict[str, Collection]:
        return {uid: each for each in self.collections for uid in self._held(each)}

    @property
    def entries(self) -> dict[str, Entry]:
        return {uid: entry for each in self.collections for uid, entry in self._held(each).items()}

    def _held(self, collection: Collection) -> dict[str, Entry]:
        return collection.events if self.takes == EVENTS else collection.todos


@dataclass(frozen=True)
class Round:
    remotes: Mapping[str, _Remote]
    sent: Mapping[str, Entry]
    trouble: ServiceError | None
    """Of a change that the server would not take. It stays here, and is sent again."""

    @property
    def occurrences(self) -> list[Entry]:
        found = (e for each in self.remotes[CALENDAR].collections for e in each.occurrences)
        return sorted(found, key=lambda entry: entry.start)[:_MOST_OCCURRENCES]

    def merged_with(self, shelves: Mapping[str, Shelf]) -> dict[str, Shelf]:
        """They may have changed since the round began."""
        result = {}
        for key in {**shelves, **self.remotes}:
            shelf, remote = shelves.get(key, Shelf()), self.remotes.get(key, _Remote("", TODOS))
            key_of = (lambda own, _entry: own) if key == CALENDAR else item_key
            entries, links = merged(shelf.entries, shelf.links, self.sent, remote.entries, key_of)
            homes = {uid: collection.url for uid, collection in remote.homes.items()}
            links = [replace(link, home=homes.get(link.uid, link.home)) for link in links]
            result[key] = Shelf(shelf.name or remote.name, entries, links)
        return result


class Exchange:
    def __init__(self, config: Config) -> None:
        self._server, self._calendar = CalendarServer(config), config.caldav.calendar
        self._locale, self._own = load_locale(config.locale.language), config.attention.name.title()

    def run(self, shelves: Mapping[str, Shelf], today: date) -> Round:
        collections = self._server.collections(today)
        remotes, urls = self._sorted(collections), {each.url for each in collections}
        sent: dict[str, Entry] = {}
        trouble, has_sent = None, False
        for key, shelf in shelves.items():
            remote = remotes.get(key) or _Remote(shelf.name, TODOS)
            # A collection that is gone may mean a wiped server, so what it held is sent again.
            links = [
                replace(link, agreed=None)
                if link.home not in urls and (link.is_ours or key != CALENDAR)
                else link
                for link in shelf.links
            ]
            sent |= {link.uid: shelf.entries[link.key] for link in links if not link.removed}
            homes, target = remote.homes, ""
            for link, entry in to_send(shelf.entries, links, remote.entries):
                try:
                    if entry is None:
                        self._server.remove(homes[link.uid], link.uid)
                    elif link.uid in homes:
                        self._server.move(homes[link.uid], link.uid, entry)
                    else:
                        target = target or self._target(remote)
                        self._server.add(target, link.uid, entry)
                    has_sent = True
                except ServiceError as error:
                    if error.kind == "unreachable":
                        raise
                    trouble = error
                    sent.pop(link.uid, None)
        if has_sent:
            remotes = self._sorted(self._server.collections(today))
        return Round(remotes, sent, trouble)

    def _sorted(self, collections: Sequence[Collection]) -> dict[str, _Remote]:
        calendars = [each for each in collections if EVENTS in each.takes]
        remotes = {CALENDAR: _Remote(self._calendar or self._own, EVENTS, calendars)}
        for each in collections:
            key, name = list_named(each.name, self._locale)
            if key and TODOS in each.takes:
                remotes.setdefault(key, _Remote(name, TODOS)).collections.append(each)
        return remotes

    def _target(self, remote: _Remote) -> str:
        """The URL that new entries go to."""
        fitting = remote.collections
        if remote.takes == EVENTS and self._calendar:
            fitting = [each for each in fitting if each.name.casefold() == remote.name.casefold()]
        elif remote.takes == EVENTS:  # a plain collection takes both, and may be in use as a list
            plain = (each for each in fitting if each.events or each.occurrences or not each.todos)
            fitting = sorted(plain, key=lambda each: -len(each.events))
        name = remote.name[:1].upper() + remote.name[1:]
        return fitting[0].url if fitting else self._server.make(name, remote.takes)
